package session

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/wire"
)

var errClosed = errors.New("the session is closed")

// connection is one connection with its handshake. Renewing a session replaces it.
type connection struct {
	*peer
	protocol.Handshake
	// endpoint is nil unless the transport is streamable HTTP.
	endpoint *wire.Endpoint
	// cookies is nil unless the transport is HTTP.
	cookies *wire.CookieJar
	// isReused is set if an earlier command used the session, which may have ended since.
	isReused bool
	// isFirstOfSeveralAttempts is set if connecting has not failed before, and will be tried again if it does.
	isFirstOfSeveralAttempts bool
	// id is unique to the connection.
	id string

	standalone standaloneStream
	// following is the context of the subscription to lists, once there is one.
	following atomic.Pointer[context.Context]

	logLevelMu sync.Mutex
	logLevel   string
}

func (c *connection) isStreamable() bool { return c.endpoint != nil }

func (c *connection) isModernHTTP() bool { return c.isStreamable() && c.IsModern() }

// instance identifies the state behind the connection: a relay's server, an HTTP session, or else a server that
// lives as long as the connection. It is "" for HTTP without a session, which has no state of its own to lose.
func (c *connection) instance() string {
	if c.SessionID != "" || c.isStreamable() {
		return c.SessionID
	}
	return c.id
}

// pingMethod returns the cheapest request. The modern revision has no ping.
func (c *connection) pingMethod() string {
	if c.IsModern() {
		return "server/discover"
	}
	return "ping"
}

// close closes the connection, and ends its HTTP session if it has one.
func (c *connection) close() {
	if c.isStreamable() {
		c.endpoint.EndSession()
	}
	c.detach()
}

// detach closes the connection, but leaves its HTTP session to other processes.
func (c *connection) detach() { _ = c.transport.Close() }

// acquire returns the current connection. A renewal leaves it open until release.
func (s *Session) acquire() *connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	conn := s.current.Load()
	s.inUse[conn]++
	return conn
}

// release undoes acquire. The last user of a replaced connection closes it.
func (s *Session) release(conn *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inUse[conn]--
	if s.inUse[conn] == 0 {
		delete(s.inUse, conn)
		s.detachIfReplaced(conn)
	}
}

// detachIfReplaced closes a streamable connection that is no longer the current
// one. Other kinds are closed by renew. The caller holds s.mu.
func (s *Session) detachIfReplaced(conn *connection) {
	if conn != s.current.Load() && conn.isStreamable() {
		conn.detach()
	}
}

// renew replaces a connection whose session is gone. Callers that found the same
// connection stale share one renewal. If isStillGone is not nil, it is asked once the new connection works.
func (s *Session) renew(ctx context.Context, stale *connection, isStillGone func(fresh *connection) bool) error {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	if isClosed(s.closed) {
		return errClosed
	}
	if s.current.Load() != stale {
		return nil
	}
	s.debugf("the session is gone; starting a new one")
	if !stale.isStreamable() { // A server's old process must end before its new one starts.
		stale.detach()
	}
	fresh, err := s.connect(ctx)
	if err != nil {
		return err
	}
	if isStillGone != nil && !isStillGone(fresh) {
		fresh.close()
		return errStillAlive
	}
	if !s.replace(stale, fresh) {
		fresh.close()
		return errClosed
	}
	s.dropHeldQuestions()
	if stale.standalone.isWanted.Load() {
		s.awaitStream(ctx)
	}
	if following := stale.following.Load(); following != nil {
		s.FollowLists(*following)
	}
	if s.options.OnRenew != nil {
		s.options.OnRenew(fresh.Handshake, fresh.cookies)
	}
	return nil
}

// replace makes fresh the current connection. It returns false if the session is closed.
func (s *Session) replace(stale, fresh *connection) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isClosed(s.closed) {
		return false
	}
	s.current.Store(fresh)
	s.replacedCookies.Store(stale.cookies)
	if s.inUse[stale] == 0 {
		s.detachIfReplaced(stale)
	}
	return true
}

// shutDown rules out further renewals, and closes the replaced connections that
// are still in use. It returns the current one for the caller to close.
func (s *Session) shutDown() *connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !isClosed(s.closed) {
		close(s.closed)
	}
	for conn := range s.inUse {
		s.detachIfReplaced(conn)
	}
	return s.current.Load()
}
