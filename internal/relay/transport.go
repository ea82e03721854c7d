package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/wire"
)

// maxAttachAttempts allows for relays that are ending, which take a connection and drop it.
const maxAttachAttempts = 4

// ErrNoRelay means that nothing was sent, and that the caller may connect directly.
var ErrNoRelay = errors.New("no relay")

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
	// Trace gets the lines of a wire.Trace, unless it is nil.
	Trace func(line string)
	// Warn is told when a second instance starts, and of lost notifications.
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
	c := &conn{transport: t, ready: make(chan struct{}), ended: make(chan struct{})}
	for range maxAttachAttempts {
		c.raw, err = dial(t.Socket)
		if hasNoListener(err) && t.Spec != nil {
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
		if ctx.Err() != nil { // The relay is there, with its server's state, but hangs.
			return nil, context.Cause(ctx)
		}
	}
	return nil, fmt.Errorf("%w: %w", ErrNoRelay, err)
}
