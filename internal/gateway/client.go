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

// usualLogLevel holds for a legacy client that has set none.
const usualLogLevel = "info"

// client is a connection that lasts: stdio, or the old SSE transport.
type client struct {
	gateway *Gateway
	peer    string
	rpc     *rpcserve.Conn

	capabilities  atomic.Pointer[json.RawMessage]
	level         atomic.Pointer[string]
	lastID        atomic.Int64
	subscriptions sync.Map // URI → context.CancelFunc
}

// transport is how the messages of a client travel.
type transport struct {
	incoming <-chan jsonrpc.Message
	write    func(jsonrpc.Message) error
	// keepAlive may be nil.
	keepAlive func()
}

// serveClient answers what comes in until the gateway drains, and then lets
// the open calls finish.
func (g *Gateway) serveClient(ctx context.Context, peer string, t transport) {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	c := &client{gateway: g, peer: peer}
	c.rpc = rpcserve.New(ctx, rpcserve.Options{
		Read:      func(ctx context.Context) (jsonrpc.Message, error) { return g.receive(ctx, t.incoming) },
		Write:     t.write,
		KeepAlive: t.keepAlive,
		Limits:    rpcserve.Limits{Messages: backlog},
		Accept:    c.accept,
		Unmatched: c.reportBadLine,
	})
	defer g.follow(c.listChanged)()
	c.rpc.Serve()
	deadline := time.AfterFunc(drainTime, abort)
	defer deadline.Stop()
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

func (c *client) accept(request *jsonrpc.Request) (rpcserve.Handler, *jsonrpc.Error) {
	leave, admitted := admit(c.gateway.tokensFor(request))
	if !admitted {
		return nil, errBusy()
	}
	x := newExchange(request, c.peer)
	x.client = c
	x.notify = c.rpc.Notify
	if request.Method == "initialize" { // This cannot wait for the handler, since the next request may need it.
		c.capabilities.Store(new(orEmpty(x.params.Get("capabilities"))))
	}
	return func(ctx context.Context) {
		defer leave()
		response := c.gateway.answer(ctx, x)
		if ctx.Err() == nil {
			c.rpc.Send(response)
		}
	}, nil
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

// The methods below take a nil client for one on the stateless endpoint.

func (c *client) logLevel() string {
	if c == nil || c.level.Load() == nil {
		return usualLogLevel
	}
	return *c.level.Load()
}

func (c *client) setLogLevel(level string) error {
	if protocol.Severity(level) < 0 {
		return invalid("level must be one of " + strings.Join(protocol.LogLevels, ", "))
	} else if c != nil {
		c.level.Store(&level)
	}
	return nil
}

// subscription returns a context that unsubscribing ends.
func (c *client) subscription(uri string) context.Context {
	ctx, cancel := context.WithCancel(c.rpc.Context())
	if earlier, found := c.subscriptions.Swap(uri, cancel); found {
		earlier.(context.CancelFunc)()
	}
	return ctx
}

func (c *client) unsubscribe(uri string) {
	if c == nil {
		return
	}
	if cancel, found := c.subscriptions.LoadAndDelete(uri); found {
		cancel.(context.CancelFunc)()
	}
}
