package gateway

import (
	"io"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
)

// The bounds on what clients can make a gateway hold.
const (
	maxRequestBytes = 32 << 20
	// maxOpenBodyBytes is the size of all open HTTP requests together.
	maxOpenBodyBytes = 256 << 20
	maxRequests      = 1024
	// mostCalls is one server's share of maxRequests, so that a hung one leaves room.
	mostCalls  = 256
	maxStreams = 1024
	// maxListenURIs is how many resources one subscriptions/listen may watch.
	maxListenURIs = 256
	// maxBacklog is how many notifications wait for a slow client.
	maxBacklog = 1024
)

// semaphore bounds how much is open at once, by its capacity.
type semaphore chan struct{}

// tryAcquire takes a slot if one is free. It never waits.
func (s semaphore) tryAcquire() (release func(), ok bool) {
	select {
	case s <- struct{}{}:
		return func() { <-s }, true
	default:
		return nil, false
	}
}

func (g *Gateway) semaphoreFor(request *jsonrpc.Request) semaphore {
	if request.Method == "subscriptions/listen" {
		return g.streams
	}
	return g.requests
}

// borrow is Pool.Use within the server's share.
func (t *Toolbox) borrow(name string) (_ *hub.Server, release func(), _ error) {
	share, _ := t.shares.LoadOrStore(name, make(semaphore, mostCalls))
	leave, admitted := share.(semaphore).tryAcquire()
	if !admitted {
		return nil, nil, fault.New(fault.TooLarge, "%s is at the limit of %d open calls; this one did not run", name, mostCalls).Suggest("try again later")
	}
	server, giveBack, err := t.Pool.Use(name)
	if err != nil {
		leave()
		return nil, nil, err
	}
	return server, func() {
		giveBack()
		leave()
	}, nil
}

// countedBody adds a request's bytes, as they arrive, to the sum of all open
// requests. Past maxOpenBodyBytes, reading fails with errBusy.
type countedBody struct {
	io.ReadCloser
	size int64
	sum  *atomic.Int64
}

func (b *countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.size += int64(n)
	if b.sum.Add(int64(n)) > maxOpenBodyBytes {
		return n, errBusy()
	}
	return n, err
}

func (b *countedBody) release() { b.sum.Add(-b.size) }
