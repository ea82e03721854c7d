package hub

import (
	"maps"
	"os"
	"slices"
	"strconv"

	"mcp-cli/internal/build"
	"mcp-cli/internal/config"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/store"
)

// definitionOf digests the keys of an entry that decide which server it is.
func (h *Hub) definitionOf(entry *config.Server) string {
	parts := []string{
		entry.Name, entry.Type, entry.ProtocolVersion, entry.URL, entry.Command, entry.Dir,
		strconv.FormatBool(entry.InheritEnv),
	}
	if h.builtin != "" {
		parts = append(parts, build.Version)
	}
	for _, list := range [][]string{entry.Args, entry.Roots} {
		parts = append(parts, strconv.Itoa(len(list)))
		parts = append(parts, list...)
	}
	for _, table := range []map[string]string{entry.Env, entry.Headers} {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			parts = append(parts, name, table[name])
		}
	}
	return store.Digest(parts...)
}

// originOf returns where an entry was written: its config, or the working folder for a command without one.
// Equal entries from two places may name different programs.
func (h *Hub) originOf(entry *config.Server) string {
	if h.config == nil && entry.Command != "" {
		folder, _ := os.Getwd()
		return folder
	}
	return h.ConfigPath()
}

// catalogKey names a server's lists in the catalog. It is "" while they cannot be stored.
func (c *connection) catalogKey() string {
	origin := c.hub.originOf(c.entry)
	// The catalog prunes a server's old definitions by this prefix.
	prefix := store.Digest(origin, c.entry.Name)[:8] + "-"
	if c.adapter == nil {
		return prefix + store.Digest(origin, c.definition)
	}
	fingerprint := c.adapter.Fingerprint()
	if fingerprint == "" {
		return ""
	}
	return prefix + store.Digest(origin, c.definition, build.Version, fingerprint)
}

// identity returns all that two callers must have in common to share the server's relay.
func (c *connection) identity() (relay.Identity, error) {
	return relay.Identify(c.entry, c.hub.ConfigPath(), c.definition)
}
