package hub

import (
	"context"
	"os"
	"slices"

	"mcp-cli/internal/relay"
)

// StopOwn ends the instances of the named servers that this very caller would use, and returns the name of each.
// That is no loss to it.
func (h *Hub) StopOwn(ctx context.Context, names []string) (stopped []string) {
	running := relay.Running(ctx)
	for _, name := range names {
		server, err := h.Server(name)
		if err == nil && server.conn.stopOwn(ctx, running) {
			stopped = append(stopped, name)
		}
	}
	return stopped
}

func (c *connection) stopOwn(ctx context.Context, running []relay.Status) (wasRunning bool) {
	identity, err := c.identity()
	if err != nil {
		return false
	}
	wasRunning = c.endSaved(ctx, c.savedPath())
	_ = os.Remove(recordPath(identity))
	if at := slices.IndexFunc(running, identity.IsOf); at >= 0 {
		running[at].Stop("mcp-cli stop ended it")
		return true
	}
	return wasRunning
}
