package session

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/wire"
)

// connect makes a connection and its handshake, within the server's StartTimeout.
// It retries an HTTP server's temporary failures, since no call has been sent yet.
func (s *Session) connect(ctx context.Context) (*connection, error) {
	ctx, cancel := s.withStartTimeout(ctx, "start")
	defer cancel()
	delay := s.options.Retry.Delay
	for retries := 0; ; retries++ {
		mayRetry := retries < s.options.Retry.Times && s.server.URL != ""
		conn, err := s.attempt(ctx, mayRetry && retries == 0)
		if err == nil {
			conn.id = strconv.FormatUint(rand.Uint64(), 36)
			conn.Result = s.maskCommandOutputs(conn.Result)
			s.debugf("connected with revision %s", conn.Revision)
			return conn, nil
		}
		if !mayRetry || !wire.IsTemporary(err) {
			return nil, s.connectFault(err, conn)
		}
		asked := wire.RetryAfter(err)
		if deadline, isBounded := ctx.Deadline(); isBounded && asked > time.Until(deadline) {
			return nil, s.connectFault(err, conn)
		}
		pause := max(delay, asked)
		s.debugf("%v; trying again in %v", err, pause)
		if wire.Sleep(ctx, pause) != nil {
			return nil, s.connectFault(interruptionOr(ctx, err), conn)
		}
		delay *= 2
	}
}

func interruptionOr(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return err
}

func (s *Session) attempt(ctx context.Context, isFirstOfSeveral bool) (*connection, error) {
	if s.options.Transport == nil && s.server.URL != "" {
		return s.connectHTTP(ctx, isFirstOfSeveral)
	}
	return s.connectStream(ctx)
}

// connectStream connects over stdio or Options.Transport. If the server dies of
// the first handshake, it is started again for the fallback. After a failed
// handshake it also returns the closed connection, for the server's stderr.
func (s *Session) connectStream(ctx context.Context) (*connection, error) {
	transport := s.streamTransport()
	first, fallback := s.handshakes()
	conn, err := s.dialStream(ctx, transport, first)
	if err == nil || conn == nil || fallback == nil {
		return conn, err
	}
	if ctx.Err() != nil || !conn.mayHaveCrashed(err) {
		return conn, err
	}
	s.debugf("%v; starting it again", err)
	return s.dialStream(ctx, transport, fallback)
}

// mayHaveCrashed reports whether a handshake's error may mean that the server died of it.
func (c *connection) mayHaveCrashed(err error) bool {
	if c.isRelayed() || wire.IsLocal(c.transport) {
		return false
	}
	return !isRefusal(err) && !fault.Is(err, fault.TooLarge)
}

func (s *Session) streamTransport() mcp.Transport {
	if s.options.Transport != nil {
		return s.options.Transport
	}
	stdio := &wire.Stdio{Server: s.server}
	if s.options.Debug != nil || s.options.Stderr != nil || s.options.StderrLine != nil {
		stdio.Echo = &stderrEcho{session: s}
	}
	return stdio
}

func (s *Session) dialStream(ctx context.Context, transport mcp.Transport, shake handshakeFunc) (*connection, error) {
	stream, err := transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	// A server may log the answers that it gets to stdout. Ids far from its own
	// keep those from passing for answers to us.
	firstID := 1<<20 + rand.Int64N(1<<29)
	trace := s.trace
	if _, isRelayed := stream.(relayConn); isRelayed {
		shake = takeRelaysHandshake
		trace = nil
	}
	conn := &connection{peer: newPeer(stream, firstID, s.receive, trace)}
	stopShowing := s.showAddressesWhileStarting(conn)
	err = shake(ctx, conn)
	stopShowing()
	if err != nil {
		conn.close()
	}
	return conn, err
}

// relayConn is a connection to a relay, which has made the handshake for us.
type relayConn interface {
	AwaitReady(context.Context) (handshake protocol.Handshake, isFresh bool, err error)
}

func (c *connection) isRelayed() bool {
	_, ok := c.transport.(relayConn)
	return ok
}

func takeRelaysHandshake(ctx context.Context, conn *connection) error {
	handshake, isFresh, err := conn.transport.(relayConn).AwaitReady(ctx)
	conn.Handshake = handshake
	conn.isReused = !isFresh
	return err
}

// resume takes up the HTTP session in Options.Resume. It sends nothing.
func (s *Session) resume(context.Context) (*connection, error) {
	conn, err := s.dialStreamable()
	if err != nil {
		return nil, s.connectFault(err, nil)
	}
	conn.Handshake = *s.options.Resume
	conn.isReused = true
	if s.options.Cookies != nil {
		conn.cookies = s.options.Cookies
		conn.endpoint.Cookies = s.options.Cookies
	}
	if !conn.IsModern() {
		conn.endpoint.Resume(conn.Revision, conn.SessionID)
	}
	return conn, nil
}

// connectHTTP connects over streamable HTTP, or over the older HTTP+SSE if the
// entry says so or the server rejects the first.
func (s *Session) connectHTTP(ctx context.Context, isFirstOfSeveral bool) (*connection, error) {
	if s.server.Type == "sse" {
		return s.connectSSE(ctx)
	}
	mayBeSSE := s.server.Type == "" && s.server.ProtocolVersion != protocol.Modern
	if mayBeSSE && s.options.LastHandshake.SSE {
		if conn, err := s.connectSSE(ctx); err == nil || asksToWait(err) || gotNoToken(err) {
			return conn, err
		}
	}
	conn, err := s.dialStreamable()
	if err != nil {
		return nil, err
	}
	conn.isFirstOfSeveralAttempts = isFirstOfSeveral
	shake, _ := s.handshakes()
	if err = shake(ctx, conn); err == nil {
		return conn, nil
	}
	conn.close()
	if mayBeSSE && isRejection(err) {
		// If this fails too, the first error says more, unless this one asks for sign-in or for time.
		if conn, sseErr := s.connectSSE(ctx); sseErr == nil || needsSignIn(sseErr) || asksToWait(sseErr) {
			return conn, sseErr
		}
	}
	return nil, err
}

// newEndpoint starts without cookies, since those of a lost session may lead to a node that is gone.
func (s *Session) newEndpoint() (*wire.Endpoint, error) {
	endpoint, err := wire.NewEndpoint(s.server, s.options.Signer)
	if err != nil {
		return nil, err
	}
	endpoint.Trace = s.trace
	s.newestCookies.Store(endpoint.Cookies)
	return endpoint, nil
}

func (s *Session) dialStreamable() (*connection, error) {
	endpoint, err := s.newEndpoint()
	if err != nil {
		return nil, err
	}
	// Processes may share an HTTP session, so their ids must not collide. They
	// stay below 2^31, since some servers hold an id in 32 bits.
	firstID := 1 + rand.Int64N(1<<30)
	requests := newPeer(endpoint.Streamable(), firstID, s.receive, s.trace)
	return &connection{peer: requests, endpoint: endpoint, cookies: endpoint.Cookies}, nil
}

func (s *Session) connectSSE(ctx context.Context) (*connection, error) {
	endpoint, err := s.newEndpoint()
	if err != nil {
		return nil, err
	}
	stream, err := endpoint.SSE(ctx)
	if err != nil {
		return nil, err
	}
	conn := &connection{peer: newPeer(stream, 1, s.receive, s.trace), cookies: endpoint.Cookies}
	if err := s.initialize(ctx, conn); err != nil {
		conn.close()
		return nil, err
	}
	conn.SSE = true
	return conn, nil
}
