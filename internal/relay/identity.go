// Package relay keeps servers warm. Each has a relay: a process of this
// binary that holds the session, and speaks MCP to callers on a Unix socket or a named pipe.
package relay

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-cli/internal/build"
	"mcp-cli/internal/config"
	"mcp-cli/internal/proc"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
)

// Identity is all that two callers must have in common to share a server.
type Identity struct {
	Server string
	// Config is the path of the config file, or "".
	Config string
	// Definition is a digest of the server's expanded entry.
	Definition string
	// Folder is where the server runs. FolderID is the same by every path to it.
	Folder, FolderID string
	// Build tells one binary of mcp-cli from another.
	Build string
	Roots []string
	// Variables are the caller's that reach the server or its entry. A relay
	// keeps only a digest of each value.
	Variables map[string]string
	// Confinement is a digest of the caller's user, umask and sandbox, which its server inherits.
	Confinement string `json:",omitempty"`
	Scope
}

// Scope says which callers mean the same state, where that does not depend on their folder and variables.
type Scope struct {
	// IsStateful is set for a named session, and for an entry with "stateful".
	IsStateful bool `json:",omitempty"`
	// Session is the name of --session, or "".
	Session string `json:",omitempty"`
	// WorkTree is the git work tree of a stateful instance's callers, or "".
	WorkTree string `json:",omitempty"`
	// IsForAgent is set for the callers under --agent.
	IsForAgent bool `json:",omitempty"`
}

// ignoredVariables do not set callers apart. They change from one shell or
// command to the next, or are our own.
var ignoredVariables = strings.Fields(`_ SHLVL PWD OLDPWD COLUMNS LINES RANDOM NO_COLOR
	TERM_SESSION_ID ITERM_SESSION_ID WINDOWID TMUX_PANE GPG_TTY SSH_TTY SSH_CLIENT SSH_CONNECTION XDG_SESSION_ID
	HYPERFINE_RANDOMIZED_ENVIRONMENT_OFFSET
	MCP_CONFIG_PATH MCP_TIMEOUT MCP_CONCURRENCY MCP_MAX_RETRIES MCP_RETRY_DELAY MCP_STRICT_ENV
	MCP_NO_DAEMON MCP_DAEMON_TIMEOUT MCP_DEBUG MCP_READ_ONLY MCP_MAX_OUTPUT MCP_SESSION MCP_AGENT`)

// Identify returns the identity of a server for this caller. A server without
// a command has no folder, and only the variables that its entry names.
func Identify(server *config.Server, configPath, definition string, scope Scope) (Identity, error) {
	id := Identity{
		Server:      server.Name,
		Config:      configPath,
		Definition:  definition,
		Roots:       server.Roots,
		Variables:   map[string]string{},
		Confinement: store.Digest(proc.Confinement()),
		Scope:       scope,
	}
	self, err := os.Executable()
	if err != nil {
		return id, err
	}
	binary, err := os.Stat(self)
	if err != nil {
		return id, err
	}
	id.Build = fmt.Sprint(build.Version, binary.Size(), binary.ModTime().UnixNano())
	if !scope.IsStateful {
		maps.Copy(id.Variables, server.Variables)
	}
	if server.Command == "" {
		return id, nil
	}
	if id.Folder, err = filepath.Abs(server.Dir); err != nil {
		return id, err
	}
	if scope.IsStateful { // It runs in its first caller's folder, with that caller's variables.
		return id, nil
	}
	folder, err := os.Stat(id.Folder)
	if err != nil {
		return id, err
	}
	id.FolderID = cmp.Or(proc.FileID(folder), strings.ToLower(id.Folder))
	for _, pair := range server.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if _, fromEntry := server.Env[name]; !fromEntry && !slices.Contains(ignoredVariables, name) {
			id.Variables[name] = value
		}
	}
	return id, nil
}

// Digest is equal for callers that may share a server.
func (id Identity) Digest() string {
	return store.Digest(id.Lineage(), id.Definition, id.Build, id.Confinement)
}

// Lineage is equal for callers who take each other's state for their own. An edit of the entry or an upgrade
// gives them a new instance in the same lineage, which is a loss that they must be told of.
func (id Identity) Lineage() string {
	parts := []string{id.Server, id.Config}
	if id.Config == "" { // Without a config, another definition is another server.
		parts = append(parts, id.Definition)
	}
	if id.IsForAgent {
		parts = append(parts, "agent")
	}
	if id.IsStateful {
		return store.Digest(append(parts, "stateful", id.Session, id.WorkTree)...)
	}
	parts = append(parts, id.FolderID, id.Confinement, strings.Join(id.Roots, "\x00"))
	for _, name := range slices.Sorted(maps.Keys(id.Variables)) {
		parts = append(parts, name, id.Variables[name])
	}
	return store.Digest(parts...)
}

// entryDigest is equal for the instances of one entry.
func (id Identity) entryDigest() string { return store.Digest(id.Config, id.Server)[:8] }

// IsOf reports whether a relay is the one for this identity.
func (id Identity) IsOf(relay Status) bool {
	return relay.socket == id.socket(filepath.Dir(relay.socket))
}

// hashed returns the identity as a relay reports it: with a digest in place of each variable's value.
func (id Identity) hashed() Identity {
	id.Variables = maps.Clone(id.Variables)
	for name, value := range id.Variables {
		id.Variables[name] = store.Digest(name, value)
	}
	return id
}

// differences says how two hashed identities differ, and what would make them
// one. It is "" after an edit or an upgrade alone.
func (id Identity) differences(other Identity) string {
	var causes []string
	if id.FolderID != other.FolderID {
		causes = append(causes, fmt.Sprintf(`the other runs in %s (set "cwd" to share it)`, other.Folder))
	}
	if names := id.differingVariables(other); len(names) > 0 {
		const format = `the other differs in %s (set "inheritEnv": false to share it)`
		causes = append(causes, fmt.Sprintf(format, text.JoinFirst(names)))
	}
	if !slices.Equal(id.Roots, other.Roots) {
		causes = append(causes, "the other has other roots")
	}
	if other.Confinement == "" { // Builds that report none also leave no record, from which callers learn of upgrades.
		if id.Build != other.Build {
			causes = append(causes, "another build of mcp-cli started the other")
		}
	} else if id.Confinement != other.Confinement {
		causes = append(causes, "the other runs under another user, umask or sandbox")
	}
	return strings.Join(causes, "; ")
}

func (id Identity) differingVariables(other Identity) (names []string) {
	for _, side := range []Identity{id, other} {
		for name := range side.Variables {
			if id.Variables[name] != other.Variables[name] {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
