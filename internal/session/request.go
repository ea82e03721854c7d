package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// request sends one request. It is sent a second time only if the first
// provably did not run, because its session was gone.
func (s *Session) request(ctx context.Context, method string, params rawjson.Object) (json.RawMessage, error) {
	first := s.acquire()
	result, err := s.send(ctx, first, method, params)
	var mayResend bool
	// A task ends with its session, and a new session may use its id for another.
	if err != nil && ctx.Err() == nil && !strings.HasPrefix(method, "tasks/") {
		mayResend, err = s.renewIfGone(ctx, first, method, err)
	}
	s.release(first)
	if !mayResend {
		return result, err
	}
	second := s.acquire()
	defer s.release(second)
	if first.IsModern() && second.IsModern() && !wire.IsUnsent(err) {
		return nil, err // There was no session to lose, so the server refused the request itself.
	}
	return s.send(ctx, second, method, params)
}

// renewIfGone replaces the connection of a failed request if its session is gone. It reports whether the request
// may be sent on the new one, and returns its error in case it is not.
func (s *Session) renewIfGone(
	ctx context.Context, conn *connection, method string, err error,
) (mayResend bool, _ error) {
	hasEffects := method == "tools/call"
	if !conn.mayBeGone(err) {
		isReplaced := conn.mayBeStale(err) && s.replaceIfStale(ctx, conn)
		if isReplaced && hasEffects {
			return false, staleSessionError(err)
		}
		return isReplaced, err
	}
	isGone, mayResend := true, true
	if hasEffects && !wire.IsUnsent(err) {
		isGone, mayResend = s.confirmGone(ctx, conn, err)
	}
	if !isGone {
		return false, err
	}
	if renewErr := s.renew(ctx, conn, nil); renewErr != nil && mayResend {
		return false, wire.Unsent{Err: renewErr}
	}
	return mayResend, err
}

// send is roundTrip for a request of our own. A call must first be admitted to the connection's instance.
func (s *Session) send(
	ctx context.Context, conn *connection, method string, params rawjson.Object,
) (json.RawMessage, error) {
	if call := activeCallIn(ctx); call != nil && call.method == method && s.options.Admit != nil {
		if err := s.options.Admit(conn.instance(), call.tool); err != nil {
			return nil, wire.Unsent{Err: err, IsFinal: true}
		}
	}
	if method == "tools/call" && conn.isStreamable() {
		ctx = wire.WithEffects(ctx)
	}
	return s.roundTrip(ctx, conn, method, s.withMeta(conn.Revision, params))
}

// confirmGone tells a forgotten session from a server that ran a call and then answered with the same status.
// It sends a harmless request on the same session. If that is rejected too, the session is gone. Only if it is
// rejected in the same words was the call turned away before it ran.
func (s *Session) confirmGone(ctx context.Context, conn *connection, callErr error) (isGone, wasTurnedAway bool) {
	err := s.ping(ctx, conn)
	if !isRejection(err) {
		return false, false
	}
	return true, isSameFailure(callErr, err)
}

// withoutIDs drops what ids and times in a body are made of, since those differ with each request.
func withoutIDs(body string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.ASCII_Hex_Digit, r) {
			return -1
		}
		return r
	}, body)
}

// mayBeGone reports whether a request's error suggests that the session has
// ended. A status alone does not prove that the request has not run: see confirmGone.
func (c *connection) mayBeGone(err error) bool {
	if unsent, _ := errors.AsType[wire.Unsent](err); unsent.IsFinal {
		return false
	}
	if c.SessionID != "" && wire.HasStatus(err, http.StatusNotFound) {
		return true
	}
	if c.isReused { // Since it was last used, the server may even have changed its era or transport.
		return wire.IsUnsent(err) || isRejection(err)
	}
	canBeLost := !c.isStreamable() && !wire.IsLocal(c.transport)
	return canBeLost && wire.IsUnsent(err)
}

// isRejection reports whether err has a status with which servers turn down a
// session or a transport that they do not know.
func isRejection(err error) bool {
	return wire.HasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed)
}

// roundTrip sends a request on conn exactly once, and waits for its answer. If
// ctx ends first, it cancels the request.
func (s *Session) roundTrip(
	ctx context.Context, conn *connection, method string, params json.RawMessage,
) (json.RawMessage, error) {
	if ctx.Err() != nil {
		return nil, wire.Unsent{Err: context.Cause(ctx)}
	}
	if conn.isBroken() {
		return nil, wire.Unsent{Err: conn.cause}
	}
	if conn.isModernHTTP() {
		ctx = wire.WithHeaders(ctx, NameHeader(method, params))
	}
	started := time.Now()
	request := conn.start(ctx, method, params)
	defer conn.forget(request.id)
	result, err := request.wait(ctx)
	took := time.Since(started).Round(time.Microsecond)
	s.debugf("%s: sent %d bytes, got %d in %v", method, len(params), len(result), took)
	// Over modern HTTP, closing the stream is the cancellation.
	if err != nil && ctx.Err() != nil && !conn.isModernHTTP() {
		request.cancel()
	}
	if err == nil && conn.IsModern() {
		if err := checkResultType(result); err != nil {
			return nil, err
		}
	}
	if strings.HasSuffix(method, "/list") { // A list goes into the catalog, also by way of a relay's callers.
		result = s.maskCommandOutputs(result)
	}
	return result, err
}

func checkResultType(result json.RawMessage) error {
	resultType := rawjson.Get(result, "resultType").String()
	if !slices.Contains([]string{"", "complete", "input_required", "task"}, resultType) {
		return fmt.Errorf("the answer has the unknown resultType %.40q", resultType)
	}
	return nil
}

// quickRequest makes a request that runs no tool, within the server's
// StartTimeout. Its error is a fault.
func (s *Session) quickRequest(ctx context.Context, method string, params rawjson.Object) (json.RawMessage, error) {
	ctx, cancel := s.withStartTimeout(ctx, "answer")
	defer cancel()
	result, err := s.request(ctx, method, params)
	if err != nil {
		return nil, s.requestFault(err, s.server.Name+": "+method)
	}
	return result, nil
}

// withMeta returns params as they are sent in the given revision.
func (s *Session) withMeta(revision string, params rawjson.Object) json.RawMessage {
	if revision < protocol.Modern {
		return params.JSON()
	}
	meta := rawjson.Members(params.Get("_meta")).
		With(mcp.MetaKeyProtocolVersion, revision).
		With(mcp.MetaKeyClientInfo, protocol.Implementation())
	if meta.Get(mcp.MetaKeyClientCapabilities) == nil {
		meta = meta.With(mcp.MetaKeyClientCapabilities, s.capabilities(revision))
	}
	return slices.Clone(params).With("_meta", meta.JSON()).JSON()
}

// Forward sends a request of another session once and unchanged. Its error is
// the server's or the transport's, and not a fault.
func (s *Session) Forward(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	mayAsk := []string{"tools/call", "prompts/get", "resources/read", "tasks/result"}
	call := &activeCall{
		progressToken:  rawjson.Get(params, "_meta.progressToken").String(),
		isForwarded:    true,
		takesQuestions: slices.Contains(mayAsk, method),
	}
	ctx, end := s.begin(ctx, call)
	defer end()
	if method == "tasks/result" {
		s.bindTask(call, &Task{ID: rawjson.Get(params, "taskId").Str})
	}
	conn := s.acquire()
	defer s.release(conn)
	answer, err := s.roundTrip(ctx, conn, method, params)
	return s.maskForwarded(method, answer, err), err
}
