package wire

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// maxBodyStart is how much of a body is kept for an error message.
const maxBodyStart = 16 << 10

var errServerClosed = errors.New("the server closed the connection")

// newStatusError reads the start of a response, for a second at most, and closes it.
func newStatusError(response *http.Response) *StatusError {
	defer response.Body.Close()
	deadline := time.AfterFunc(time.Second, func() { _ = response.Body.Close() })
	defer deadline.Stop()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxBodyStart))
	return &StatusError{Code: response.StatusCode, Status: response.Status, Header: response.Header, Body: body}
}

// requestTrace records what happened to one HTTP request. The SDK's errors keep
// none of that, except as text.
type requestTrace struct {
	// wantsAnswer is set if the response must be JSON or an event stream.
	wantsAnswer bool
	// connected is set once the request may have reached the server.
	connected atomic.Bool

	mu sync.Mutex
	// response has the status and the start of the body.
	response StatusError
	// messages counts the whole messages that the body has held so far.
	messages int
	tooLarge bool
	tooDeep  bool
}

type traceKey struct{}

func (t *requestTrace) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, traceKey{}, t)
}

// traceIn returns the trace that was attached to ctx, or else an unused one.
func traceIn(ctx context.Context) *requestTrace {
	if trace, ok := ctx.Value(traceKey{}).(*requestTrace); ok {
		return trace
	}
	return new(requestTrace)
}

// accept returns a response with its body traced, or an error if it cannot be an
// MCP answer. A redirect passes as it is.
func (t *requestTrace) accept(response *http.Response) (*http.Response, error) {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	isStream := mediaType == "text/event-stream"
	switch {
	case response.StatusCode/100 == 3 && response.Header.Get("Location") != "":
		return response, nil
	case response.StatusCode >= 300, t.wantsAnswer && !isStream && mediaType != "application/json":
		return nil, newStatusError(response)
	case response.ContentLength > rawjson.MaxMessage:
		_ = response.Body.Close()
		return nil, rawjson.TooLarge("the server's answer")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.response = StatusError{Code: response.StatusCode, Status: response.Status}
	response.Body = &tracedBody{ReadCloser: response.Body, trace: t, isStream: isStream}
	return response, nil
}

// explain replaces an error of the SDK's transports by its cause.
func (t *requestTrace) explain(err error) error {
	_, fromServer := err.(*jsonrpc.Error) //nolint:errorlint // The SDK wraps errors of its own in this type too.
	if err == nil || fromServer {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err // This drops the URL, which may hold a key.
	}
	switch {
	case t.tooLarge:
		return rawjson.TooLarge("the server's answer")
	case t.tooDeep:
		return fault.New(fault.TooLarge, "the server's answer nests deeper than the limit of 1,000 levels over HTTP")
	}
	return errServerClosed
}

// explainAnswer is explain for a response from which the SDK has decoded some
// messages. If the body held more than that, the next one was not JSON-RPC.
func (t *requestTrace) explainAnswer(err error, decoded int) error {
	err = t.explain(err)
	t.mu.Lock()
	defer t.mu.Unlock()
	if errors.Is(err, errServerClosed) && t.messages > decoded {
		return new(t.response)
	}
	return err
}

// explainHandshake is explain for opening HTTP+SSE. If there was a response,
// then it did not start with the endpoint event.
func (t *requestTrace) explainHandshake(err error) error {
	err = t.explain(err)
	t.mu.Lock()
	defer t.mu.Unlock()
	if errors.Is(err, errServerClosed) && t.response.Code != 0 {
		return new(t.response)
	}
	return err
}
