package session

import (
	"context"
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
	"mcp-cli/internal/text"
	"mcp-cli/internal/wire"
)

// The advice after a time limit, and after a call that may have run.
const (
	moreTimeAdvice   = "--timeout SECONDS allows more time, and 0 any"
	checkFirstAdvice = "check whether it took effect before you repeat it"
)

// timeoutError is the cause of a context that withTimeout ended.
type timeoutError struct {
	after  time.Duration
	advice string
}

func (t *timeoutError) Error() string { return fmt.Sprintf("no answer within %v", t.after) }

func (t *timeoutError) Unwrap() error { return context.DeadlineExceeded }

// withTimeout bounds ctx, unless duration is zero. The advice becomes the
// suggestion of the TIMEOUT fault.
func withTimeout(ctx context.Context, duration time.Duration, advice string) (context.Context, context.CancelFunc) {
	if duration == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, duration, &timeoutError{duration, advice})
}

// withStartTimeout bounds a step, such as "list", by the server's StartTimeout.
func (s *Session) withStartTimeout(ctx context.Context, step string) (context.Context, context.CancelFunc) {
	if s.server.IsStartCapped {
		return withTimeout(ctx, s.server.StartTimeout, "raise --timeout or MCP_TIMEOUT if it is slow to "+step)
	}
	return withTimeout(ctx, s.server.StartTimeout, `raise "startTimeout" in its entry if it is slow to `+step)
}

// connectFault explains a failure to connect. The failed connection may be nil.
func (s *Session) connectFault(err error, failed *connection) *fault.Error {
	if _, explained := errors.AsType[*fault.Error](err); explained {
		return s.redactFault(fault.From(err))
	}
	failure := s.describe(err, "cannot connect to "+s.server.Name, failed)
	if failure.Code == fault.ServerError {
		failure.Code = fault.ConnectionFailed
	}
	if failure.Suggestion != "" || failure.Code == fault.Interrupted {
		return failure
	}
	switch {
	case s.server.ProtocolVersion != "" && isRefusal(err):
		failure.Suggest(`remove "protocolVersion": %q from its entry`, s.server.ProtocolVersion)
	case asksToWait(err):
		failure.Suggest("try again later")
	case s.server.URL != "":
		failure.Suggest("check that the url is an MCP endpoint; they often end in /mcp or /sse")
	case s.server.TildeAdvice() != "":
		failure.Suggest("%s", s.server.TildeAdvice())
	default:
		failure.Suggest("check its command, arguments and variables; --debug shows all its stderr")
	}
	return failure
}

// requestFault explains the failure of a request that changes nothing.
func (s *Session) requestFault(err error, what string) *fault.Error {
	return s.describe(err, what, s.current.Load())
}

// callFault is requestFault for a request that may have had effects.
func (s *Session) callFault(err error, what string) *fault.Error {
	failure := s.requestFault(err, what)
	if !mayHaveRun(err, failure.Code) {
		return failure
	}
	failure.Message += "; the call may have run, and was not sent again"
	if failure.Suggestion == "" {
		failure.Suggest(checkFirstAdvice)
	}
	return failure
}

// mayHaveRun reports whether a failure leaves it open if the call took effect.
func mayHaveRun(err error, code fault.Code) bool {
	if code == fault.InputRequired {
		return false
	}
	if code == fault.AuthRequired && !wire.IsBare401(err) {
		return false
	}
	if wire.IsUnsent(err) || errors.Is(err, errTaskEnded) {
		return false
	}
	refusal, isAnswer := errors.AsType[*jsonrpc.Error](err)
	if _, hasStatus := errors.AsType[*wire.StatusError](err); hasStatus {
		// A server or a proxy may give any status after the call has run. Only these codes say that it has not.
		return !isAnswer || !slices.Contains([]int64{
			jsonrpc.CodeParseError, jsonrpc.CodeInvalidRequest, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams,
			mcp.CodeHeaderMismatch, mcp.CodeUnsupportedProtocolVersion, mcp.CodeMissingRequiredClientCapabilities,
			protocol.CodeBusy,
		}, refusal.Code)
	}
	return !isAnswer
}

