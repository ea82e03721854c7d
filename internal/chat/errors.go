package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// errReadTimeout ends a request whose model has sent nothing for Model.Silence.
var errReadTimeout = errors.New("it fell silent")

// endpointError is an error that the endpoint itself has reported.
type endpointError struct {
	// status is 0 if the error came in the body of a successful response.
	status int
	header http.Header
	// code is OpenAI's error.code.
	code   string
	reason string
}

func newEndpointError(status int, header http.Header, body []byte) *endpointError {
	e := &endpointError{status: status, header: header, reason: string(body)}
	if rawjson.Check("", body) == nil {
		member := errorMember(body)
		e.code = member.Get("code").Str
		e.reason = cmp.Or(member.Get("message").Str, member.String(), e.reason)
	}
	return e
}

// errorMember returns the error in a JSON body. Groq has a member of its own for
// a stream that stops early.
func errorMember(body []byte) gjson.Result {
	if member := rawjson.Get(body, "error"); member.Type != gjson.Null {
		return member
	}
	return rawjson.Get(body, "x_groq.error")
}

func (e *endpointError) Error() string {
	if e.status == 0 {
		return e.reason
	}
	return fmt.Sprintf("HTTP %d %s", e.status, e.reason)
}

func (e *endpointError) isTemporary() bool {
	return e.status == http.StatusTooManyRequests || e.status >= 500
}

// isMalformedCall reports whether Groq, which checks tool calls itself, has refused the model's.
func (e *endpointError) isMalformedCall() bool { return e.code == "tool_use_failed" }

// asEndpointError returns the endpointError in err, or else an empty one.
func asEndpointError(err error) *endpointError {
	if found, ok := errors.AsType[*endpointError](err); ok {
		return found
	}
	return new(endpointError)
}

// explain turns a request's error into a fault without secrets. If ctx has ended, it returns ctx's error.
func (m *Model) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil || fault.Is(err, fault.TooLarge) {
		return err
	}
	code := fault.ServerError
	advice := "check LLM_MODEL and LLM_BASE_URL, which often ends in /v1; --dump-http-dir DIR saves the exchange"
	refused := asEndpointError(err)
	unreachable, _ := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, errReadTimeout):
		code = fault.Timeout
		advice = "--timeout SECONDS allows more time, and 0 any"
	case unreachable != nil:
		code = fault.ConnectionFailed
		advice = "start it, or set LLM_BASE_URL or LLM_PROVIDER"
		err = unreachable.Err // This drops the URL, which may hold a key.
	case refused.isTemporary():
		advice = "try again later"
	case refused.status == http.StatusUnauthorized || refused.status == http.StatusForbidden:
		code = fault.AuthRequired
		advice = "set LLM_API_KEY to a valid key"
		if m.isFromDotEnv {
			advice += " in ./.env"
		}
	case strings.Contains(refused.reason, "reasoning_effort"):
		advice = `set LLM_REASONING_EFFORT, or "reasoningEffort" under "chat", to what this model takes, such as none`
	}
	reason := text.Clip(text.OneLine(m.redact(err.Error())), 400)
	name := cmp.Or(m.Name, "Ollama") // Only that is asked for its models before one is chosen.
	return fault.New(code, "%s at %s: %s", name, m.url.Host, reason).Because(err).Suggest("%s", advice)
}

// redact hides the API key, and any secret in the endpoint's URL.
func (m *Model) redact(message string) string {
	entry := config.Server{URL: m.url.String(), Headers: map[string]string{"Authorization": m.key}}
	return entry.Redact(message)
}
