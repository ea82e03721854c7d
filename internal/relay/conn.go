package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

var errRelayEnded = errors.New("the server's relay ended")

// conn is a caller's connection to a relay.
type conn struct {
	*wire.Stream
	transport *Transport
	raw       halfCloser
	first     jsonrpc.Message // read while attaching

	ready     chan struct{} // closed once the three fields below are set
	handshake protocol.Handshake
	fresh     bool
	openErr   error

	used    atomic.Bool // a request has given the relay a reason to stay
	failed  atomic.Bool // the server has ended, and the relay may no longer be reading
	lastLog atomic.Pointer[string]
	dropped atomic.Int64  // notifications that the relay had no room for
	ended   chan struct{} // closed once reading has failed
}

// attach returns once the relay has said anything, after which it will not
// end without telling us why.
func (c *conn) attach(ctx context.Context) (err error) {
	defer context.AfterFunc(ctx, func() { _ = c.raw.SetDeadline(time.Now()) })()
	params := fmt.Appendf(nil, `{"idle":%d,"debug":%t,"trace":%t}`,
		c.transport.Idle, c.transport.Debug != nil, c.transport.Trace != nil)
	if err = c.Stream.Write(ctx, notification(attachMethod, params)); err == nil {
		c.first, err = c.Stream.Read(ctx)
	}
	return err
}

// AwaitReady waits until the relay's own handshake is done. A fresh server has
// served nobody yet.
func (c *conn) AwaitReady(ctx context.Context) (handshake protocol.Handshake, fresh bool, err error) {
	select {
	case <-c.ready:
		return c.handshake, c.fresh, c.openErr
	case <-c.ended:
		select {
		case <-c.ready:
			return c.handshake, c.fresh, c.openErr
		default:
			return handshake, false, ErrNoRelay
		}
	case <-ctx.Done():
		return handshake, false, context.Cause(ctx)
	}
}

// Read returns the server's next message, and acts on the relay's own.
func (c *conn) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := c.next(ctx)
		if err != nil {
			close(c.ended)
			return nil, errRelayEnded
		}
		if !isOwn(message) {
			return message, nil
		}
		if response := c.handle(message.(*jsonrpc.Request)); response != nil {
			return response, nil
		}
	}
}

func (c *conn) next(ctx context.Context) (jsonrpc.Message, error) {
	if first := c.first; first != nil {
		c.first = nil
		return first, nil
	}
	return c.Stream.Read(ctx)
}

// handle acts on one of the relay's own notifications. A failed request comes back as its response.
func (c *conn) handle(request *jsonrpc.Request) *jsonrpc.Response {
	params := rawjson.Parse(request.Params)
	switch request.Method {
	case readyMethod:
		c.handshake = protocol.ReadHandshake(params.Get("handshake"))
		c.fresh = params.Get("fresh").Bool()
		close(c.ready)
	case debugMethod:
		c.transport.Debug("%s", params.Get("line").Str)
	case traceMethod:
		c.transport.Trace(params.Get("line").Str)
	case droppedMethod:
		c.dropped.Add(params.Get("count").Int())
	case failedMethod:
		var failed failure
		_ = json.Unmarshal(request.Params, &failed)
		c.lastLog.Store(&failed.Log)
		c.failed.Store(failed.Ended)
		if id, _ := jsonrpc.MakeID(failed.ID); id.IsValid() {
			return &jsonrpc.Response{ID: id, Error: failed.err()}
		}
		c.openErr = failed.err()
		close(c.ready)
	}
	return nil
}

// Write sends a message. One that is cut short is never passed on.
func (c *conn) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && keepsServerWarm(request) {
		c.used.Store(true)
	}
	if c.failed.Load() || c.Stream.Write(ctx, message) != nil {
		return wire.Unsent{Err: errRelayEnded}
	}
	return nil
}

// Log returns the end of the server's stderr.
func (c *conn) Log() string {
	if log := c.lastLog.Load(); log != nil {
		return *log
	}
	return Status{socket: c.transport.Socket}.Log()
}

// Close leaves the relay. If we only listed, it may now end, and we wait for
// that, so that nothing is left running when the command returns.
func (c *conn) Close() error {
	if !c.used.Load() && c.raw.CloseWrite() == nil {
		select {
		case <-c.ended:
		case <-time.After(controlTimeout):
		}
	}
	c.warnOfDropped()
	return c.raw.Close()
}

func (c *conn) warnOfDropped() {
	switch count := c.dropped.Swap(0); count {
	case 0:
	case 1:
		c.transport.Warn("lost 1 notification: this command did not read in time")
	default:
		c.transport.Warn(fmt.Sprintf("lost %d notifications: this command did not read in time", count))
	}
}