// describe turns any error into a fault without secrets. Its message starts with what.
func (s *Session) describe(err error, what string, conn *connection) *fault.Error {
	if _, explained := errors.AsType[*fault.Error](err); explained {
		return s.redactFault(fault.From(err))
	}
	refusal, _ := errors.AsType[*jsonrpc.Error](err)
	s.maskRefusal(refusal) // A gateway passes it on as it is.
	failure := fault.New(fault.ServerError, "%s: %v", what, err).Because(err)
	timeout, _ := errors.AsType[*timeoutError](err)
	unreachable, _ := errors.AsType[*wire.Unreachable](err)
	status, _ := errors.AsType[*wire.StatusError](err)
	switch {
	case errors.Is(err, context.Canceled):
		failure.Code = fault.Interrupted
		failure.Message = what + ": interrupted"
	case timeout != nil:
		failure.Code = fault.Timeout
		failure.Details = s.stderrTail(conn)
		failure.Suggestion = timeout.advice
	case unreachable != nil:
		failure.Code = fault.ConnectionFailed
		failure.Suggestion = unreachable.Advice()
	case errors.Is(err, context.DeadlineExceeded):
		failure.Code = fault.Timeout
	case status != nil:
		s.describeStatus(failure, status, refusal)
	case refusal != nil:
		failure.Message += fmt.Sprintf(" (JSON-RPC error %d)", refusal.Code)
		failure.Details = s.excerpt(string(refusal.Data))
	default:
		failure.Details = s.stderrTail(conn)
		if wire.IsUnsent(err) {
			failure.Code = fault.ConnectionFailed
		}
	}
	return s.redactFault(failure)
}

func (s *Session) describeStatus(failure *fault.Error, status *wire.StatusError, refusal *jsonrpc.Error) {
	failure.Details = s.excerpt(string(status.Body))
	switch {
	case status.Code == http.StatusUnauthorized:
		failure.Code = fault.AuthRequired
		failure.Suggest(`correct the Authorization header, or leave it out and sign in with mcp-cli auth login`)
	case refusal != nil:
		failure.Message += fmt.Sprintf(": %s (JSON-RPC error %d)", refusal.Message, refusal.Code)
		failure.Details = s.excerpt(string(refusal.Data))
	case status.Code/100 == 2:
		failure.Message += ", but not an MCP answer"
	case status.Code/100 == 3:
		target, _, _ := strings.Cut(status.Header.Get("Location"), "?")
		failure.Code = fault.ConnectionFailed
		failure.Suggestion = "if you trust it, use the address that it redirects to: " + target
	case status.Code/100 == 4:
		failure.Code = fault.ConnectionFailed
	}
	if delay := wire.RetryAfter(status); delay > 0 && failure.Suggestion == "" {
		failure.Message += fmt.Sprintf("; it asks for a pause of %v", delay.Round(time.Second))
	}
}

// excerpt returns the start of a body on one line. It redacts before it cuts,
// so that no half of a secret is left.
func (s *Session) excerpt(body string) string {
	return text.Clip(text.OneLine(s.Redact(body)), 300)
}

// loggingConn is a connection that has the end of its server's stderr.
type loggingConn interface{ Log() string }

// stderrTail returns the last lines of the server's stderr, if it has one.
func (s *Session) stderrTail(conn *connection) string {
	const maxLines = 12
	if conn == nil {
		return ""
	}
	logged, ok := conn.transport.(loggingConn)
	if !ok {
		return ""
	}
	var lines []string
	for line := range strings.Lines(s.Redact(logged.Log())) {
		// Stack frames would push out the message above them.
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "at ") {
			lines = append(lines, text.Clip(line, 200))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "its stderr ends:\n" + strings.Join(lines[max(0, len(lines)-maxLines):], "\n")
}
