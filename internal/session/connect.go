package session

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/wire"
)

// connect retries the faults that can pass. No call has been sent yet.
func (s *Session) connect(ctx context.Context) (*link, error) {
	ctx, cancel := s.startLimit(ctx, "start")
	defer cancel()
	attempt := s.connectStream
	if s.options.Transport == nil && s.server.URL != "" {
		attempt = s.connectHTTP
	}
	for retry, delay := 0, s.options.Retry.Delay; ; retry, delay = retry+1, 2*delay {
		connected, err := attempt(ctx)
		if err == nil {
			s.debugf("connected with revision %s", connected.Revision)
			return connected, nil
		}
		if retry < s.options.Retry.Times && s.server.URL != "" && canPass(err) {
			s.debugf("%v; trying again in %v", err, delay)
			if wire.Sleep(ctx, delay) == nil {
				continue
			}
		}
		return nil, s.connectFault(err, connected)
	}
}

func canPass(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.IsTemporary || lookup.IsTimeout
	}
	return wire.HasStatus(err, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout) ||
		errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, io.EOF)
}

// connectStream connects over stdio or a given transport. On failure it also
// returns the closed link, for its log.
func (s *Session) connectStream(ctx context.Context) (*link, error) {
	transport := s.options.Transport
	if transport == nil {
		stdio := &wire.Stdio{Server: s.server}
		if s.options.Debug != nil || s.options.Stderr != nil || s.options.StderrLine != nil {
			stdio.Echo = &stderrEcho{session: s}
		}
		transport = stdio
	}
	var l *link
	var err error
	// A server that one opening kills gets the other, on a new process.
	first, second := s.openings()
	for _, open := range []opening{first, second} {
		var conn mcp.Connection
		if conn, err = transport.Connect(ctx); err != nil {
			return nil, err
		}
		// Ids far from the server's own keep an answer that it merely logs from passing for ours.
		l = &link{peer: newPeer(conn, 1<<20+rand.Int64N(1<<29), s.receive)}
		if relay, ok := conn.(greeter); ok {
			open, second = greeting(relay), nil
		}
		if err = open(ctx, l); err == nil {
			return l, nil
		}
		l.close()
		if second == nil || wire.IsLocal(conn) || ctx.Err() != nil || isRefusal(err) || fault.Is(err, fault.TooLarge) {
			break
		}
		s.debugf("%v; starting it again", err)
	}
	return l, err
}

// greeter is a connection to a relay, which has made the handshake for us.
type greeter interface {
	Greeting(context.Context) (handshake protocol.Handshake, fresh bool, err error)
}

func greeting(relay greeter) opening {
	return func(ctx context.Context, l *link) error {
		handshake, fresh, err := relay.Greeting(ctx)
		l.Handshake, l.inherited = handshake, !fresh
		return err
	}
}

// resume takes up a kept HTTP session. It sends nothing.
func (s *Session) resume(context.Context) (*link, error) {
	l, err := s.dialStreamable()
	if err != nil {
		return nil, s.connectFault(err, nil)
	}
	l.Handshake, l.inherited = *s.options.Resume, true
	if !l.IsModern() {
		l.endpoint.Resume(l.Revision, l.SessionID)
	}
	return l, nil
}

func (s *Session) connectHTTP(ctx context.Context) (*link, error) {
	if s.server.Type == "sse" {
		return s.connectSSE(ctx)
	}
	mayBeSSE := s.server.Type == "" && s.server.ProtocolVersion != protocol.Modern
	if mayBeSSE && s.options.LastHandshake.SSE {
		if l, err := s.connectSSE(ctx); err == nil {
			return l, nil
		}
	}
	l, err := s.dialStreamable()
	if err != nil {
		return nil, err
	}
	open, _ := s.openings()
	if err = open(ctx, l); err == nil {
		return l, nil
	}
	l.close()
	if mayBeSSE && wire.HasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed) {
		// If this fails too, the first error says more, unless this one asks for sign-in.
		if l, sseErr := s.connectSSE(ctx); sseErr == nil || needsSignIn(sseErr) {
			return l, sseErr
		}
	}
	return nil, err
}

func (s *Session) dialStreamable() (*link, error) {
	endpoint, err := wire.NewEndpoint(s.server, s.options.Signer)
	if err != nil {
		return nil, err
	}
	// Processes may share an HTTP session, so their ids must not meet. These
	// stay below 2^53, which JavaScript servers can still count to.
	return &link{peer: newPeer(endpoint.Streamable(), 1+rand.Int64N(1<<52), s.receive), endpoint: endpoint}, nil
}

func (s *Session) connectSSE(ctx context.Context) (*link, error) {
	endpoint, err := wire.NewEndpoint(s.server, s.options.Signer)
	if err != nil {
		return nil, err
	}
	conn, err := endpoint.SSE(ctx)
	if err != nil {
		return nil, err
	}
	l := &link{peer: newPeer(conn, 1, s.receive)}
	if err := s.initialize(ctx, l); err != nil {
		l.close()
		return nil, err
	}
	l.SSE = true
	return l, nil
}
