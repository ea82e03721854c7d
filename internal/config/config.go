// Package config finds and reads mcp_servers.json, and the files that it imports.
package config

import (
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// Config is a config file with its imports. Its entries are checked and
// expanded only when asked for, so a bad one fails only that server.
type Config struct {
	// Path is the absolute path of the file.
	Path string

	sources []*source // the first is the file at Path
	names   []string
	entries map[string]entry
}

// entry is a server as JSON text. It stays unparsed, since a command reads few of the entries.
type entry struct {
	json   string
	source *source
	// foreign is set if the text was rewritten from another tool's.
	foreign *dialect.Entry
}

// Load reads the config at path, which may be another tool's, or that tool's
// name. With an empty path it reads the file that $MCP_CONFIG_PATH names, or
// else the first of the default paths. An import that cannot be read is no
// error; see [Config.Files].
func Load(path string) (*Config, error) {
	path = cmp.Or(path, os.Getenv("MCP_CONFIG_PATH"))
	if path != "" {
		config, err := read(dialect.Resolve("", path))
		if configfile.IsMissing(err) {
			return nil, notFound(path, "", "-c or MCP_CONFIG_PATH")
		}
		return config, err
	}
	candidates := configfile.SearchPaths()
	for _, candidate := range candidates {
		config, err := read(configfile.Absolute("", candidate))
		if !configfile.IsMissing(err) {
			return config, err
		}
	}
	return nil, noConfig(candidates)
}

// noConfig is the error for finding none of these files. It lists the other tools' configs that
// could be imported.
func noConfig(searched []string) *fault.Error {
	failure := fault.New(fault.ConfigNotFound, "no config file was found").
		Detail("looked for %s", strings.Join(searched, ", "))
	found := dialect.Discover(dialect.All()...)
	for _, file := range found {
		servers := cmp.Or(text.JoinFirst(file.Servers), "it cannot be read")
		failure.Details += "\nsaw " + file.Tool + "'s " + file.Path + ": " + servers
	}
	if len(found) > 0 {
		return failure.Suggest("mcp-cli import")
	}
	return failure.Suggest("mcp-cli add NAME URL, or mcp-cli add NAME -- COMMAND…, or try: mcp-cli --demo")
}

// notFound is the error for a tool's name or a path that leads to no file. A relative path starts
// at dir, and where says where the user wrote it.
func notFound(nameOrPath, dir, where string) *fault.Error {
	path := dialect.Resolve(dir, nameOrPath)
	if d := dialect.Named(nameOrPath); d != nil {
		failure := fault.New(fault.ConfigNotFound, "%s has no user-level config at %s", d.Name, path)
		if project := d.ProjectFiles(); len(project) > 0 {
			return failure.Suggest("for this project's, put its path in %s: %s", where, text.Quote(project[0]))
		}
		return failure.Suggest("take it out of %s", where)
	}
	failure := fault.New(fault.ConfigNotFound, "there is no config file at %s", path)
	if tool := text.Nearest(nameOrPath, dialect.Names()); tool != "" && !strings.ContainsAny(nameOrPath, "./") {
		return failure.Suggest("for that tool's config, write %s in %s", tool, where)
	}
	return failure.Suggest("correct the path in %s", where)
}

func read(path string) (*Config, error) {
	config := &Config{Path: path, entries: map[string]entry{}}
	if err := config.include(path); err != nil {
		return nil, err
	}
	if root := config.root(); len(root.imports) > 0 {
		config.includeImports(root, map[string]bool{configfile.Target(path): true})
	}
	return config, nil
}

// root returns the file at Path, whose imports lead to all the others.
func (c *Config) root() *source { return c.sources[0] }

// Names returns the servers that are not disabled: the file's own in its
// order, and then those of its imports.
func (c *Config) Names() []string {
	var names []string
	for _, name := range c.names {
		if c.entries[name].disabledIn() == "" {
			names = append(names, name)
		}
	}
	return names
}

// Has reports whether there is an entry of that name, even a disabled one.
func (c *Config) Has(name string) bool {
	_, found := c.entries[name]
	return found
}

// disabledIn returns the file that disables the entry, or "".
func (e entry) disabledIn() string {
	if gjson.Get(e.json, "disabled").Type == gjson.True {
		return e.source.Path
	}
	if e.foreign == nil {
		return ""
	}
	if e.foreign.DisabledIn != "" || !e.foreign.HasTargetRules() {
		return e.foreign.DisabledIn
	}
	r := newEntryReader(e.foreign.Name, e)
	r.readTarget()
	command := append([]string{r.server.Command}, r.server.Args...)
	expand := func(s string) string { return configfile.ExpandHome(r.expand(s)) }
	for i, word := range command { // A rule may spell the program with a ~ too.
		command[i] = configfile.ExpandHome(word)
	}
	return e.foreign.DeniedIn(dialect.Target{Command: command, URL: r.server.URL, Expand: expand})
}

// Server checks the named entry and expands its variables. Each call returns a new Server, which
// shares nothing with any other.
func (c *Config) Server(name string) (*Server, error) {
	entry, found := c.entries[name]
	if !found {
		return nil, c.noServer(name)
	}
	if file := entry.disabledIn(); file != "" {
		err := fault.New(fault.ServerNotFound, "server %q is disabled", name)
		if entry.foreign != nil {
			return nil, err.Suggest("enable it in %s, or in %s", entry.foreign.Dialect.Name, file)
		}
		return nil, err.Suggest(`remove "disabled" from its entry in %s`, file)
	}
	return newEntryReader(name, entry).readServer(c.root())
}

func (c *Config) noServer(name string) *fault.Error {
	names := c.Names()
	err := fault.New(fault.ServerNotFound, "there is no server %q in %s", name, c.Path)
	if len(names) == 0 {
		return err.Suggest("mcp-cli add %s URL, or mcp-cli add %[1]s -- COMMAND…", text.Quote(name))
	}
	if nearest := text.Nearest(name, names); nearest != "" {
		return err.Suggest("mcp-cli %s", text.Quote(nearest+"/"))
	}
	return err.Detail("servers: %s", text.JoinFirst(names)).Suggest("mcp-cli grep %s", text.Quote(name))
}
