package hub

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/store"
)

// keptVersion is the version of a kept session's file. Another is a miss.
const keptVersion = 1

func keptDir() string { return filepath.Join(xdg.StateHome, "mcp-cli", "sessions") }

// keptPrefix starts a file's name with its server's, veiled, so that stop needs no config.
func keptPrefix(server string) string { return store.Digest(server)[:8] }

func (s *Server) keptPath() string {
	return filepath.Join(keptDir(), keptPrefix(s.Entry.Name)+"-"+s.key)
}

func (s *Server) loadKept() *protocol.Handshake {
	data, _ := os.ReadFile(s.keptPath())
	if rawjson.Check("", data) != nil || rawjson.Get(data, "version").Int() != keptVersion {
		return nil
	}
	handshake := protocol.ReadHandshake(rawjson.Get(data, "handshake"))
	if handshake.Revision == "" {
		return nil
	}
	return &handshake
}

// keep stores a session for later commands, and reports whether it could.
func (s *Server) keep(handshake protocol.Handshake) bool {
	if handshake.SSE {
		_ = os.Remove(s.keptPath())
		return false
	}
	store.Prune(keptDir(), 30*24*time.Hour, 16<<20)
	return store.Write(s.keptPath(), rawjson.Object{}.With("version", keptVersion).With("handshake", handshake).JSON()) == nil
}

// connectKept carries on with the HTTP session of an earlier command, or opens
// one. A new one is kept only if a call may follow.
func (s *Server) connectKept(ctx context.Context, options session.Options) (err error) {
	options.OnRenew = func(handshake protocol.Handshake) {
		s.keep(handshake)
		if options.Resume != nil { // It may have restarted with other code.
			s.shelves[schema.Tools].changed.Store(true)
		}
	}
	if options.Resume = s.loadKept(); options.Resume == nil && s.MayCall {
		// Callers that start together must end up in one session.
		waiting, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		if unlock, err := store.Lock(waiting, s.keptPath()+".lock"); err == nil {
			defer unlock()
			options.Resume = s.loadKept()
		}
	}
	if s.MayCall && (options.Resume == nil || options.Resume.SessionID != "") {
		// A session has one stream, so a question on it may be another command's.
		s.presence.Leave()
		s.presence = store.Attend(s.keptPath() + ".callers")
		options.IsAlone = s.presence.IsAlone
	}
	if s.session, err = session.Open(ctx, s.Entry, options); err != nil {
		return err
	}
	if options.Resume != nil || s.MayCall && s.keep(s.session.Handshake()) {
		s.route = kept
	}
	return nil
}

// endKept ends the kept HTTP session, and reports whether there was one.
func (s *Server) endKept(ctx context.Context) bool {
	handshake := s.loadKept()
	if handshake == nil {
		return false
	}
	_ = os.Remove(s.keptPath())
	if resumed, err := session.Open(ctx, s.Entry, session.Options{Resume: handshake, Signer: s.signer}); err == nil {
		resumed.Close()
	}
	return true
}
