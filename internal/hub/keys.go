package hub

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"mcp-cli/internal/build"
	"mcp-cli/internal/config"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/store"
)

// definitionOf digests the keys of an entry that decide which server it is.
func (h *Hub) definitionOf(entry *config.Server) string {
	dir := entry.Dir
	if entry.HasDefaultDir { // Like a caller's own folder, it tells instances apart but not their lists.
		dir = ""
	}
	parts := []string{
		entry.Name, entry.Type, entry.ProtocolVersion, entry.URL, entry.Command, dir,
		strconv.FormatBool(entry.InheritEnv),
	}
	if entry.IsForAgent {
		parts = append(parts, "agent")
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
	return h.configPathOf(entry.Name)
}

// catalogKey names a server's lists in the catalog. It is "" while they cannot be stored.
func (c *connection) catalogKey() string {
	origin := c.hub.originOf(c.entry)
	if client := c.hub.options.Client; client != "" && c.entry.Stateful { // Its lists may show its state.
		origin = store.Digest(origin, client)
	}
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

// identify returns all that two callers must have in common to share the server's instance.
func (c *connection) identify() (relay.Identity, error) {
	var scope relay.Scope
	if c.entry.Stateful {
		scope = relay.Scope{IsStateful: true, Session: c.hub.options.Session, WorkTree: workTree()}
	}
	scope.IsForAgent = c.entry.IsForAgent
	return relay.Identify(c.entry, c.hub.configPathOf(c.entry.Name), c.definition, scope)
}

// workTree returns the real path of the git work tree that holds the working folder, or "".
func workTree() string {
	folder, err := os.Getwd()
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	for child := ""; err == nil && folder != child; child, folder = folder, filepath.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil { // In a linked work tree it is a file.
			return folder
		}
	}
	return ""
}

// Key names a server for what is remembered of it, whatever folder and variables it is started with.
func (s *Server) Key() string {
	entry := s.Entry
	parts := []string{s.conn.hub.originOf(entry), entry.Name, entry.URL, entry.OpenAPI, entry.CLI, entry.Command}
	return store.Digest(append(parts, entry.Args...)...)
}
