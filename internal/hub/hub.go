// Package hub reaches the configured servers. For each it holds the lists and the connection, and it is the only
// package that tells one kind of server from another. It applies no policy: package toolbox does.
package hub

import (
	"io"
	"slices"
	"time"

	"mcp-cli/internal/config"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
)

// Options are the settings that hold for every server.
type Options struct {
	// Timeout replaces each server's own, unless it is nil.
	Timeout *time.Duration
	// StartLimit shortens each server's StartTimeout, unless it is zero.
	StartLimit time.Duration
	Retry      session.Retry
	// Concurrency is the most servers that a fan-out asks at once. Zero leaves the choice to the hub.
	Concurrency int
	// Direct keeps no server or session past the end of this process, except a stateful one.
	Direct bool
	// OwnsServers keeps none at all, and shares none with another process.
	OwnsServers bool
	// Agent is set for the callers under --agent, who share no instance with others.
	Agent bool
	// Session names the caller's own instances, unless it is empty. It makes every server stateful.
	Session string
	// Client names a gateway's client, whose stateful servers have their own lists in the catalog.
	Client string
	// Idle replaces each server's IdleTimeout, unless it is nil.
	Idle *time.Duration
	// Refresh asks servers for their lists, whatever the catalog holds.
	Refresh bool
	// Roots replace each server's own, unless they are nil.
	Roots []string
	// LoginCommand returns the command that signs in to a server.
	LoginCommand func(server string) string
	// OnChange, if set, is told when a server changes one of its lists. It must not block.
	OnChange func(server string, kind schema.Kind)
	// Debug and Trace may be nil.
	Debug, Trace io.Writer
	// Warn must be safe for concurrent use.
	Warn func(message string)
}

// Hub is the servers in view: all those of a config, or a single one.
type Hub struct {
	options Options
	// config is nil for a server that is in none, which is then entry.
	config *config.Config
	entry  *config.Server
	// only is the one server of the config that is in view, or "".
	only string
	// among are the servers of the config that are in view, or nil for all. Addresses still name them.
	among []string
	// builtin names the single server if it is inside the binary.
	builtin string
}

// New returns the hub of a config.
func New(servers *config.Config, options Options) *Hub {
	return &Hub{options: options, config: servers}
}

// Only returns the hub of a config with one of its servers in view.
func Only(servers *config.Config, name string, options Options) *Hub {
	return &Hub{options: options, config: servers, only: name}
}

// Single returns a hub with one server in view.
func Single(entry *config.Server, options Options) *Hub {
	return &Hub{options: options, entry: entry}
}

// Demo returns a hub with the demo server in view.
func Demo(options Options) *Hub {
	return &Hub{options: options, entry: config.NewServer("demo"), builtin: "demo"}
}

// Options returns the hub's settings.
func (h *Hub) Options() Options { return h.options }

// With returns a hub of the same servers with other settings.
func (h *Hub) With(options Options) *Hub {
	other := *h
	other.options = options
	return &other
}

// Among returns a hub that lists only some of a config's servers.
func (h *Hub) Among(names []string) *Hub {
	other := *h
	other.among = names
	return &other
}

// IsSingle reports whether one server is in view, so that addresses leave it out.
func (h *Hub) IsSingle() bool { return h.entry != nil || h.only != "" }

// Config returns the config, or nil for a server that has none.
func (h *Hub) Config() *config.Config { return h.config }

// ConfigPath returns the config file's path, or "".
func (h *Hub) ConfigPath() string {
	if h.config == nil {
		return ""
	}
	return h.config.Path
}

// configPathOf returns the path of the config that has a server, or "".
func (h *Hub) configPathOf(server string) string {
	if h.config == nil {
		return ""
	}
	return h.config.Origin(server)
}

// Names returns the servers in view, in the config's order.
func (h *Hub) Names() []string {
	switch {
	case h.only != "":
		return []string{h.only}
	case h.entry != nil:
		return []string{h.entry.Name}
	case h.among != nil:
		return slices.Clone(h.among)
	}
	return h.config.Names()
}

// Has reports whether a server has exactly that name, even a disabled one.
func (h *Hub) Has(name string) bool {
	if h.IsSingle() {
		return name == h.Names()[0]
	}
	return h.config.Has(name)
}

// Server returns the named server without connecting. The caller closes it.
func (h *Hub) Server(name string) (*Server, error) {
	entry, err := h.readEntry(name)
	if err != nil {
		return nil, err
	}
	return h.newServer(entry), nil
}

// readEntry returns an entry that the caller may change.
func (h *Hub) readEntry(name string) (*config.Server, error) {
	if h.entry != nil {
		return new(*h.entry), nil
	}
	return h.config.Server(name)
}

// applyOptions overrides the keys of an entry that the hub's options replace.
func (h *Hub) applyOptions(entry *config.Server) {
	entry.IsForAgent = h.options.Agent
	if h.options.Roots != nil {
		entry.Roots = h.options.Roots
	}
	if h.options.Timeout != nil {
		entry.Timeout = *h.options.Timeout
	}
	if h.options.Session != "" {
		entry.Stateful = true
	}
	if entry.Stateful { // State can last only in a server that does.
		entry.KeepAlive = true
	}
	if h.options.Idle != nil {
		entry.IdleTimeout = *h.options.Idle
	}
	limit := h.options.StartLimit
	if limit != 0 && (entry.StartTimeout == 0 || limit < entry.StartTimeout) {
		entry.StartTimeout, entry.IsStartCapped = limit, true
	}
}
