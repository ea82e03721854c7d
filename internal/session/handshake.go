package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// probeTime is how long server/discover may go unanswered before initialize
// is tried as well.
const probeTime = time.Second

// httpProbeTime is longer, since legacy HTTP servers nearly always refuse
// outright, and silence there is more likely a slow network or a cold start.
const httpProbeTime = 5 * time.Second

func (s *Session) patience(l *link) time.Duration {
	if l.endpoint == nil {
		return probeTime
	}
	return min(httpProbeTime, cmp.Or(s.server.StartTimeout/2, httpProbeTime))
}

// errRevision marks a server that speaks no revision that we may use.
var errRevision = errors.New("no revision in common")

// An opening performs the handshake on a new link.
type opening func(context.Context, *link) error

// openings returns the handshake to try, and the one for a second process if
// the first dies of it.
func (s *Session) openings() (first, second opening) {
	switch pinned, earlier := s.server.ProtocolVersion, s.options.LastHandshake; {
	case pinned == protocol.Modern:
		return s.discover, nil
	case pinned != "":
		return s.initialize, nil
	case earlier.Revision != "" && !earlier.IsModern():
		return s.initializeOrDiscover, s.discover
	}
	var isModern bool
	return func(ctx context.Context, l *link) error {
			err := s.probe(ctx, l)
			isModern = l.IsModern()
			return err
		}, func(ctx context.Context, l *link) error {
			if isModern {
				return s.discover(ctx, l)
			}
			return s.initialize(ctx, l)
		}
}

// isRefusal reports whether a server that is still there said no.
func isRefusal(err error) bool {
	_, rpc := errors.AsType[*jsonrpc.Error](err)
	_, status := errors.AsType[*wire.StatusError](err)
	return (rpc || status || errors.Is(err, errRevision)) && !needsSignIn(err)
}

func needsSignIn(err error) bool {
	return wire.HasStatus(err, http.StatusUnauthorized) || fault.Is(err, fault.AuthRequired)
}

// probe finds out the server's era. Silence may mean a legacy server or a slow
// start, so the probe stays open while initialize is tried.
func (s *Session) probe(ctx context.Context, l *link) error {
	probeCtx, abandon := context.WithCancel(ctx)
	defer abandon()
	probed, discovered := &link{peer: l.peer}, make(chan error, 1)
	go func() { discovered <- s.discover(probeCtx, probed) }()
	select {
	case err := <-discovered:
		if err == nil {
			l.Handshake = probed.Handshake
			return nil
		}
		if _, unreachable := errors.AsType[*wire.Unreachable](err); unreachable || l.isBroken() || wire.IsUnsent(err) && l.endpoint != nil || needsSignIn(err) {
			return err
		}
		return s.initialize(ctx, l)
	case <-time.After(s.patience(l)):
	}

	// A server that takes both may now hold us to the legacy rules, so
	// initialize wins if it is answered in good time.
	initializeCtx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	outcome := make(chan error, 1)
	go func() {
		err := <-discovered
		if err == nil {
			time.AfterFunc(probeTime, giveUp)
		}
		outcome <- err
	}()
	err := s.initialize(initializeCtx, l)
	if err == nil {
		return nil
	}
	time.AfterFunc(probeTime, abandon)
	if refusal := <-outcome; needsSignIn(refusal) {
		return refusal
	} else if refusal != nil {
		return err
	}
	l.Handshake = probed.Handshake
	if l.isBroken() {
		return err
	}
	return nil
}

func (s *Session) initializeOrDiscover(ctx context.Context, l *link) error {
	err := s.initialize(ctx, l)
	if isRefusal(err) && s.discover(ctx, l) == nil {
		return nil
	}
	return err
}

func (s *Session) discover(ctx context.Context, l *link) error {
	ask := func() (json.RawMessage, error) {
		return l.start(ctx, "server/discover", s.withMeta(protocol.Modern, nil)).wait(ctx)
	}
	result, err := ask()
	// The specification has a client try again with a revision that the error lists.
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == mcp.CodeUnsupportedProtocolVersion &&
		slices.Contains(rawjson.Strings(rawjson.Get(refusal.Data, "supported")), protocol.Modern) {
		result, err = ask()
	}
	if err != nil {
		return err
	}
	if offered := rawjson.Strings(rawjson.Get(result, "supportedVersions")); !slices.Contains(offered, protocol.Modern) {
		return fmt.Errorf("%w: it offers [%s]", errRevision, strings.Join(offered, ", "))
	}
	l.Handshake = protocol.Handshake{Revision: protocol.Modern, Result: result}
	return nil
}

func (s *Session) initialize(ctx context.Context, l *link) error {
	pinned := s.server.ProtocolVersion
	params := rawjson.Object{}.With("protocolVersion", cmp.Or(pinned, protocol.Legacy)).
		With("capabilities", s.capabilities(protocol.Legacy)).With("clientInfo", protocol.Implementation())
	result, err := l.start(ctx, "initialize", params.JSON()).wait(ctx)
	if err != nil {
		return err
	}
	revision := rawjson.Get(result, "protocolVersion").String()
	if !slices.Contains(protocol.Revisions, revision) || pinned != "" && revision != pinned {
		return fmt.Errorf("%w: it offers %q", errRevision, revision)
	}
	l.Handshake = protocol.Handshake{Revision: revision, Result: result}
	if l.endpoint != nil {
		l.SessionID = l.endpoint.SessionID()
		l.endpoint.Resume(revision, l.SessionID)
	}
	return l.send(ctx, &jsonrpc.Request{Method: "notifications/initialized"})
}

// withMeta returns params as they are sent in the given revision.
func (s *Session) withMeta(revision string, params rawjson.Object) json.RawMessage {
	if revision < protocol.Modern {
		return params.JSON()
	}
	meta := rawjson.Members(params.Get("_meta")).With(mcp.MetaKeyProtocolVersion, revision).
		With(mcp.MetaKeyClientInfo, protocol.Implementation())
	if meta.Get(mcp.MetaKeyClientCapabilities) == nil {
		meta = meta.With(mcp.MetaKeyClientCapabilities, s.capabilities(revision))
	}
	return slices.Clone(params).With("_meta", meta.JSON()).JSON()
}
