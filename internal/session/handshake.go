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

// probeWait is how long server/discover may go unanswered before initialize
// is tried as well.
const probeWait = time.Second

// httpProbeWait is longer, since legacy HTTP servers nearly always refuse
// outright, and silence there is more likely a slow network or a cold start.
const httpProbeWait = 5 * time.Second

func (s *Session) probeWaitFor(conn *connection) time.Duration {
	if !conn.isStreamable() {
		return probeWait
	}
	return min(httpProbeWait, cmp.Or(s.server.StartTimeout/2, httpProbeWait))
}

// errRevision marks a server that speaks no revision that we may use.
var errRevision = errors.New("no revision in common")

// A handshakeFunc makes the handshake on a new connection, and sets its Handshake.
type handshakeFunc func(context.Context, *connection) error

// handshakes returns the handshake to try first. The fallback is for a second
// process if the server dies of the first, and is nil for a pinned revision.
func (s *Session) handshakes() (first, fallback handshakeFunc) {
	last := s.options.LastHandshake
	switch {
	case s.server.ProtocolVersion == protocol.Modern:
		return s.discover, nil
	case s.server.ProtocolVersion != "":
		return s.initialize, nil
	case last.Revision != "" && !last.IsModern():
		return s.initializeOrDiscover, s.discover
	}
	var isModern bool
	first = func(ctx context.Context, conn *connection) error {
		err := s.probe(ctx, conn)
		isModern = conn.IsModern()
		return err
	}
	fallback = func(ctx context.Context, conn *connection) error {
		if isModern { // It answered the probe late, and died of initialize.
			return s.discover(ctx, conn)
		}
		return s.initialize(ctx, conn)
	}
	return first, fallback
}

// isRefusal reports whether a server that is still running turned the handshake down.
func isRefusal(err error) bool {
	_, isRPCError := errors.AsType[*jsonrpc.Error](err)
	_, isStatus := errors.AsType[*wire.StatusError](err)
	return (isRPCError || isStatus || errors.Is(err, errRevision)) && !needsSignIn(err)
}

func needsSignIn(err error) bool {
	return wire.HasStatus(err, http.StatusUnauthorized) || fault.Is(err, fault.AuthRequired)
}

// gotNoToken reports whether signing in failed at the issuer, which no other transport would change.
func gotNoToken(err error) bool {
	unsent, _ := errors.AsType[wire.Unsent](err)
	return unsent.IsFinal && !wire.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden)
}

func isUnknownMethod(err error) bool { return wire.HasCode(err, jsonrpc.CodeMethodNotFound) }

// asksToWait reports whether the server wants no request for a while.
func asksToWait(err error) bool {
	return wire.HasStatus(err, http.StatusTooManyRequests) || wire.IsTemporary(err) && wire.RetryAfter(err) > 0
}

// probe finds out the server's era. Silence may mean a legacy server or a slow
// start, so the probe stays open while initialize is tried.
func (s *Session) probe(ctx context.Context, conn *connection) error {
	probeCtx, cancelProbe := context.WithCancel(ctx)
	defer cancelProbe()
	probed := &connection{peer: conn.peer} // Its Handshake is apart from the one that initialize may set.
	discovered := make(chan error, 1)
	go func() { discovered <- s.discover(probeCtx, probed) }()
	select {
	case err := <-discovered:
		if err == nil {
			conn.Handshake = probed.Handshake
			return nil
		}
		return s.afterFailedProbe(ctx, conn, err)
	case <-time.After(s.probeWaitFor(conn)):
	}

	// A server that takes both may now hold us to the legacy rules, so
	// initialize wins if it is answered in good time.
	initializeCtx, cancelInitialize := context.WithCancel(ctx)
	defer cancelInitialize()
	probeOutcome := make(chan error, 1)
	go func() {
		err := <-discovered
		if err == nil {
			time.AfterFunc(probeWait, cancelInitialize)
		}
		probeOutcome <- err
	}()
	err := s.initialize(initializeCtx, conn)
	if err == nil {
		return nil
	}
	time.AfterFunc(probeWait, cancelProbe)
	probeErr := <-probeOutcome
	if needsSignIn(probeErr) || conn.isStreamable() && wire.IsTemporary(probeErr) {
		return probeErr
	}
	if probeErr != nil {
		return err
	}
	conn.Handshake = probed.Handshake
	if conn.isBroken() {
		return err
	}
	return nil
}

// afterFailedProbe goes on to initialize, unless the probe's error would befall that too or may soon pass.
func (s *Session) afterFailedProbe(ctx context.Context, conn *connection, probeErr error) error {
	// A fault that may pass says nothing about the era. But some legacy servers answer every unknown method so.
	mayPass := conn.isStreamable() && wire.IsTemporary(probeErr)
	if conn.isUnusableAfter(probeErr) || asksToWait(probeErr) || mayPass && conn.isFirstOfSeveralAttempts {
		return probeErr
	}
	err := s.initialize(ctx, conn)
	switch {
	case !isRefusal(err):
		return err
	case needsSignIn(probeErr), mayPass && !wire.IsTemporary(err):
		return probeErr
	case isServerFailure(probeErr) && !mayPass:
		return s.discoverInstead(ctx, conn, err)
	}
	return err
}

// isUnusableAfter reports whether the probe's error would befall initialize too. A 401 or 403 need not: some
// servers and proxies give it to every method that they do not know.
func (c *connection) isUnusableAfter(err error) bool {
	if wire.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		return false
	}
	if _, unreachable := errors.AsType[*wire.Unreachable](err); unreachable {
		return true
	}
	if c.isStreamable() && wire.IsUnsent(err) {
		return true
	}
	return c.isBroken() || needsSignIn(err)
}

// initializeOrDiscover is for a server that was legacy the last time.
func (s *Session) initializeOrDiscover(ctx context.Context, conn *connection) error {
	err := s.initialize(ctx, conn)
	if !isRefusal(err) || wire.IsTemporary(err) {
		return err
	}
	return s.discoverInstead(ctx, conn, err)
}

// discoverInstead follows a refused initialize. If it is refused too, that first error says more.
func (s *Session) discoverInstead(ctx context.Context, conn *connection, refusal error) error {
	err := s.discover(ctx, conn)
	if err == nil || conn.isStreamable() && wire.IsTemporary(err) {
		return err
	}
	return refusal
}

// discover makes the modern handshake.
func (s *Session) discover(ctx context.Context, conn *connection) error {
	ask := func() (json.RawMessage, error) {
		return conn.ask(ctx, "server/discover", s.withMeta(protocol.Modern, nil))
	}
	result, err := ask()
	// The specification has a client try again with a revision that the error lists.
	if listsModernRevision(err) {
		result, err = ask()
	}
	if err != nil {
		return err
	}
	offered := rawjson.Strings(rawjson.Get(result, "supportedVersions"))
	if !slices.Contains(offered, protocol.Modern) {
		return fmt.Errorf("%w: it offers [%s]", errRevision, strings.Join(offered, ", "))
	}
	conn.Handshake = protocol.Handshake{Revision: protocol.Modern, Result: result}
	return nil
}

func listsModernRevision(err error) bool {
	isAboutRevision := wire.HasCode(err, mcp.CodeUnsupportedProtocolVersion)
	return isAboutRevision && slices.Contains(supportedRevisions(err), protocol.Modern)
}
