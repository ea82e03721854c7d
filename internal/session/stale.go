package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"mcp-cli/internal/wire"
)

// MCP has a server answer 404 to a session that it does not know. After a restart, real servers also answer 401,
// a 5xx or a JSON-RPC error. The same can come from a tool or a proxy while the session and its state live on,
// so here a session is replaced only if it fails a ping that a new one does not.

// errStillAlive ends the renewal of a session that has answered after all.
var errStillAlive = errors.New("the session is still alive")

// mayBeStale reports whether an error could be a server's way to say that it does not know the HTTP session.
func (c *connection) mayBeStale(err error) bool {
	if !c.isStreamable() || c.SessionID == "" {
		return false
	}
	return isServerFailure(err) || wire.HasStatus(err, http.StatusUnauthorized, http.StatusGone) || isAboutSession(err)
}

func isServerFailure(err error) bool { return statusOf(err) >= http.StatusInternalServerError }

func isAboutSession(err error) bool { return mentions(serverWords(err), "session", "initializ") }

// ping returns the error of a harmless request on one connection.
func (s *Session) ping(ctx context.Context, conn *connection) error {
	ctx, cancel := s.withStartTimeout(ctx, "answer")
	defer cancel()
	_, err := s.roundTrip(ctx, conn, conn.pingMethod(), s.withMeta(conn.Revision, nil))
	return err
}

// replaceIfStale starts a new session in place of one that the server no longer takes, and reports whether it did.
// The caller has acquired the connection.
func (s *Session) replaceIfStale(ctx context.Context, conn *connection) bool {
	isRefused := func(err error) bool { return conn.mayBeStale(err) || isRejection(err) }
	if !isRefused(s.ping(ctx, conn)) {
		return false
	}
	// An outage may have ended while we connected, and some servers fail every ping.
	isStillGone := func(fresh *connection) bool {
		err := s.ping(ctx, conn)
		return isRefused(err) && !isSameFailure(err, s.ping(ctx, fresh))
	}
	return s.renew(ctx, conn, isStillGone) == nil
}

// isSameFailure reports whether two requests failed with the same status, if any, and in the same words.
func isSameFailure(a, b error) bool {
	return b != nil && statusOf(a) == statusOf(b) && withoutIDs(serverWords(a)) == withoutIDs(serverWords(b))
}

// statusOf returns the HTTP status of a failure, or zero.
func statusOf(err error) int {
	if status, ok := errors.AsType[*wire.StatusError](err); ok {
		return status.Code
	}
	return 0
}

// staleSessionError is the error of a call whose session was replaced. It keeps only the text of the
// server's answer, which is no reason to sign in, and does not show that the call was turned away.
func staleSessionError(err error) error {
	if status, ok := errors.AsType[*wire.StatusError](err); ok {
		err = status
	}
	return fmt.Errorf("the server has forgotten the session (%s), so the next call gets a new one", err.Error())
}
