package hub

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"
)

// recentTime is how long a pooled server's list, or its failure to start, counts as just received.
// The callers that queued behind the first share it.
const recentTime = time.Second

// Pool shares servers among the calls of a process that runs for long. A server starts on first use, and
// ends after its idle time.
type Pool struct {
	hub *Hub
	// ctx ends the listings that nobody waits for any more.
	ctx     context.Context
	cancel  context.CancelFunc
	workers *Workers
	closing sync.WaitGroup

	mu      sync.Mutex
	servers map[string]*pooledServer
	// records outlast the servers, so that a new one knows what its predecessor held.
	records map[string]*recordStore

	surveysMu sync.Mutex
	// lastReports holds the latest listing of each server and kind.
	lastReports map[listKey]*Report[Listing]
}

type pooledServer struct {
	*Server
	users     int
	idleTimer *time.Timer
}

// NewPool returns a pool, which the caller closes.
func NewPool(h *Hub) *Pool {
	p := &Pool{
		hub: h, workers: NewWorkers(h.options.Concurrency),
		servers: map[string]*pooledServer{}, records: map[string]*recordStore{},
		lastReports: map[listKey]*Report[Listing]{},
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// Acquire returns a server that may be called, until release.
func (p *Pool) Acquire(name string) (_ *Server, release func(), _ error) {
	return p.acquire(name, true)
}

// acquire starts nothing that lasts unless expectsCalls is set.
func (p *Pool) acquire(name string, expectsCalls bool) (_ *Server, release func(), _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pooled := p.servers[name]
	if pooled != nil && pooled.isSpent() { // A new one gets its subscriptions and its log level anew.
		p.retire(pooled)
		pooled = nil
	}
	if pooled == nil {
		server, err := p.hub.Server(name)
		if err != nil {
			return nil, nil, err
		}
		server.conn.expectsCalls.Store(expectsCalls)
		server.conn.isPooled = true
		if !expectsCalls || !server.Entry.KeepAlive {
			return server, func() { p.closeLater(server) }, nil
		}
		p.records[name] = cmp.Or(p.records[name], server.conn.state.inMemory)
		server.conn.state.inMemory = p.records[name]
		pooled = &pooledServer{Server: server}
		p.servers[name] = pooled
	}
	pooled.users++
	pooled.Lists.expire()
	return pooled.Server, func() { p.release(pooled) }, nil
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
	case p.servers[pooled.Entry.Name] != pooled: // It was retired while in use.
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
	if pooled.users == 0 && p.servers[pooled.Entry.Name] == pooled {
		pooled.conn.state.inMemory.noteEnd("", fmt.Sprintf("it was idle for %v", pooled.Entry.IdleTimeout))
		p.retire(pooled)
	}
}

// retire takes a server out of the pool. It ends with its last user. The caller holds mu.
func (p *Pool) retire(pooled *pooledServer) {
	if p.servers[pooled.Entry.Name] != pooled {
		return
	}
	delete(p.servers, pooled.Entry.Name)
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
