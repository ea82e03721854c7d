package hub

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// recentTime is how long a pooled server's list, or its failure to start, counts as just received.
// The callers that queued behind the first share it.
const recentTime = time.Second

// Pool shares servers among the calls of a process that runs for long. A server starts on first use, and
// ends after its idle time.
type Pool struct {
	hub atomic.Pointer[Hub]
	// ctx ends the listings that nobody waits for any more.
	ctx     context.Context
	cancel  context.CancelFunc
	workers *Workers
	closing sync.WaitGroup

	mu      sync.Mutex
	servers map[instanceKey]*pooledServer
	// records outlast the servers, so that a new one knows what its predecessor held.
	records  map[instanceKey]*recordStore
	restarts map[string]int

	surveysMu sync.Mutex
	// lastReports holds the latest listing of each server and kind.
	lastReports map[listKey]*Report[Listing]
}

// instanceKey has no client for an instance that clients share.
type instanceKey struct{ server, client string }

type pooledServer struct {
	*Server
	key instanceKey
	// entryErr is why the config, as it now is, does not let the server be used.
	entryErr  error
	users     int
	idleTimer *time.Timer
}

// NewPool returns a pool, which the caller closes.
func NewPool(h *Hub) *Pool {
	p := &Pool{
		workers: NewWorkers(h.options.Concurrency),
		servers: map[instanceKey]*pooledServer{}, records: map[instanceKey]*recordStore{},
		restarts: map[string]int{}, lastReports: map[listKey]*Report[Listing]{},
	}
	p.hub.Store(h)
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// Hub returns the servers in view, as the config now has them.
func (p *Pool) Hub() *Hub { return p.hub.Load() }

// Acquire returns a server that may be called, until release. A client with a name has its own instance of a
// stateful one.
func (p *Pool) Acquire(name, client string) (_ *Server, release func(), _ error) {
	return p.acquire(instanceKey{name, client}, true)
}

// acquire starts nothing that lasts unless expectsCalls is set.
func (p *Pool) acquire(key instanceKey, expectsCalls bool) (_ *Server, release func(), _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pooled := p.find(key)
	if pooled != nil && pooled.isSpent() { // A new one gets its subscriptions and its log level anew.
		p.retire(pooled)
		pooled = nil
	}
	if pooled == nil {
		forClient := *p.Hub()
		forClient.options.Client = key.client
		server, err := forClient.Server(key.server)
		if err != nil {
			return nil, nil, err
		}
		server.conn.expectsCalls.Store(expectsCalls)
		server.conn.isPooled = true
		if !expectsCalls || !server.Entry.KeepAlive {
			return server, func() { p.closeLater(server) }, nil
		}
		pooled = p.add(key, server)
	}
	if pooled.entryErr != nil {
		return nil, nil, pooled.entryErr
	}
	pooled.users++
	pooled.Lists.expire()
	return pooled.Server, func() { p.release(pooled) }, nil
}

// find returns the instance that all clients share, or else the client's own, or nil. The caller holds mu.
func (p *Pool) find(key instanceKey) *pooledServer {
	if shared := p.servers[instanceKey{server: key.server}]; shared != nil && !shared.Entry.Stateful {
		return shared
	}
	return p.servers[key]
}

// add puts a server in the pool. The caller holds mu.
func (p *Pool) add(key instanceKey, server *Server) *pooledServer {
	if !server.Entry.Stateful {
		key.client = ""
	}
	p.records[key] = cmp.Or(p.records[key], server.conn.state.inMemory)
	server.conn.state.inMemory = p.records[key]
	p.servers[key] = &pooledServer{Server: server, key: key}
	return p.servers[key]
}

// Restarts counts the instances of a server that died, or were ended since their entry had changed.
func (p *Pool) Restarts(name string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.restarts[name]
}

// isSpent reports whether the server has ended, or has refused a call for the loss of its state.
func (s *pooledServer) isSpent() bool {
	open := s.conn.current.Load()
	return open != nil && open.IsBroken() || s.conn.state.refusal.Load() != nil
}

func (p *Pool) release(pooled *pooledServer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pooled.users--
	if pooled.users > 0 {
		return
	}
	idle := pooled.Entry.IdleTimeout
	switch {
	case p.servers[pooled.key] != pooled: // It was retired while in use.
		p.closeLater(pooled.Server)
	case idle == 0: // It never idles out.
	case pooled.idleTimer != nil:
		pooled.idleTimer.Reset(idle)
	default:
		pooled.idleTimer = time.AfterFunc(idle, func() { p.retireIfUnused(pooled) })
	}
}

func (p *Pool) retireIfUnused(pooled *pooledServer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if pooled.users == 0 && p.servers[pooled.key] == pooled {
		p.retireFor(pooled, fmt.Sprintf("it was idle for %v", pooled.Entry.IdleTimeout))
	}
}

// retireFor is retire with the cause that the server's next caller is told.
func (p *Pool) retireFor(pooled *pooledServer, cause string) {
	pooled.conn.state.inMemory.noteEnd("", cause)
	p.retire(pooled)
}

// retire takes a server out of the pool. It ends with its last user. The caller holds mu.
func (p *Pool) retire(pooled *pooledServer) {
	if p.servers[pooled.key] != pooled {
		return
	}
	delete(p.servers, pooled.key)
	if open := pooled.conn.current.Load(); open != nil && open.IsBroken() {
		p.restarts[pooled.key.server]++
	}
	if pooled.users == 0 {
		p.closeLater(pooled.Server)
	}
}

func (p *Pool) closeLater(server *Server) { p.closing.Go(func() { server.Close(p.ctx) }) }

// Close ends every server, once the calls on them have returned. Listings under way get a second to finish.
func (p *Pool) Close() {
	defer p.cancel()
	defer time.AfterFunc(time.Second, p.cancel).Stop()
	p.mu.Lock()
	for _, pooled := range p.servers {
		p.retire(pooled)
	}
	p.mu.Unlock()
	p.workers.Wait()
	p.closing.Wait()
}
