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

const keptBody = 16 << 10

var errServerClosed = errors.New("the server closed the connection")

func newStatusError(response *http.Response) *StatusError {
	defer response.Body.Close()
	endless := time.AfterFunc(time.Second, func() { _ = response.Body.Close() })
	defer endless.Stop()
	body, _ := io.ReadAll(io.LimitReader(response.Body, keptBody))
	return &StatusError{response.StatusCode, response.Status, response.Header, body}
}

// exchange follows one HTTP request, to keep the facts that the SDK drops
// from its errors.
type exchange struct {
	wantsAnswer bool
	connected   atomic.Bool

	mu       sync.Mutex
	seen     StatusError
	tooLarge bool
	tooDeep  bool
	messages int
}

type exchangeKey struct{}

func (x *exchange) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, x)
}

func exchangeOf(ctx context.Context) *exchange {
	if x, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
		return x
	}
	return new(exchange)
}

func (x *exchange) watch(response *http.Response) (*http.Response, error) {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	isStream := mediaType == "text/event-stream"
	switch {
	case response.StatusCode/100 == 3 && response.Header.Get("Location") != "":
		return response, nil
	case response.StatusCode >= 300, x.wantsAnswer && !isStream && mediaType != "application/json":
		return nil, newStatusError(response)
	case response.ContentLength > rawjson.MaxMessage:
		_ = response.Body.Close()
		return nil, rawjson.TooLarge("the server's answer")
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.seen = StatusError{Code: response.StatusCode, Status: response.Status}
	response.Body = &tracedBody{ReadCloser: response.Body, trace: x, isStream: isStream}
	return response, nil
}

// explain replaces an error of the SDK's transports by its cause.
func (x *exchange) explain(err error) error {
	if _, fromServer := err.(*jsonrpc.Error); err == nil || fromServer { //nolint:errorlint // The SDK wraps errors of its own in this type too.
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err // without the URL, which may hold a key
	}
	switch {
	case x.tooLarge:
		return rawjson.TooLarge("the server's answer")
	case x.tooDeep:
		return fault.New(fault.TooLarge, "the server's answer nests deeper than the limit of 1,000 levels over HTTP")
	}
	return errServerClosed
}

// explainAnswer is explain for a response of which the SDK has decoded so many
// messages. If the body held more, then the next one was not JSON-RPC.
func (x *exchange) explainAnswer(err error, decoded int) error {
	err = x.explain(err)
	x.mu.Lock()
	defer x.mu.Unlock()
	if errors.Is(err, errServerClosed) && x.messages > decoded {
		return new(x.seen)
	}
	return err
}

// explainHandshake is explain for opening HTTP+SSE. If there was a response,
// then it did not start with the endpoint event.
func (x *exchange) explainHandshake(err error) error {
	err = x.explain(err)
	x.mu.Lock()
	defer x.mu.Unlock()
	if errors.Is(err, errServerClosed) && x.seen.Code != 0 {
		return new(x.seen)
	}
	return err
}
