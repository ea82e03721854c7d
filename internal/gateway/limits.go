package gateway

import (
	"io"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// The bounds on what clients can make a gateway hold.
const (
	maxRequestBytes = 32 << 20
	// maxOpenBodyBytes is the size of all open HTTP requests together.
	maxOpenBodyBytes = 256 << 20
	maxRequests      = 1024
	maxStreams       = 1024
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
