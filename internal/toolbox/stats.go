package toolbox

import (
	"maps"
	"sync"
	"time"
)

// DurationBounds are the upper bounds of Stats.Within, in seconds.
var DurationBounds = [...]float64{0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600}

// Stats are the counts of one server's calls, over all callers.
type Stats struct {
	// Outcomes counts the calls that have ended, by "ok" or an error's code.
	Outcomes map[string]int
	// Timed counts those that were not refused, and Seconds is their time in all.
	Timed   int
	Seconds float64
	// Within counts those that took no longer than each of DurationBounds.
	Within [len(DurationBounds)]int
	Open   int
	// Restarts counts the instances that died, or were ended since their entry had changed.
	Restarts int
}

// callCounter counts and bounds the calls to each server. It is given only the names of servers that exist.
type callCounter struct {
	mu      sync.Mutex
	servers map[string]*serverCounts
}

type serverCounts struct {
	Stats
	openByClient map[string]int
}

// of returns a server's counts. The caller holds mu.
func (c *callCounter) of(server string) *serverCounts {
	if c.servers[server] == nil {
		c.servers[server] = &serverCounts{Stats{Outcomes: map[string]int{}}, map[string]int{}}
	}
	return c.servers[server]
}

// open counts a call until release, unless the server has no room for it. A client among several may hold no
// more of that room than it leaves free.
func (c *callCounter) open(server, client string, isAmongSeveral bool) (release func(), err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := c.of(server)
	free := MaxCalls - counts.Open
	if free == 0 {
		return nil, errTooManyCalls("%s is at the limit of %d open calls", server, MaxCalls)
	}
	if held := counts.openByClient[client]; isAmongSeveral && held >= free {
		return nil, errTooManyCalls("this client has its share of the open calls to %s, which is %d", server, held)
	}
	counts.Open++
	counts.openByClient[client]++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		counts.Open--
		counts.openByClient[client]--
	}, nil
}

func (c *callCounter) end(server, outcome string, wasRefused bool, took time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := c.of(server)
	counts.Outcomes[outcome]++
	if wasRefused {
		return
	}
	counts.Timed++
	counts.Seconds += took.Seconds()
	for i, bound := range DurationBounds {
		if took.Seconds() <= bound {
			counts.Within[i]++
		}
	}
}

func (c *callCounter) stats(server string) Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.of(server).Stats
	stats.Outcomes = maps.Clone(stats.Outcomes)
	return stats
}

// Stats returns the counts of a server in view.
func (s *Shared) Stats(server string) Stats {
	stats := s.calls.stats(server)
	stats.Restarts = s.pool.Restarts(server)
	return stats
}
