package gateway

import (
	"context"
	"sync"
	"time"

	"mcp-cli/internal/hub"
)

// drainTimeout is how long calls get to finish once the gateway is told to end.
const drainTimeout = 30 * time.Second

// Gateway answers MCP requests of any revision.
type Gateway struct {
	Toolbox
	audit *Audit
	// requests and streams bound what is open, over all clients.
	requests, streams semaphore
	// draining ends when the gateway stops taking work. Streams end with it.
	draining context.Context
	drain    context.CancelFunc

	listObservers sync.Map // a set of *listObserver
	suspended     sync.Map // requestState → *suspension
	// running counts the calls and watches that may outlive their request.
	running sync.WaitGroup
}

// New returns a gateway that takes no more work once ctx ends. Audit may be nil.
func New(ctx context.Context, servers *hub.Hub, own []string, audit *Audit) *Gateway {
	g := &Gateway{
		Toolbox:  Toolbox{Pool: hub.NewPool(servers), Servers: own},
		audit:    audit,
		requests: make(semaphore, maxRequests),
		streams:  make(semaphore, maxStreams),
	}
	g.draining, g.drain = context.WithCancel(ctx)
	// Its servers end with it, and share nothing with another replica.
	servers.Direct = true
	if !g.isLazy() {
		servers.OnChange = g.notifyListChanged
	}
	return g
}

// Close cancels the calls that wait for an answer, and ends the servers. Call
// it after serving.
func (g *Gateway) Close() {
	for _, stored := range g.suspended.Range {
		stored.(*suspension).call.cancel()
	}
	g.running.Wait()
	g.Pool.Close()
}
