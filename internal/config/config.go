// Package config finds and reads mcp_servers.json, and the files that it imports.
package config

import (
	"cmp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
	"mcp-cli/internal/trust"
)

// Config is a config file with its imports. Its entries are checked and
// expanded only when asked for, so a bad one fails only that server.
type Config struct {
	// Path is the absolute path of the file. Of a project's and the user's, it is the project's.
	Path string
	// Refusal is why an agent may call nothing here, or nil.
	Refusal error
	// Warnings say what a person's command gets past.
	Warnings []string

	mode    Mode
	records trust.Records
	// folder is the working folder's real path, and project its project's. Both may be "" for a person.
	folder, project string
	mayHavePins     func() bool

	// layers are the configs, each laid over the next, and sources are all their files.
	layers  []*layer
	sources []*source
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

// Names returns the servers that are neither disabled nor in an untrusted file: the file's own in its
// order, and then those of its imports.
func (c *Config) Names() []string {
	var names []string
	for _, name := range c.names {
		if e := c.entries[name]; e.source.err == nil && e.disabledIn() == "" {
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
		return nil, cmp.Or(c.untrustedWithUnknownServers(), error(c.noServer(name)))
	}
	if entry.source.err != nil {
		return nil, entry.source.err
	}
	if file := entry.disabledIn(); file != "" {
		err := fault.New(fault.ServerNotFound, "server %q is disabled", name)
		if c.mode == ForAgent { // A refusal does not say how to get round it.
			return nil, err
		}
		if entry.foreign != nil {
			return nil, err.Suggest("enable it in %s, or in %s", entry.foreign.Dialect.Name, file)
		}
		return nil, err.Suggest(`remove "disabled" from its entry in %s`, file)
	}
	return c.newReader(name).readServer()
}

// newReader returns a reader of an entry that exists.
func (c *Config) newReader(name string) *entryReader {
	r := newEntryReader(name, c.entries[name])
	r.layers = c.layers
	if c.mode != ForPerson {
		r.project = c.project
	}
	r.server.Origin = c.Origin(name)
	if c.mayHavePins() {
		r.server.pin = sync.OnceValues(c.Pinned(name).Load)
	}
	return r
}

// Pinned returns where the named server's pin is kept.
func (c *Config) Pinned(name string) trust.PinnedServer {
	return trust.PinnedServer{File: c.Source(name), Name: name}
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
