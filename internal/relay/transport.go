package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// ErrNoRelay means that nothing was sent, and that the caller may connect directly.
var ErrNoRelay = errors.New("no relay")

var errRelayEnded = errors.New("the server's relay ended")

// Transport reaches a server through its relay.
type Transport struct {
	Identity Identity
	// Spec is for a new relay. If it is nil, only a running one will do.
	Spec *Spec
	// Socket is set by Connect. Set beforehand, it replaces Identity.
	Socket string
	// Idle is how long the server may go unused. Zero is for ever.
	Idle time.Duration
	// Debug may be nil.
	Debug func(format string, args ...any)
	// Warn is told when a second instance starts.
	Warn func(message string)
}

// Connect attaches to the relay, starting it if need be.
func (t *Transport) Connect(ctx context.Context) (mcp.Connection, error) {
	dir, err := socketDir()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoRelay, err)
	}
	if t.Socket == "" {
		t.Socket = t.Identity.socket(dir)
	}
	c := &conn{transport: t, greeted: make(chan struct{}), ended: make(chan struct{})}
	// A relay that is ending takes a connection and drops it.
	for range 4 {
		if c.raw, err = dial(t.Socket); isVacant(err) && t.Spec != nil {
			c.raw, err = t.start(ctx, dir)
		}
		if err != nil {
			break
		}
		c.Stream = wire.NewStream(c.raw, c.raw, io.Discard)
		if err = c.attach(ctx); err == nil {
			return c, nil
		}
		_ = c.raw.Close()
	}
	return nil, fmt.Errorf("%w: %w", ErrNoRelay, err)
}

// conn is a caller's connection to a relay.
type conn struct {
	*wire.Stream
	transport *Transport
	raw       *net.UnixConn
	first     jsonrpc.Message // read while attaching
	greeted   chan struct{}
	handshake protocol.Handshake
	fresh     bool
	refusal   error

	used    atomic.Bool
	failed  atomic.Bool // the server has ended, and the relay may no longer be reading
	lastLog atomic.Pointer[string]
	ended   chan struct{}
}

// attach returns once the relay has said anything, after which it will not
// end without telling us why.
func (c *conn) attach(ctx context.Context) (err error) {
	defer context.AfterFunc(ctx, func() { _ = c.raw.SetDeadline(time.Now()) })()
	hello := fmt.Appendf(nil, `{"idle":%d,"debug":%t}`, c.transport.Idle, c.transport.Debug != nil)
	if err = c.Stream.Write(ctx, notification(attachMethod, hello)); err == nil {
		c.first, err = c.Stream.Read(ctx)
	}
	return err
}

// Greeting waits until the relay's own handshake is done. A fresh server has
// served nobody yet.
func (c *conn) Greeting(ctx context.Context) (handshake protocol.Handshake, fresh bool, err error) {
	select {
	case <-c.greeted:
		return c.handshake, c.fresh, c.refusal
	case <-c.ended:
		select {
		case <-c.greeted:
			return c.handshake, c.fresh, c.refusal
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
		request, isRequest := message.(*jsonrpc.Request)
		if !isRequest || !strings.HasPrefix(request.Method, ownPrefix) {
			return message, nil
		}
		if response := c.handle(request); response != nil {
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

func (c *conn) handle(request *jsonrpc.Request) *jsonrpc.Response {
	switch params := rawjson.Parse(request.Params); request.Method {
	case readyMethod:
		c.handshake, c.fresh = protocol.ReadHandshake(params.Get("handshake")), params.Get("fresh").Bool()
		close(c.greeted)
	case debugMethod:
		c.transport.Debug("%s", params.Get("line").Str)
	case failedMethod:
		var failed failure
		_ = json.Unmarshal(request.Params, &failed)
		c.lastLog.Store(&failed.Log)
		c.failed.Store(failed.Ended)
		if id, _ := jsonrpc.MakeID(failed.ID); id.IsValid() {
			return &jsonrpc.Response{ID: id, Error: failed.err()}
		}
		c.refusal = failed.err()
		close(c.greeted)
	}
	return nil
}

func (f failure) err() error {
	switch {
	case f.Fault != nil && f.Unsent:
		return wire.Unsent{Err: f.Fault, IsFinal: true}
	case f.Fault != nil:
		return f.Fault
	case f.Unsent:
		return wire.Unsent{Err: errors.New(f.Reason)}
	}
	return errors.New(f.Reason)
}

// Write sends a message. One that is cut short is never passed on.
func (c *conn) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && isUse(request) {
		c.used.Store(true)
	}
	if c.failed.Load() || c.Stream.Write(ctx, message) != nil {
		return wire.Unsent{Err: errRelayEnded}
	}
	return nil
}

// isUse reports whether a request is a reason to keep the server.
func isUse(request *jsonrpc.Request) bool {
	return request.IsCall() && !strings.HasSuffix(request.Method, "/list") && request.Method != "ping" && request.Method != "server/discover"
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
		case <-time.After(controlTime):
		}
	}
	return c.raw.Close()
}
