package hub

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"mcp-cli/internal/relay"
)

// Instances returns the running instances of the named server, or of all with
// "", the last used first. A nil hub sees those of every config.
func (h *Hub) Instances(ctx context.Context, name string) []relay.Status {
	if h != nil && h.IsSingle() {
		name = h.Names()[0]
	}
	return slices.DeleteFunc(relay.Running(ctx), func(status relay.Status) bool {
		return name != "" && status.Server != name || h != nil && status.Config != h.ConfigPath()
	})
}

// Stop ends the instances that Instances finds, and the kept HTTP sessions. It
// returns the name of each.
func (h *Hub) Stop(ctx context.Context, name string) (stopped []string) {
	var stopping sync.WaitGroup
	defer stopping.Wait()
	for _, instance := range h.Instances(ctx, name) {
		stopping.Go(instance.Stop)
		stopped = append(stopped, instance.Server)
	}
	if h == nil {
		// Without the config, the server cannot be told. It will forget by itself.
		prefix := ""
		if name != "" {
			prefix = keptPrefix(name)
		}
		sessions, _ := filepath.Glob(filepath.Join(keptDir(), prefix+"*"))
		for _, path := range sessions {
			_ = os.Remove(path)
		}
		return stopped
	}
	for _, known := range h.Names() {
		if server, err := h.Server(known); err == nil && (name == "" || name == known) && server.endKept(ctx) {
			stopped = append(stopped, known)
		}
	}
	return stopped
}

// Log returns the stderr of a server: of the instance that this caller would
// use, or else of the last used, or else of the last that ended.
func (h *Hub) Log(ctx context.Context, name string) (log string, found bool) {
	instances := h.Instances(ctx, name)
	if h == nil && len(instances) == 0 {
		return "", false
	} else if len(instances) == 0 {
		return relay.LastLog(h.ConfigPath(), name)
	}
	chosen := 0
	if h != nil {
		if server, err := h.Server(name); err == nil {
			own, _ := server.identity()
			chosen = max(0, slices.IndexFunc(instances, own.IsOf))
		}
	}
	return instances[chosen].Log(), true
}
