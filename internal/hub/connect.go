package hub

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/demo"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

// route is how a Server is connected.
type route int

const (
	direct  route = iota // ends with the command
	relayed              // through a relay
	kept                 // an HTTP session that outlives the command
)

// lifetime is how long a Server's session must last.
type lifetime int

const (
	asConfigured lifetime = iota
	lasting               // past the command
	passing               // no longer than the command
)

// builtinTransport returns the way to a server inside the binary, or nil.
func builtinTransport(name string) mcp.Transport {
	if name == "demo" {
		return wire.InProcess{Server: demo.NewServer()}
	}
	return nil
}

func (s *Server) connect(ctx context.Context) error {
	if s.session != nil {
		return nil
	}
	if s.hub.Offline {
		return fault.New(fault.ConnectionFailed, "%s has not been listed yet", s.Entry.Name)
	}
	if s.failure != nil && time.Since(s.failedAt) < askedFor {
		return s.failure
	}
	err := s.open(ctx)
	if s.isPooled && ctx.Err() == nil {
		s.failure, s.failedAt = err, time.Now()
	}
	if err != nil || !s.MayCall {
		return err
	}
	if !s.session.IsReused() {
		s.session.Listen()
	}
	if s.hub.OnChange != nil && s.route != relayed {
		s.session.FollowLists(context.WithoutCancel(ctx))
	}
	return nil
}

// open chooses the route, and sets the session.
func (s *Server) open(ctx context.Context) (err error) {
	options := s.sessionOptions()
	if s.adapter != nil {
		options.Transport, options.LastHandshake = wire.Local{Toolbox: s.adapter}, protocol.Handshake{Revision: protocol.Legacy}
		s.session, err = session.Open(ctx, s.Entry, options)
		return err
	}
	staysWarm := s.lifetime == lasting || s.lifetime == asConfigured && s.Entry.KeepAlive && !s.hub.Direct
	if staysWarm && s.Entry.URL != "" && s.Entry.Type != "sse" && !options.LastHandshake.SSE {
		if err := s.connectKept(ctx, options); err != nil || !s.MayCall || !s.session.Handshake().SSE {
			return err
		}
		// The old transport's session lasts only as long as its stream.
		options.LastHandshake = s.session.Handshake()
		s.session.Close()
	}
	if staysWarm {
		if err := s.connectRelay(ctx, options); !errors.Is(err, relay.ErrNoRelay) {
			return err
		}
	}
	options.Transport = builtinTransport(s.hub.builtin)
	s.route = direct
	s.session, err = session.Open(ctx, s.Entry, options)
	return err
}

func (s *Server) sessionOptions() session.Options {
	options := session.Options{LastHandshake: s.earlier(), Retry: s.hub.Retry, AcceptsQuestions: true, Notify: s.notice}
	if s.signer != nil {
		options.Signer = s.signer
	}
	if s.hub.Debug != nil {
		options.Debug = s.debugf
	}
	return options
}

// connectedFor replaces a session that lasts longer or shorter than is wanted.
func (s *Server) connectedFor(ctx context.Context, wanted lifetime) (*session.Session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.applyTimeout()
	if wanted != asConfigured && wanted != s.lifetime {
		s.lifetime = wanted
		if s.session != nil && (s.route == direct) == (wanted == lasting) {
			s.hangUp()
		}
	}
	err := s.connect(ctx)
	return s.session, err
}

func (s *Server) applyTimeout() {
	if s.hub.Timeout != nil && s.Entry.Timeout != *s.hub.Timeout {
		s.Entry.Timeout = *s.hub.Timeout
	}
}

// earlier returns how the last connection went, if the catalog knows.
func (s *Server) earlier() protocol.Handshake {
	if record := s.stored(schema.Tools); record != nil {
		return record.Handshake
	}
	return protocol.Handshake{}
}

func (s *Server) identity() (relay.Identity, error) {
	return relay.Identify(s.Entry, s.hub.ConfigPath(), s.definition)
}

func (s *Server) connectRelay(ctx context.Context, options session.Options) error {
	identity, err := s.identity()
	if err != nil {
		return errors.Join(relay.ErrNoRelay, err)
	}
	transport := &relay.Transport{Identity: identity, Idle: s.Entry.IdleTimeout, Debug: options.Debug, Warn: func(message string) { s.warnf("%s", message) }}
	if s.hub.Idle != nil {
		transport.Idle = *s.hub.Idle
	}
	if s.MayCall {
		transport.Spec = &relay.Spec{Server: s.Entry, Builtin: s.hub.builtin, CatalogKey: s.key, Instance: strconv.FormatUint(rand.Uint64(), 36), LastHandshake: options.LastHandshake, Retry: options.Retry}
		if s.signer != nil {
			transport.Spec.LoginCommand = s.hub.LoginCommand(s.Entry.Name)
		}
	}
	// The relay has done the retrying.
	options.Transport, options.Retry, s.route, s.relay = transport, session.Retry{}, relayed, transport
	s.session, err = session.Open(ctx, s.Entry, options)
	if s.MayCall && errors.Is(err, relay.ErrNoRelay) {
		s.debugf("%v; connecting directly", err)
	}
	return err
}

// notice takes the server's notifications.
func (s *Server) notice(notification *jsonrpc.Request) {
	if kind, isChange := ChangedList(notification); isChange {
		s.shelves[kind].changed.Store(true)
		if s.hub.OnChange != nil {
			s.hub.OnChange(s.Entry.Name, kind)
		}
	}
}

// ChangedList returns the list that a notification says has changed.
func ChangedList(notification *jsonrpc.Request) (schema.Kind, bool) {
	for _, kind := range schema.Kinds {
		if notification.Method == protocol.ListChanged(kind.String()) {
			return kind, true
		}
	}
	return 0, false
}

// Redact hides the entry's secrets and the sign-in's tokens in a message.
func (s *Server) Redact(message string) string {
	if s.signer != nil {
		return s.signer.Redact(message)
	}
	return s.Entry.Redact(message)
}

func (s *Server) debugf(format string, args ...any) {
	if s.hub.Debug != nil {
		fmt.Fprintf(s.hub.Debug, "debug: %s: %s\n", s.Entry.Name, s.Redact(fmt.Sprintf(format, args...)))
	}
}

// Close ends the connection, if there is one. A warm server stays.
func (s *Server) Close(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session != nil {
		s.catchUp(ctx)
		s.hangUp()
	}
	if s.signer != nil {
		s.signer.Settle()
	}
}

func (s *Server) hangUp() {
	if s.route == kept {
		s.session.Detach()
	} else {
		s.session.Close()
	}
	s.presence.Leave()
	s.session, s.route = nil, direct
}
