package wire

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lingerTime is how long a stream may go on after its answer. Cutting it off
// before its end would cost the next request a new connection.
const lingerTime = 250 * time.Millisecond

// Streamable is the connection for streamable HTTP.
//
// Each request gets an SDK connection of its own, which costs no round trip.
// So one that fails takes no other with it, and the session's state stays in
// the Endpoint, where a later process can take it up.
type Streamable struct {
	*Endpoint
	inbox
	retry time.Duration // between one standalone stream and the next
}

// Streamable opens a streamable HTTP connection. It sends nothing.
func (e *Endpoint) Streamable() *Streamable {
	return &Streamable{Endpoint: e, inbox: newInbox(), retry: time.Second}
}

// Write posts a message. What the server sends in return arrives through
// Read, until ctx ends. The server's own messages have the request's id as Extra.
func (c *Streamable) Write(ctx context.Context, message jsonrpc.Message) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if c.alive.Err() != nil {
		return Unsent{Err: io.EOF}
	}
	ctx, release := c.untilClosed(ctx)
	request, _ := message.(*jsonrpc.Request)
	trace := &requestTrace{wantsAnswer: request != nil && request.IsCall()}
	// The POST ends with ctx only until it is answered. After that it may linger.
	posting, cutOff := context.WithCancel(trace.attach(context.WithoutCancel(ctx)))
	stopWatchingCaller := context.AfterFunc(ctx, cutOff)
	finish := func() {
		stopWatchingCaller()
		time.AfterFunc(lingerTime, cutOff)
	}
	transport := &mcp.StreamableClientTransport{
		Endpoint:     c.server.URL,
		HTTPClient:   c.client,
		MaxEventSize: -1, // tracedBody has the limit.
		MaxRetries:   2,  // This is for resuming a stream by GET. Nothing is posted twice.
	}
	conn, err := transport.Connect(posting)
	if err != nil {
		finish()
		release()
		return err
	}
	if err := conn.Write(posting, message); err != nil || !trace.wantsAnswer {
		finish()
		release()
		_ = conn.Close()
		if err != nil && c.alive.Err() != nil {
			return io.EOF
		}
		return trace.explain(err)
	}
	go func() {
		defer release()
		defer conn.Close()
		answer := c.awaitAnswer(ctx, conn, request.ID, trace)
		finish()
		c.deliver(ctx, answer)
	}()
	return nil
}

// awaitAnswer returns a request's answer, and delivers the messages that come before it.
func (c *Streamable) awaitAnswer(
	ctx context.Context, conn mcp.Connection, id jsonrpc.ID, trace *requestTrace,
) *jsonrpc.Response {
	for decoded := 0; ; decoded++ {
		message, err := conn.Read(ctx)
		freeCopies(message)
		response, isResponse := message.(*jsonrpc.Response)
		switch {
		case err != nil:
			return &jsonrpc.Response{ID: id, Error: trace.explainAnswer(err, decoded)}
		case isResponse && Key(response.ID) != Key(id):
			return &jsonrpc.Response{ID: id, Error: errors.New("the server answered with the id of another request")}
		case isResponse:
			response.Error = trace.explainAnswer(response.Error, decoded)
			return response
		}
		message.(*jsonrpc.Request).Extra = id
		c.deliver(ctx, message)
	}
}

// Close ends every stream. It leaves the session, if there is one, open on the server.
func (c *Streamable) Close() error {
	c.shutDown()
	c.transport.CloseIdleConnections()
	return nil
}
