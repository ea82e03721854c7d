package config

import (
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// newEntryReader returns a reader of a server's entry. It first translates an entry that was
// copied into one of our files from another tool's.
func newEntryReader(name string, e entry) *entryReader {
	if e.foreign == nil {
		e.foreign = e.source.TranslateIfForeign(e.json)
		if e.foreign != nil {
			e.json = e.foreign.JSON
		}
	}
	server := NewServer(name)
	server.Variables, server.layer = map[string]string{}, e.source.layer
	return &entryReader{
		server: server,
		entry:  e,
		dir:    e.source.Dir,
		keys:   gjson.Parse(e.json).Map(),
		mode:   e.source.layer.mode,

		knownKeys: make([]string, 0, 48), // Each entry looks up nearly so many.
	}
}

// readServer checks the entry and expands its variables.
func (r *entryReader) readServer() (*Server, error) {
	object := gjson.Parse(r.entry.json)
	if !object.IsObject() {
		r.fail("must be an object")
		return nil, r.err
	}
	foreign := r.entry.foreign
	if foreign != nil && foreign.Refusal != "" {
		r.fail("%s", foreign.Refusal)
	}
	r.readKeys()
	r.checkPolicyKeys()
	r.checkServer()
	if r.err != nil {
		return nil, r.err
	}

	r.server.entry = rawjson.Bytes(object)
	if foreign != nil {
		// Another tool's key that we do not know may hold a secret, so it is never shown.
		isUnknown := func(member rawjson.Member) bool { return !slices.Contains(r.knownKeys, member.Key) }
		r.server.entry = slices.DeleteFunc(rawjson.Members(r.server.entry), isUnknown).JSON()
	}
	return r.server, nil
}

// readKeys fills in the server. Of several errors, the one for the key that is read first is kept.
func (r *entryReader) readKeys() {
	s := r.server
	r.readTarget()
	s.Description = r.literal("description")
	s.Type = r.transportType()
	s.ProtocolVersion = r.literal("protocolVersion")

	s.Headers = r.stringMap("headers")

	s.AllowedTools = r.globs("allowedTools")
	s.DisabledTools = r.globs("disabledTools")
	r.readApproval()
	s.InheritEnv = r.mode == ForPerson || s.URL != "" // An HTTP server has no variables.
	r.boolean("inheritEnv", &s.InheritEnv)
	r.boolean("disabled", new(bool)) // Only its type is checked here; see entry.disabledIn.
	r.duration("timeout", &s.Timeout)
	r.duration("startTimeout", &s.StartTimeout)
	r.boolean("keepAlive", &s.KeepAlive)
	r.boolean("stateful", &s.Stateful)
	r.duration("idleTimeout", &s.IdleTimeout)
	s.Roots = r.roots()
	r.inherit("logLevel", func() { s.LogLevel = r.literal("logLevel") })
	r.inherit("events", func() { s.Events = r.events() })

	r.readOAuth()
	r.readOpenAPI()
	s.CLI = r.path("cli")
	if s.CLI != "" && r.mode != ForPerson { // The catalog may know the tools of a file that is not trusted.
		if _, err := s.ReadFile(s.CLI); fault.Is(err, fault.ConfigUntrusted) {
			r.failToRead("", err)
		}
	}
	r.readNames()
}

// readTarget reads what the entry runs or contacts. It starts with the variables, which every other key may use.
func (r *entryReader) readTarget() {
	s := r.server
	r.readEnvFile()
	r.readEnv()
	s.Dir = r.path("cwd")
	if s.Dir == "" && r.project != "" {
		s.Dir, s.HasDefaultDir = r.project, true
	}
	r.readCommand()
	s.URL = strings.TrimSpace(r.text("url"))
	if s.URL == "" && s.Command == "" && !r.keys["openapi"].Exists() && !r.keys["cli"].Exists() {
		s.URL = strings.TrimSpace(r.text("baseUrl")) // That is mcporter's word.
	}
}

// readEnv lets a value use those of the others that have no variables themselves.
func (r *entryReader) readEnv() {
	s := r.server
	s.Env = map[string]string{}
	for name, value := range r.keys["env"].Map() {
		if value.Type != gjson.Null && !strings.Contains(value.Raw, "${") {
			s.Env[name] = value.String()
		}
	}
	own := r.stringMap("env")
	s.Env = maps.Clone(r.fileVariables) // Later keys still expand from the original.
	if foreign := r.entry.foreign; foreign != nil {
		maps.Copy(s.Env, foreign.Env)
		s.PassedVariables = foreign.PassedVariables
	}
	maps.Copy(s.Env, own)
}

// inherit runs read where key is set: in the entry, or else at the top level of one of defaultSources.
func (r *entryReader) inherit(key string, read func()) {
	if !r.keys[key].Exists() {
		for _, s := range r.defaultSources() {
			if s.keys[key].Exists() {
				r.within(s, read)
				return
			}
		}
	}
	read()
}

// within runs read at the top level of a file, where relative paths then start.
func (r *entryReader) within(s *source, read func()) {
	keys, dir := r.keys, r.dir
	r.keys, r.dir = s.keys, s.Dir
	read()
	r.keys, r.dir = keys, dir
}

// defaultSources returns the entry's file, its config, and the configs that this is laid over.
func (r *entryReader) defaultSources() []*source {
	sources := []*source{r.entry.source}
	for _, l := range r.layers[max(0, slices.Index(r.layers, r.entry.source.layer)):] {
		sources = append(sources, l.root)
	}
	return slices.Compact(sources)
}

// transportType returns "stdio", "http", "sse", or "" if the entry does not say.
func (r *entryReader) transportType() string {
	kind := text.Squash(r.literal("type"))
	switch kind {
	case "", "stdio", "http", "sse":
		return kind
	case "streamablehttp":
		return "http"
	}
	r.fail(`"type" must be stdio, http or sse`)
	return ""
}

// roots returns absolute paths. It also takes file: URIs, which is how the protocol spells them.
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

// events returns the destinations of events, with the paths of files and sockets made absolute.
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

// checkServer fails if the keys that were read do not go together.
func (r *entryReader) checkServer() {
	s := r.server
	switch {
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
	case (s.Type == "http" || s.Type == "sse") && s.URL == "":
		r.fail(`type %q needs a "url"`, s.Type)
	case s.ProtocolVersion != "" && !slices.Contains(protocol.Revisions, s.ProtocolVersion):
		r.fail(`"protocolVersion" must be one of %s`, strings.Join(protocol.Revisions, ", "))
	case s.LogLevel != "" && protocol.Severity(s.LogLevel) < 0:
		r.fail(`"logLevel" must be one of %s`, strings.Join(protocol.LogLevels, ", "))
	case s.Commands != nil && strings.Contains(s.URL, "${cmd:"): // WithSecrets checks it.
	case s.URL != "":
		if err := protocol.CheckEndpoint(s.URL, s.Headers); err != nil {
			r.fail("%v", err)
		}
	}
}

func (r *entryReader) checkProgram() {
	s := r.server
	if s.hasTransportKeys() || s.Args != nil || s.OpenAPI != "" {
		r.fail(`"cli" goes without "command", "args", "url", "openapi", "type" and "protocolVersion"; ` +
			`its file names the program`)
	}
}

// hasTransportKeys reports whether the entry says how to reach a server that speaks MCP itself.
func (s *Server) hasTransportKeys() bool {
	return s.Command != "" || s.URL != "" || s.Type != "" || s.ProtocolVersion != ""
}
