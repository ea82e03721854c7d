package config

import (
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// entryReader reads the keys of one entry, and keeps the first fault.
type entryReader struct {
	server   *Server
	subject  string // what errors call the entry, if not `server "NAME"`
	entry    entry
	dir      string // where relative paths start
	keys     map[string]gjson.Result
	fromFile map[string]string // the variables of envFile
	err      *fault.Error
	// asked collects the keys that were looked for, unless it is nil. Those of
	// a nested object start with scope, such as "oauth.".
	asked []string
	scope string
}

// key is the only way to a key's value, so a key that is read is known.
func (r *entryReader) key(name string) gjson.Result {
	if r.asked != nil {
		r.asked = append(r.asked, r.scope+name)
	}
	return r.keys[name]
}

// enter turns to the keys of a nested object, until leave is called.
func (r *entryReader) enter(name string, object gjson.Result) (leave func()) {
	keys, scope := r.keys, r.scope
	r.keys, r.scope = object.Map(), scope+name+"."
	return func() { r.keys, r.scope = keys, scope }
}

func (c *Config) readEntry(r *entryReader, name string, e entry) (*Server, error) {
	if e.foreign == nil {
		if e.foreign = e.source.Adopt(e.json); e.foreign != nil {
			e.json = e.foreign.JSON
		}
	}
	s, object := NewServer(name), gjson.Parse(e.json)
	s.entry, s.Variables = rawjson.Bytes(object), map[string]string{}
	r.server, r.entry, r.dir, r.keys = s, e, e.source.Dir, object.Map()
	if !object.IsObject() {
		r.fail("must be an object")
		return nil, r.err
	}
	if e.foreign != nil {
		r.asked = []string{}
		if e.foreign.Refusal != "" {
			r.fail("%s", e.foreign.Refusal)
		}
	}
	r.readEnvFile()
	s.Description, s.Type, s.ProtocolVersion = r.literal("description"), r.transportType(), r.literal("protocolVersion")
	s.Command, s.Args, s.Dir = configfile.ExpandHome(r.text("command")), r.list("args"), r.path("cwd")
	s.Env = maps.Clone(r.fromFile) // Later keys still expand from fromFile, which "env" must not change.
	maps.Copy(s.Env, r.table("env"))
	s.URL, s.Headers = strings.TrimSpace(r.text("url")), r.table("headers")
	s.AllowedTools, s.DisabledTools = r.globs("allowedTools"), r.globs("disabledTools")
	r.boolean("inheritEnv", &s.InheritEnv)
	r.boolean("disabled", new(bool))
	r.duration("timeout", &s.Timeout)
	r.duration("startTimeout", &s.StartTimeout)
	r.boolean("keepAlive", &s.KeepAlive)
	r.duration("idleTimeout", &s.IdleTimeout)
	s.Roots = r.roots()
	r.inherit("logLevel", c.sources[0], func() { s.LogLevel = r.literal("logLevel") })
	r.inherit("events", c.sources[0], func() { s.Events = r.events() })
	r.readOAuth()
	r.readOpenAPI()
	s.CLI = r.path("cli")
	r.readNames()
	r.checkWhole()
	if r.err != nil {
		return nil, r.err
	}
	if e.foreign != nil { // A key that we do not know may hold a secret.
		s.entry = slices.DeleteFunc(rawjson.Members(s.entry), func(m rawjson.Member) bool { return !slices.Contains(r.asked, m.Key) }).JSON()
	}
	return s, nil
}

// inherit runs read on a key of the entry, or else of the top level of its
// file, or else of the config's own file.
func (r *entryReader) inherit(key string, own *source, read func()) {
	defer func(keys map[string]gjson.Result, dir string) { r.keys, r.dir = keys, dir }(r.keys, r.dir)
	for _, s := range []*source{r.entry.source, own} {
		if !r.keys[key].Exists() {
			r.keys, r.dir = s.keys, s.Dir
		}
	}
	read()
}

func (r *entryReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fault.New(fault.ConfigInvalid, "%s: %s", r.describe(), fmt.Sprintf(format, args...)).
			Suggest("correct its entry in %s", r.entry.source.Path)
	}
}

func (r *entryReader) describe() string {
	if r.subject != "" {
		return r.subject
	}
	return fmt.Sprintf("server %q", r.server.Name)
}

func (r *entryReader) checkWhole() {
	switch s := r.server; {
	case s.Name == "" || strings.Contains(s.Name, "/"):
		r.fail(`a name cannot be empty or hold "/", which starts a tool's name`)
	case s.CLI != "":
		r.checkProgram()
	case s.OpenAPI != "":
		r.checkOpenAPI()
	case s.Command == "" && s.URL == "":
		r.fail(`needs a "command" or a "url"`)
	case s.Command != "" && s.URL != "":
		r.fail(`has both "command" and "url"; keep one`)
	case s.Type == "stdio" && s.Command == "":
		r.fail(`type "stdio" needs a "command"`)
	case s.Type != "stdio" && s.Type != "" && s.URL == "":
		r.fail(`type %q needs a "url"`, s.Type)
	case s.ProtocolVersion != "" && !slices.Contains(protocol.Revisions, s.ProtocolVersion):
		r.fail(`"protocolVersion" must be one of %s`, strings.Join(protocol.Revisions, ", "))
	case s.LogLevel != "" && protocol.Severity(s.LogLevel) < 0:
		r.fail(`"logLevel" must be one of %s`, strings.Join(protocol.LogLevels, ", "))
	case s.URL != "":
		if err := protocol.CheckEndpoint(s.URL, s.Headers); err != nil {
			r.fail("%v", err)
		}
	}
}

func (r *entryReader) transportType() string {
	switch kind := text.Squash(r.literal("type")); kind {
	case "", "stdio", "http", "sse":
		return kind
	case "streamablehttp":
		return "http"
	}
	r.fail(`"type" must be stdio, http or sse`)
	return ""
}

func (r *entryReader) readEnvFile() {
	r.fromFile = map[string]string{}
	path := r.path("envFile")
	if path == "" {
		return
	}
	data, err := configfile.ReadText(path)
	if err != nil {
		r.fail("envFile: %v", err)
	} else if r.fromFile, err = godotenv.UnmarshalBytes(data); err != nil {
		r.fail("envFile %s must hold NAME=value lines", path) // The parser's own error quotes the file.
	}
}

// roots also takes file: URIs, which is how the protocol spells them.
func (r *entryReader) roots() []string {
	roots := r.oneOrMore("roots")
	for i, root := range roots {
		if uri, err := url.Parse(root); err == nil && uri.Scheme == "file" {
			root = filepath.FromSlash(uri.Path)
		}
		roots[i] = r.absolute(root)
	}
	return roots
}

func (r *entryReader) events() []string {
	destinations := r.oneOrMore("events")
	for i, destination := range destinations {
		if socket, isSocket := strings.CutPrefix(destination, "unix:"); isSocket {
			destinations[i] = "unix:" + r.absolute(socket)
		} else if destination != "stderr" && !strings.Contains(destination, ":") {
			destinations[i] = r.absolute(destination)
		}
	}
	return destinations
}

func (r *entryReader) checkProgram() {
	if s := r.server; s.Command != "" || s.Args != nil || s.URL != "" || s.OpenAPI != "" || s.Type != "" || s.ProtocolVersion != "" {
		r.fail(`"cli" goes without "command", "args", "url", "openapi", "type" and "protocolVersion"; its file names the program`)
	}
}
