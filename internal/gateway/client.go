package gateway

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/schema"
)

// defaultLogLevel holds for a legacy client that has set none.
const defaultLogLevel = "info"

// client is the state of a connection that lasts: stdio, or the old SSE
// transport. A request to the stateless /mcp has none.
type client struct {
	gateway *Gateway
	origin  origin
	rpc     *rpcserve.Conn
	abort   context.CancelFunc

	capabilities   atomic.Pointer[json.RawMessage] // nil before initialize
	level          atomic.Pointer[string]
	lastQuestionID atomic.Int64
	subscriptions  sync.Map // URI → context.CancelFunc
}

// transport is how the messages of a client travel.
type transport struct {
	incoming <-chan jsonrpc.Message
	write    func(jsonrpc.Message) error
	// keepAlive may be nil.
	keepAlive func()
}

// newClient returns a client, which the end of ctx drops. Call its serve.
func (g *Gateway) newClient(ctx context.Context, from origin, t transport) *client {
	c := &client{gateway: g, origin: from}
	ctx, c.abort = context.WithCancel(ctx)
	c.rpc = rpcserve.New(ctx, rpcserve.Options{
		Read:      func(ctx context.Context) (jsonrpc.Message, error) { return g.receive(ctx, t.incoming) },
		Write:     t.write,
		KeepAlive: t.keepAlive,
		Limits:    notificationLimits(),
		Budget:    from.budget,
		Dropped:   func(message jsonrpc.Message) { g.losses.add(from.peer, message) },
		Failure:   g.failure,
		Accept:    c.accept,
		Unmatched: c.reportBadLine,
	})
	return c
}

// failure is rpcserve.Options.Failure.
func (g *Gateway) failure(id jsonrpc.ID, reason *jsonrpc.Error) jsonrpc.Message {
	if reason == rpcserve.ErrBusy {
		g.refusals.add(reasonBusy)
	}
	return &jsonrpc.Response{ID: id, Error: reason}
}

// serve answers what comes in until the gateway drains, and then lets the open calls finish.
func (c *client) serve() {
	defer c.abort()
	stopObserving := c.gateway.observeLists(c.listChanged)
	defer stopObserving()
	stopWaiting := context.AfterFunc(c.gateway.draining, func() { time.AfterFunc(drainTimeout, c.abort) })
	defer stopWaiting()
	c.rpc.Serve()
	c.rpc.Close()
}

// receive returns the next message, or an error once the gateway drains.
func (g *Gateway) receive(ctx context.Context, incoming <-chan jsonrpc.Message) (jsonrpc.Message, error) {
	select {
	case message := <-incoming:
		return message, nil
	case <-g.draining.Done():
		return nil, g.draining.Err()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *client) accept(request *jsonrpc.Request) rpcserve.Handler {
	req := newClientRequest(request, c.origin)
	req.client = c
	req.notify = c.rpc.Notify
	if request.Method == "initialize" { // This cannot wait for the handler, since the next request may need it.
		c.capabilities.Store(new(orEmpty(req.params.Get("capabilities"))))
	}
	return func(ctx context.Context) {
		response := c.gateway.answer(ctx, req)
		if ctx.Err() == nil {
			c.rpc.Send(response)
		}
	}
}

// reportBadLine sends back a response without an id, which is what stdio makes
// of a line that is no message.
func (c *client) reportBadLine(response *jsonrpc.Response) {
	if !response.ID.IsValid() {
		c.rpc.Send(response)
	}
}

// listChanged tells a client that has sent initialize. A modern one asks with subscriptions/listen.
func (c *client) listChanged(kind schema.Kind) {
	if c.capabilities.Load() != nil {
		c.rpc.Notify(&jsonrpc.Request{Method: protocol.ListChanged(kind.String())})
	}
}

// logLevel accepts a nil client.
func (c *client) logLevel() string {
	if c == nil || c.level.Load() == nil {
		return defaultLogLevel
	}
	return *c.level.Load()
}

// setLogLevel only checks the level for a nil client.
func (c *client) setLogLevel(level string) error {
	if protocol.Severity(level) < 0 {
		return errInvalidParams("level must be one of " + strings.Join(protocol.LogLevels, ", "))
	}
	if c != nil {
		c.level.Store(&level)
	}
	return nil
}

// subscription returns a context that unsubscribing ends. It replaces an
// earlier subscription to the same URI.
func (c *client) subscription(uri string) context.Context {
	ctx, cancel := context.WithCancel(c.rpc.Context())
	if earlier, found := c.subscriptions.Swap(uri, cancel); found {
		earlier.(context.CancelFunc)()
	}
	return ctx
}

// unsubscribe accepts a nil client.
func (c *client) unsubscribe(uri string) {
	if c == nil {
		return
	}
	if cancel, found := c.subscriptions.LoadAndDelete(uri); found {
		cancel.(context.CancelFunc)()
	}
}
