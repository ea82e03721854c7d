package gateway

import (
	"bufio"
	"errors"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/wire"
)

// eventStream is a response that becomes server-sent events on first use.
type eventStream struct {
	w   http.ResponseWriter
	out *bufio.Writer
}

func (e *eventStream) hasStarted() bool { return e.out != nil }

// write sends one event: text, and then message unless that is nil. It fails if
// the client has not read it within ioTimeout.
func (e *eventStream) write(text string, message jsonrpc.Message) error {
	if !e.hasStarted() {
		e.w.Header().Set("Content-Type", "text/event-stream")
		e.w.Header().Set("Cache-Control", "no-cache")
		e.w.Header().Set("X-Accel-Buffering", "no")
		e.out = bufio.NewWriter(e.w)
	}
	control := http.NewResponseController(e.w)
	extendWriteDeadline(e.w)
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	_, _ = e.out.WriteString(text)
	if message != nil {
		wire.EncodeLine(e.out, message)
	}
	_ = e.out.WriteByte('\n')
	return errors.Join(e.out.Flush(), control.Flush())
}

func (e *eventStream) send(message jsonrpc.Message) error {
	return e.write("event: message\ndata: ", message)
}

// keepAlive sends a comment, which clients ignore.
func (e *eventStream) keepAlive() { _ = e.write(":\n", nil) }
