package hub

import (
	"context"
	"slices"
	"sync"

	"mcp-cli/internal/relay"
	"mcp-cli/internal/store"
)

// Instances selects warm servers: those behind relays, and those with a saved HTTP session.
type Instances struct {
	// Hub narrows the selection to its servers. Nil selects those of every config.
	Hub *Hub
	// Name narrows the selection to the servers of that name, unless it is empty.
	Name string
	// Session narrows it to the sessions of that name, unless it is empty. Inside a git work tree it selects only
	// those of that work tree, since other callers may use the name elsewhere.
	Session string
}

func (i Instances) selects(server, configPath string, scope relay.Scope) bool {
	switch {
	case i.Name != "" && server != i.Name:
		return false
	case i.Hub != nil && configPath != i.Hub.configPathOf(server):
		return false
	case i.Session == "":
		return true
	}
	here := workTree()
	return scope.Session == i.Session && (here == "" || scope.WorkTree == here)
}

// Running returns the selected relays, the last used first.
func (i Instances) Running(ctx context.Context) []relay.Status {
	return slices.DeleteFunc(relay.Running(ctx), func(status relay.Status) bool {
		return !i.selects(status.Server, status.Config, status.Scope)
	})
}

// StatefulHTTP returns the selected HTTP sessions that are named or stateful. They have no process.
func (i Instances) StatefulHTTP() (sessions []relay.Status) {
	for _, last := range storedRecords {
		if last.IsStateful && store.IsFile(last.SavedPath) && i.selects(last.Server, last.Config, last.Scope) {
			identity := relay.Identity{Server: last.Server, Config: last.Config, Scope: last.Scope}
			sessions = append(sessions, relay.Status{Identity: identity, Started: last.Started})
		}
	}
	return sessions
}

// Stop ends the selected relays and saved sessions, and returns the name of each. That is no loss to the callers
// with the selection's Session, which may be none, as they have asked for it.
func (i Instances) Stop(ctx context.Context) (stopped []string) {
	return i.end(ctx, "mcp-cli stop ended it", func(last *record) bool { return last.Session == i.Session })
}

// End is Stop as a side effect, which is a loss to every stateful caller. It is told the reason at its next call.
func (i Instances) End(ctx context.Context, reason string) {
	i.end(ctx, reason, func(last *record) bool { return !last.IsStateful })
}

func (i Instances) end(ctx context.Context, reason string, isWanted func(*record) bool) (stopped []string) {
	for stored, last := range storedRecords {
		if !i.selects(last.Server, last.Config, last.Scope) {
			continue
		}
		// An HTTP session ends first, so that a caller who is told of its loss cannot find it again.
		if last.IsStateful && i.endRecorded(ctx, last) {
			stopped = append(stopped, last.Server)
		}
		if isWanted(last) {
			stored.remove()
		} else {
			stored.noteEnd(last.Instance, reason)
		}
	}

	var stopping sync.WaitGroup
	defer stopping.Wait()
	for _, instance := range i.Running(ctx) {
		stopping.Go(func() { instance.Stop(reason) })
		stopped = append(stopped, instance.Server)
	}
	if i.Session != "" {
		return stopped
	}
	return append(stopped, i.endUnrecorded(ctx)...)
}

// endRecorded ends a record's HTTP session, and reports whether it had one. Without its entry, a server cannot be
// told, and will forget the session by itself.
func (i Instances) endRecorded(ctx context.Context, last *record) bool {
	if i.Hub != nil {
		if server, err := i.Hub.Server(last.Server); err == nil && server.conn.definition == last.Definition {
			return server.conn.endSaved(ctx, last.SavedPath)
		}
	}
	return removeSaved(last.SavedPath)
}

// endUnrecorded ends the other HTTP sessions, and returns the names of the servers that were told.
func (i Instances) endUnrecorded(ctx context.Context) (stopped []string) {
	if i.Hub == nil {
		forgetSaved(i.Name)
		return nil
	}
	for _, name := range i.Hub.Names() {
		if i.Name != "" && name != i.Name {
			continue
		}
		server, err := i.Hub.Server(name)
		if err != nil {
			continue
		}
		server.Entry.Stateful = false // The session may be from before it was, or the caller may have a name.
		if server.conn.endSaved(ctx, server.conn.savedPath()) {
			stopped = append(stopped, name)
		}
		if server.Entry.URL == "" {
			continue
		}
		options := i.Hub.options
		options.Agent = true
		agents := i.Hub.With(options).newServer(server.Entry)
		agents.Entry.Stateful = false
		if agents.conn.endSaved(ctx, agents.conn.savedPath()) {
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
		return relay.LastLog(i.Hub.configPathOf(i.Name), i.Name)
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
