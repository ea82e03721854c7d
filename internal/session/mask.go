package session

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/result"
)

// A failure is masked here, as it comes in. So no front end can forget it, and a job's outcome is masked before
// it is stored, while its server's secrets are still known.

// mask hides the secrets in a task's message, and in its outcome if that is a failure.
func (s *Session) mask(task *Task) {
	if task.Message != "" {
		task.Message = s.Redact(task.Message)
	}
	task.Result = result.Mask(task.Result, s.Redact)
	s.maskRefusal(task.Refusal)
}

// maskRefusal changes a server's JSON-RPC error in place. It may be nil.
func (s *Session) maskRefusal(refusal *jsonrpc.Error) {
	if refusal != nil {
		refusal.Message = s.Redact(refusal.Message)
		refusal.Data = result.MaskJSON(refusal.Data, s.Redact)
	}
}

// maskCommandOutputs hides the secrets that came from a ${cmd:…}, wherever they are in a value.
func (s *Session) maskCommandOutputs(value json.RawMessage) json.RawMessage {
	if s.server.Commands == nil {
		return value
	}
	return result.MaskJSON(value, s.server.Commands.Redact)
}

// maskForwarded hides those secrets in a failure that a relay passes on, since its caller does not know them.
// It changes err in place.
func (s *Session) maskForwarded(method string, answer json.RawMessage, err error) json.RawMessage {
	if s.server.Commands == nil {
		return answer
	}
	refusal, _ := errors.AsType[*jsonrpc.Error](err)
	s.maskRefusal(refusal)
	if strings.HasPrefix(method, "tasks/") && method != "tasks/result" { // A task's state may hold its failure.
		return s.maskCommandOutputs(answer)
	}
	return result.Mask(answer, s.Redact)
}

func (s *Session) redactFault(failure *fault.Error) *fault.Error {
	failure.Message = s.Redact(failure.Message)
	failure.Suggestion = s.Redact(failure.Suggestion)
	return failure
}

// Redact hides the entry's secrets, the sign-in's tokens and the server's cookies in a message.
func (s *Session) Redact(message string) string {
	if s.options.Signer != nil {
		message = s.options.Signer.Redact(message)
	}
	message = s.server.Redact(message)
	if conn := s.current.Load(); conn != nil {
		message = conn.cookies.Redact(message)
	}
	return s.replacedCookies.Load().Redact(s.newestCookies.Load().Redact(message))
}
