package relay

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// firstCallerTimeout is how long a new relay waits for whoever started it.
const firstCallerTimeout = 15 * time.Second

// jobPollInterval is how often a quiet relay has its host poll unfinished jobs,
// since a server may keep a result for less than the idle time.
const jobPollInterval = 20 * time.Second

// socketCheckInterval is how often a relay makes sure that its socket is still there.
const socketCheckInterval = 5 * time.Second

// trimDelay is how long a relay is idle before it counts the others. It keeps that work out of a run of calls.
const trimDelay = 200 * time.Millisecond

// addCaller stops the idle timer. It reports false once the relay is ending.
func (r *relay) addCaller(c *caller, idle time.Duration) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return false
	}
	r.callers[c] = true
	r.idle = idle
	r.idleTimer.Stop()
	return true
}

// removeCaller starts the idle time once the last caller has gone. A server that was
// only listed ends at once, unless it was prestarted and still waits for a call.
func (r *relay) removeCaller(c *caller) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.callers, c)
	r.jobPoll.Reset(jobPollInterval)
	if len(r.callers) > 0 {
		return
	}
	if !r.wasUsed {
		if left := r.WaitsForCall - time.Since(r.status.Started); left > 0 {
			r.idleTimer.Reset(left)
		} else {
			r.endBecause("it was only listed")
		}
		return
	}
	r.trimTimer.Reset(trimDelay)
	if r.idle > 0 {
		r.idleTimer.Reset(r.idle)
	}
}

// endIfIdle runs when the idle time is up.
func (r *relay) endIfIdle() {
	r.mu.Lock()
	idle := r.idle
	r.mu.Unlock()
	if r.endIfUnused(fmt.Sprintf("it was idle for %v", idle)) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.callers) == 0 && r.idle > 0 { // It has a job.
		r.idleTimer.Reset(r.idle)
	}
}

// endIfUnused ends a relay that has no caller and no unfinished job, and reports whether it did.
func (r *relay) endIfUnused(reason string) bool {
	hasWork := r.hasWork()
	r.mu.Lock()
	defer r.mu.Unlock()
	if hasWork || len(r.callers) > 0 {
		return false
	}
	r.endBecause(reason)
	return true
}

// awaitEnd returns once the relay begins to end. It brings that about if no caller can reach the relay any more.
func (r *relay) awaitEnd(hasSocket func() bool) {
	checks := time.NewTicker(socketCheckInterval)
	defer checks.Stop()
	for {
		select {
		case <-checks.C:
			if !hasSocket() {
				r.endIfUnused("its socket was deleted")
			}
		case <-r.ctx.Done():
			r.endBecause("its relay was ended by a signal") // Any other cause has been noted.
			return
		}
	}
}

func (r *relay) pollJobs() {
	if r.hasWork() {
		r.jobPoll.Reset(jobPollInterval)
	}
}

// hasWork asks the host, which may ask the server. Call it without the lock.
func (r *relay) hasWork() bool {
	select {
	case <-r.opened:
		ctx, cancel := context.WithTimeout(r.ctx, controlTimeout/2)
		defer cancel()
		return r.openErr == nil && r.host.HasWork(ctx, r.Spec, r.session)
	default:
		return false
	}
}

// recordRequest notes a request on its way to the server.
func (r *relay) recordRequest(request *jsonrpc.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if keepsServerWarm(request) {
		r.wasUsed = true
		r.status.Used = time.Now()
	}
	if request.Method == "tools/call" {
		r.status.Calls++
	}
}

// keepsServerWarm reports whether a request is a reason to keep the server. Lists and probes are none.
func keepsServerWarm(request *jsonrpc.Request) bool {
	if !request.IsCall() || strings.HasSuffix(request.Method, "/list") {
		return false
	}
	return request.Method != "ping" && request.Method != "server/discover"
}
