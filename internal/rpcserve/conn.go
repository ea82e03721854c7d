// Package rpcserve is the one loop that serves JSON-RPC, with its bounds. The
// relay and the gateway say how messages travel and what a request means.
package rpcserve

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/wire"
)

// CancelledMethod is the notification that cancels a request.
const CancelledMethod = "notifications/cancelled"

// A client is behind once this many answers, or bytes of them, wait for it to read.
const (
	maxBacklogMessages = 1024
	maxBacklogBytes    = 32 << 20
)

// stallTime is how long a client that is behind may take over one message before it counts as stalled.
const stallTime = 2 * time.Second

// Handler serves one request, and sends the response itself. Its context ends
// when the request is cancelled.
type Handler func(ctx context.Context)

// Options describe one connection. Only KeepAlive, Limits and Failure are optional.
type Options struct {
	// Read returns the client's next message. An error ends the input.
	Read func(context.Context) (jsonrpc.Message, error)
	// Write sends one message. An error aborts the connection.
	Write func(jsonrpc.Message) error
	// KeepAlive is called between writes, as Outbox.Drain describes.
	KeepAlive func()
	Limits    Limits
	// Budget bounds the client's open requests, and the answers that wait for it.
	Budget *Budget
	// Dropped gets each message that the client will not get. It must not block.
	Dropped func(jsonrpc.Message)
	// Failure returns the message that fails a request with ErrBusy or
	// ErrAnswerDropped. By default that is a response with the error.
	Failure func(jsonrpc.ID, *jsonrpc.Error) jsonrpc.Message

	// Accept returns the handler of a request that the budget has room for. It
	// sees the requests in order, and nothing is read until it returns.
	Accept func(*jsonrpc.Request) Handler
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
	c := &Conn{options: options, inputEnded: make(chan struct{}), outbox: NewOutbox(options.Limits, options.Dropped)}
	c.ctx, c.abort = context.WithCancel(ctx)
	c.handlerCtx, c.cancelHandlers = context.WithCancel(c.ctx)
	return c
}

// Serve acts on the client's messages until the input ends. Handlers may still
// be running when it returns, and what they send is still written.
//
// It reads nothing while the client is far behind, since each request would add an answer.
func (c *Conn) Serve() {
	c.writer.Go(func() {
		defer c.abort()
		c.outbox.Drain(c.ctx, c.options.Write, c.options.KeepAlive)
	})
	defer close(c.inputEnded)
	for {
		c.outbox.awaitBacklog(c.ctx, backlog{2 * maxBacklogMessages, 2 * maxBacklogBytes})
		message, err := c.options.Read(c.ctx)
		if err != nil {
			return
		}
		c.receive(message)
	}
}

// AwaitCatchUp waits while the client is behind, and reports false once it has stalled. A transport that can
// refuse a message should do so then, since Serve would soon stop reading.
func (c *Conn) AwaitCatchUp() bool {
	for c.outbox.hasBacklog(backlog{maxBacklogMessages, maxBacklogBytes}) {
		if c.outbox.sinceMoved() > stallTime {
			return false
		}
		time.Sleep(stallTime / 100)
	}
	return true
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
	release, ok := c.options.Budget.Admit(request, sizeOf(request))
	if !ok {
		c.fail(request.ID, ErrBusy)
		return
	}
	handle := c.options.Accept(request)
	ctx, done := c.requests.Add(c.handlerCtx, request.ID)
	c.handlers.Go(func() {
		defer release()
		defer done()
		handle(ctx)
	})
}

// Go runs a handler that no request has asked for. Call it before Serve.
func (c *Conn) Go(handle Handler) {
	c.handlers.Go(func() { handle(c.handlerCtx) })
}

// Send queues a message that must arrive. It never blocks. A large answer for
// which the budget has no room is replaced by ErrAnswerDropped.
func (c *Conn) Send(message jsonrpc.Message) {
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		c.outbox.send(message, func() {})
		return
	}
	release, ok := c.options.Budget.HoldAnswer(response)
	if !ok {
		c.options.Dropped(response)
		c.fail(response.ID, ErrAnswerDropped)
		return
	}
	c.outbox.send(response, release)
}

func (c *Conn) fail(id jsonrpc.ID, reason *jsonrpc.Error) {
	var message jsonrpc.Message = &jsonrpc.Response{ID: id, Error: reason}
	if c.options.Failure != nil {
		message = c.options.Failure(id, reason)
	}
	c.outbox.send(message, func() {})
}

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
