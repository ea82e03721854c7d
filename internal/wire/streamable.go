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
	x := &exchange{wantsAnswer: request != nil && request.IsCall()}
	posting, cutOff := context.WithCancel(x.attach(context.WithoutCancel(ctx)))
	outliveCaller := context.AfterFunc(ctx, cutOff)
	finish := func() {
		outliveCaller()
		time.AfterFunc(lingerTime, cutOff)
	}
	// MaxRetries is for resuming a stream by GET. Nothing is posted twice.
	transport := &mcp.StreamableClientTransport{Endpoint: c.server.URL, HTTPClient: c.client, MaxEventSize: -1, MaxRetries: 2}
	conn, err := transport.Connect(posting)
	if err != nil {
		finish()
		release()
		return err
	}
	if err := conn.Write(posting, message); err != nil || !x.wantsAnswer {
		finish()
		release()
		_ = conn.Close()
		if err != nil && c.alive.Err() != nil {
			return io.EOF
		}
		return x.explain(err)
	}
	go func() {
		defer release()
		defer conn.Close()
		answer := c.awaitAnswer(ctx, conn, request.ID, x)
		finish()
		c.deliver(ctx, answer)
	}()
	return nil
}

// awaitAnswer delivers the messages that come before a request's answer.
func (c *Streamable) awaitAnswer(ctx context.Context, conn mcp.Connection, id jsonrpc.ID, x *exchange) *jsonrpc.Response {
	for decoded := 0; ; decoded++ {
		message, err := conn.Read(ctx)
		releaseCopies(message)
		switch response, isResponse := message.(*jsonrpc.Response); {
		case err != nil:
			return &jsonrpc.Response{ID: id, Error: x.explainAnswer(err, decoded)}
		case isResponse && Key(response.ID) != Key(id):
			return &jsonrpc.Response{ID: id, Error: errors.New("the server answered with the id of another request")}
		case isResponse:
			response.Error = x.explainAnswer(response.Error, decoded)
			return response
		}
		message.(*jsonrpc.Request).Extra = id
		c.deliver(ctx, message)
	}
}

// Close ends every stream. It leaves the session, if there is one, open on the server.
func (c *Streamable) Close() error {
	c.hangUp()
	c.transport.CloseIdleConnections()
	return nil
}
