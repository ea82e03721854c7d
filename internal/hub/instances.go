package hub

import (
	"context"
	"slices"
	"sync"

	"mcp-cli/internal/relay"
)

// Instances selects warm servers: those behind relays, and those with a saved HTTP session.
type Instances struct {
	// Hub narrows the selection to its servers. Nil selects those of every config.
	Hub *Hub
	// Name narrows the selection to the servers of that name, unless it is empty.
	Name string
}

// Running returns the selected relays, the last used first.
func (i Instances) Running(ctx context.Context) []relay.Status {
	return slices.DeleteFunc(relay.Running(ctx), func(status relay.Status) bool { return !i.selects(status) })
}

func (i Instances) selects(status relay.Status) bool {
	if i.Name != "" && status.Server != i.Name {
		return false
	}
	return i.Hub == nil || status.Config == i.Hub.ConfigPath()
}

// Stop ends the selected relays and saved sessions, and returns the name of each.
func (i Instances) Stop(ctx context.Context) (stopped []string) {
	var stopping sync.WaitGroup
	defer stopping.Wait()
	for _, instance := range i.Running(ctx) {
		stopping.Go(instance.Stop)
		stopped = append(stopped, instance.Server)
	}
	if i.Hub == nil { // Without its entry a server cannot be told. It will forget the session by itself.
		forgetSaved(i.Name)
		return stopped
	}
	for _, name := range i.Hub.Names() {
		if i.Name != "" && name != i.Name {
			continue
		}
		if server, err := i.Hub.Server(name); err == nil && server.conn.endSaved(ctx) {
			stopped = append(stopped, name)
		}
	}
	return stopped
}

// Log returns the stderr of the named server: of the instance that this caller would use, or else of the last
// used, or else of the last that ended.
func (i Instances) Log(ctx context.Context) (log string, found bool) {
	running := i.Running(ctx)
	switch {
	case len(running) == 0 && i.Hub == nil:
		return "", false
	case len(running) == 0:
		return relay.LastLog(i.Hub.ConfigPath(), i.Name)
	case i.Hub == nil:
		return running[0].Log(), true
	}
	chosen := 0
	if server, err := i.Hub.Server(i.Name); err == nil {
		own, _ := server.conn.identity()
		chosen = max(0, slices.IndexFunc(running, own.IsOf))
	}
	return running[chosen].Log(), true
}
