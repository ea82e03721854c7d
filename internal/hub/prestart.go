package hub

import (
	"context"
	"time"

	"mcp-cli/internal/relay"
)

// maxPrestartWait bounds how long a command that has answered waits for a lock, or for another relay's status.
const maxPrestartWait = 100 * time.Millisecond

// PrestartOnClose has Close start a stdio server in the background, so that it is ready for a later command's call.
func (s *Server) PrestartOnClose() { s.prestarts = true }

// prestart sends no call, so a loss of state is still there for the next call to report.
func (c *connection) prestart(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entry.Command == "" || c.entry.Commands != nil || !c.staysWarm() {
		return
	}
	if c.entry.Stateful {
		// Its instance is either running, or lost, and then the next call is refused without a server.
		if last := c.records()().load(); last != nil && !last.IsReported {
			return
		}
	}
	identity, err := c.identity()
	if err != nil {
		return
	}
	transport := &relay.Transport{Identity: identity, Idle: c.entry.IdleTimeout}
	transport.Spec = c.relaySpec(identity, c.sessionOptions())
	ctx, cancel := context.WithTimeout(ctx, maxPrestartWait)
	defer cancel()
	if err := transport.Prestart(ctx); err != nil {
		c.debugf("not started ahead of a call: %v", err)
	}
}
