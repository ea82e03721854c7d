package wire

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/result"
	"mcp-cli/internal/text"
)

// The directions of a line in a trace.
const (
	Sent     = "->"
	Received = "<-"
)

const (
	masked = "***"
	// maxTracedBytes is how much of a message is shown.
	maxTracedBytes = 64 << 10
	// maxTracedBodyBytes is how much is shown of a body that comes with a status of failure.
	maxTracedBodyBytes = 2 << 10
	// cutMargin is masked along with the part of a message that is shown, so that no cut halves a secret.
	cutMargin = 16 << 10
)

// Trace shows messages and HTTP exchanges, one a line and with secrets masked. A nil Trace shows nothing.
type Trace struct {
	print     func(line string)
	redact    func(string) string
	isStopped atomic.Bool
}

// NewTrace returns nil if printLine is nil. The lines have no character that a terminal obeys.
func NewTrace(printLine func(line string), redact func(string) string) *Trace {
	if printLine == nil {
		return nil
	}
	return &Trace{print: printLine, redact: redact}
}

// Stop ends the trace.
func (t *Trace) Stop() {
	if t != nil {
		t.isStopped.Store(true)
	}
}

func (t *Trace) isOn() bool { return t != nil && !t.isStopped.Load() }

func (t *Trace) printf(format string, args ...any) {
	t.print(text.Inert(t.redact(fmt.Sprintf(format, args...))))
}

// Message shows a message that was Sent or Received.
func (t *Trace) Message(direction string, message jsonrpc.Message) {
	if !t.isOn() {
		return
	}
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse || !isOurError(response.Error) {
		t.printf("%s %s", direction, t.excerpt(Encode(message), maxTracedBytes))
		return
	}
	t.printf("%s no answer to %v: %v", direction, response.ID.Raw(), response.Error)
	if status, ok := errors.AsType[*StatusError](response.Error); ok {
		t.failureBody(status)
	}
}

// isOurError reports whether a response stands for a failure of its transport, and is no message.
func isOurError(err error) bool {
	_, isMessage := err.(*jsonrpc.Error) //nolint:errorlint // One that is wrapped came in a body that was no answer.
	return err != nil && !isMessage
}

// excerpt returns the start of a text that is likely JSON, with secrets masked however they are escaped.
func (t *Trace) excerpt(data []byte, limit int) string {
	if len(data) <= limit {
		return string(result.MaskJSON(data, t.redact))
	}
	// The quote closes a string that the cut has left open.
	start := append(slices.Clone(data[:min(len(data), limit+cutMargin)]), ` "`...)
	margin := len(start) - limit
	start = result.MaskJSON(start, t.redact)
	return fmt.Sprintf("%s… (%d bytes in all)", start[:max(0, len(start)-margin)], len(data))
}

type traceKey struct{}

// Attach makes Traced show the HTTP exchanges under the returned context, unless ctx has a trace already.
func (t *Trace) Attach(ctx context.Context) context.Context {
	if !t.isOn() || traceIn(ctx).isOn() {
		return ctx
	}
	return context.WithValue(ctx, traceKey{}, t)
}

func traceIn(ctx context.Context) *Trace {
	trace, _ := ctx.Value(traceKey{}).(*Trace)
	return trace
}

// Traced is a transport that shows each exchange to the trace in its request's context. It shows no body.
type Traced struct{ Transport http.RoundTripper }

// RoundTrip sends the request unchanged.
func (t Traced) RoundTrip(request *http.Request) (*http.Response, error) {
	trace := traceIn(request.Context())
	if !trace.isOn() {
		return t.Transport.RoundTrip(request)
	}
	trace.printf("%s HTTP %s %s%s", Sent, request.Method, shownURL(request.URL), shownHeaders(request.Header))
	started := time.Now()
	response, err := t.Transport.RoundTrip(request)
	took := time.Since(started).Round(10 * time.Microsecond)
	if err != nil {
		trace.printf("%s HTTP %s failed after %v: %v", Received, request.Method, took, err)
		return nil, err
	}
	trace.printf("%s HTTP %s for %s in %v%s",
		Received, response.Status, request.Method, took, shownHeaders(response.Header))
	return response, nil
}

// failureBody shows what came with a status of failure.
func (t *Trace) failureBody(failure *StatusError) {
	if t.isOn() && len(failure.Body) > 0 {
		t.printf("%s HTTP %d body: %s", Received, failure.Code, t.excerpt(failure.Body, maxTracedBodyBytes))
	}
}

// shownURL leaves out the user and the query, either of which may be a key.
func shownURL(address *url.URL) string {
	shown := address.Path
	if address.Host != "" {
		shown = originOf(address) + shown
	}
	if address.RawQuery != "" {
		shown += "?" + masked
	}
	return shown
}

func shownHeaders(header http.Header) string {
	var shown strings.Builder
	for _, name := range slices.Sorted(maps.Keys(header)) {
		fmt.Fprintf(&shown, " [%s: %s]", name, shownValue(name, header[name]))
	}
	return shown.String()
}

// shownValue masks every header that is not known to be harmless.
func shownValue(name string, values []string) string {
	value := strings.Join(values, ", ")
	switch http.CanonicalHeaderKey(name) {
	case "Accept", "Allow", "Cache-Control", "Connection", "Content-Encoding", "Content-Length", "Content-Type",
		"Date", "Last-Event-Id", "Mcp-Method", "Mcp-Name", "Mcp-Protocol-Version", "Retry-After", "Server",
		"User-Agent", "Vary", "Www-Authenticate":
		return value
	case "Location":
		if target, err := url.Parse(value); err == nil {
			return shownURL(target)
		}
	}
	return masked
}
