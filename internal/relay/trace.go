package relay

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// The relay makes its callers' traces, since it alone knows all the secrets of its server. A caller is shown the
// handshake if it waits for that, and after it only its own messages and their HTTP exchanges.

func traceLine(line string) *jsonrpc.Request {
	return notification(traceMethod, rawjson.Object{}.With("line", line).JSON())
}

// startTrace makes a caller get its trace.
func (c *caller) startTrace() {
	c.trace = wire.NewTrace(func(line string) { c.rpc.Notify(traceLine(line)) }, c.relay.redact)
	c.writerTrace = wire.NewTrace(func(line string) {
		_ = c.stream.Write(context.Background(), traceLine(line))
	}, c.relay.redact)
}

// read returns the caller's next message.
func (c *caller) read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.stream.Read(ctx)
	if err == nil {
		c.trace.Message(wire.Sent, message)
	}
	return message, err
}

// isOwn reports whether a message is one that relays add to MCP.
func isOwn(message jsonrpc.Message) bool {
	request, isRequest := message.(*jsonrpc.Request)
	return isRequest && strings.HasPrefix(request.Method, ownPrefix)
}

// handshakeTrace returns the function that shows the handshake's lines, or nil if no caller wants them.
func (r *relay) handshakeTrace() (printLine func(line string)) {
	show := func(line string) {
		r.forEachCaller(func(c *caller) {
			if c.trace != nil {
				c.rpc.Notify(traceLine(line))
			}
		})
	}
	r.forEachCaller(func(c *caller) {
		if c.trace != nil {
			printLine = show
		}
	})
	return printLine
}

// redact hides the entry's secrets, and once the session is open its tokens and cookies too.
func (r *relay) redact(message string) string {
	select {
	case <-r.opened:
		if r.openErr == nil {
			return r.session.Redact(message)
		}
	default:
	}
	return r.Spec.Server.Redact(message)
}
