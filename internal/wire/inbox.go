package wire

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// inbox is the reading side of a connection whose messages come from many goroutines.
type inbox struct {
	incoming chan jsonrpc.Message
	// alive ends when shutDown closes the connection.
	alive    context.Context
	shutDown context.CancelFunc
}

func newInbox() inbox {
	alive, shutDown := context.WithCancel(context.Background())
	return inbox{incoming: make(chan jsonrpc.Message), alive: alive, shutDown: shutDown}
}

// untilClosed returns a context that ends with ctx, or when the connection is closed.
func (in *inbox) untilClosed(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopWatching := context.AfterFunc(in.alive, cancel)
	return ctx, func() {
		stopWatching()
		cancel()
	}
}

// deliver hands a message to Read, unless ctx ends first.
func (in *inbox) deliver(ctx context.Context, message jsonrpc.Message) bool {
	select {
	case in.incoming <- message:
		return true
	case <-ctx.Done():
		return false
	}
}

// Read returns the next message of any request in flight.
func (in *inbox) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-in.incoming:
		return message, nil
	case <-in.alive.Done():
		return nil, io.EOF
	}
}
