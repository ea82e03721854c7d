// Package rpcserve is the one loop that serves JSON-RPC, with its bounds. The
// relay and the gateway say how messages travel and what a request means.
package rpcserve

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/wire"
)

// CancelledMethod is the notification that cancels a request.
const CancelledMethod = "notifications/cancelled"

// Handler serves one request, and sends the response itself. Its context ends
// when the request is cancelled.
type Handler func(ctx context.Context)

// Options describe one connection. Only KeepAlive and Limits are optional.
type Options struct {
	// Read returns the client's next message. An error ends the input.
	Read func(context.Context) (jsonrpc.Message, error)
	// Write sends one message. An error aborts the connection.
	Write func(jsonrpc.Message) error
	// KeepAlive is called between writes, as Outbox.Drain describes.
	KeepAlive func()
	Limits    Limits

	// Accept returns the handler of a request, or the error that refuses it. It
	// sees the requests in order, and nothing is read until it returns.
	Accept func(*jsonrpc.Request) (Handler, *jsonrpc.Error)
	// Unmatched gets each response that answers no open question.
	Unmatched func(*jsonrpc.Response)
}

// Conn is the server's side of a connection. Call Serve, and then Close. The
// other methods are safe for concurrent use.
type Conn struct {
	options Options
	ctx     context.Context
	abort   context.CancelFunc

	inputEnded chan struct{}
	outbox     *Outbox
	writer     sync.WaitGroup

	handlers       sync.WaitGroup
	handlerCtx     context.Context
	cancelHandlers context.CancelFunc
	requests       Cancels[jsonrpc.ID]
	questions      sync.Map // wire.Key of the question's id → question
}

// New returns a connection. The end of ctx aborts it: its handlers are
// cancelled, and nothing more is written.
func New(ctx context.Context, options Options) *Conn {
	c := &Conn{options: options, inputEnded: make(chan struct{}), outbox: NewOutbox(options.Limits)}
	c.ctx, c.abort = context.WithCancel(ctx)
	c.handlerCtx, c.cancelHandlers = context.WithCancel(c.ctx)
	return c
}

// Serve acts on the client's messages until the input ends. Handlers may still
// be running when it returns, and what they send is still written.
func (c *Conn) Serve() {
	c.writer.Go(func() {
		defer c.abort()
		c.outbox.Drain(c.ctx, c.options.Write, c.options.KeepAlive)
	})
	defer close(c.inputEnded)
	for {
		message, err := c.options.Read(c.ctx)
		if err != nil {
			return
		}
		c.receive(message)
	}
}

func (c *Conn) receive(message jsonrpc.Message) {
	switch message := message.(type) {
	case *jsonrpc.Response:
		c.route(message)
	case *jsonrpc.Request:
		if message.IsCall() {
			c.start(message)
		} else if message.Method == CancelledMethod {
			c.requests.Cancel(wire.CancelledID(message))
		}
	}
}

func (c *Conn) start(request *jsonrpc.Request) {
	handle, refusal := c.options.Accept(request)
	if refusal != nil {
		c.Send(&jsonrpc.Response{ID: request.ID, Error: refusal})
		return
	}
	ctx, done := c.requests.Add(c.handlerCtx, request.ID)
	c.handlers.Go(func() {
		defer done()
		handle(ctx)
	})
}

// Go runs a handler that no request has asked for. Call it before Serve.
func (c *Conn) Go(handle Handler) {
	c.handlers.Go(func() { handle(c.handlerCtx) })
}

// Send queues a message that must arrive. It waits while the outbox is full,
// unless the connection is aborted.
func (c *Conn) Send(message jsonrpc.Message) { c.outbox.Send(c.ctx, message) }

// Notify queues a notification, or drops it if the outbox is full. It never blocks.
func (c *Conn) Notify(notification *jsonrpc.Request) { c.outbox.Notify(notification) }

// Context ends when the connection is aborted or closed.
func (c *Conn) Context() context.Context { return c.ctx }

// InputEnded is closed when Serve returns, after which no answer can come.
func (c *Conn) InputEnded() <-chan struct{} { return c.inputEnded }

// CancelHandlers cancels every handler. What is queued is still written.
func (c *Conn) CancelHandlers() { c.cancelHandlers() }

// Wait returns once every handler has. Call it after Serve.
func (c *Conn) Wait() { c.handlers.Wait() }

// Close waits for the handlers, and then until all that is queued is written.
func (c *Conn) Close() {
	c.Wait()
	c.outbox.Close()
	c.writer.Wait()
}
