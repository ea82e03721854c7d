// Package relay keeps servers warm. Each has a relay: a process of this
// binary that holds the session, and speaks MCP to callers on a Unix socket.
package relay

import (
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
	Definition       string
	Folder, FolderID string
	Build            string
	Roots            []string
	// Variables are the caller's that reach the server or its entry. A relay
	// keeps only a digest of each value.
	Variables map[string]string
}

// passingVariables change from one shell or command to the next, or are our own.
var passingVariables = strings.Fields(`_ SHLVL PWD OLDPWD COLUMNS LINES RANDOM NO_COLOR
	TERM_SESSION_ID ITERM_SESSION_ID WINDOWID TMUX_PANE GPG_TTY SSH_TTY SSH_CLIENT SSH_CONNECTION XDG_SESSION_ID
	HYPERFINE_RANDOMIZED_ENVIRONMENT_OFFSET
	MCP_CONFIG_PATH MCP_TIMEOUT MCP_CONCURRENCY MCP_MAX_RETRIES MCP_RETRY_DELAY MCP_STRICT_ENV
	MCP_NO_DAEMON MCP_DAEMON_TIMEOUT MCP_DEBUG MCP_READ_ONLY MCP_MAX_OUTPUT`)

// Identify returns the identity of a server for this caller. One that is no
// program of its own has no folder and takes no variables.
func Identify(server *config.Server, configPath, definition string) (Identity, error) {
	id := Identity{Server: server.Name, Config: configPath, Definition: definition, Roots: server.Roots, Variables: map[string]string{}}
	self, err := os.Executable()
	if err != nil {
		return id, err
	}
	binary, err := os.Stat(self)
	if err != nil {
		return id, err
	}
	id.Build = fmt.Sprint(build.Version, binary.Size(), binary.ModTime().UnixNano())
	maps.Copy(id.Variables, server.Variables)
	if server.Command == "" {
		return id, nil
	}
	if id.Folder, err = filepath.Abs(server.Dir); err != nil {
		return id, err
	}
	folder, err := os.Stat(id.Folder)
	if err != nil {
		return id, err
	}
	id.FolderID = proc.FileID(folder)
	for _, pair := range server.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if _, fromEntry := server.Env[name]; !fromEntry && !slices.Contains(passingVariables, name) {
			id.Variables[name] = value
		}
	}
	return id, nil
}

// Digest is equal for callers that may share a server.
func (id Identity) Digest() string {
	parts := []string{id.Server, id.Config, id.Definition, id.FolderID, id.Build}
	for _, name := range slices.Sorted(maps.Keys(id.Variables)) {
		parts = append(parts, name, id.Variables[name])
	}
	return store.Digest(parts...)
}

// family is equal for the instances of one entry.
func (id Identity) family() string { return store.Digest(id.Config, id.Server)[:8] }

// IsOf reports whether a relay is the one for this identity.
func (id Identity) IsOf(relay Status) bool {
	return relay.socket == id.socket(filepath.Dir(relay.socket))
}

// veiled returns the identity as a relay reports it.
func (id Identity) veiled() Identity {
	id.Variables = maps.Clone(id.Variables)
	for name, value := range id.Variables {
		id.Variables[name] = store.Digest(name, value)
	}
	return id
}

// differences says how two veiled identities differ, and what would make them
// one. A different definition alone, which means an edit, gives "".
func (id Identity) differences(other Identity) string {
	var causes, variables []string
	if id.FolderID != other.FolderID {
		causes = append(causes, fmt.Sprintf(`the other runs in %s (set "cwd" to share it)`, other.Folder))
	}
	for _, side := range []Identity{id, other} {
		for name := range side.Variables {
			if id.Variables[name] != other.Variables[name] {
				variables = append(variables, name)
			}
		}
	}
	slices.Sort(variables)
	if len(variables) > 0 {
		causes = append(causes, fmt.Sprintf(`the other differs in %s (set "inheritEnv": false to share it)`, text.JoinFirst(slices.Compact(variables))))
	}
	if !slices.Equal(id.Roots, other.Roots) {
		causes = append(causes, "the other has other roots")
	}
	if id.Build != other.Build {
		causes = append(causes, "another build of mcp-cli started the other")
	}
	return strings.Join(causes, "; ")
}
