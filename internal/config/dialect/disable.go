package dialect

import (
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/store"
)

// disableSetting is a setting that disables servers or tools from outside their entries.
type disableSetting struct {
	// files are where it may be set; see expandPaths. ${FILE} is the config that is being read,
	// and ${PROJECT} is the project's folder.
	files string
	// path leads to the setting in those files; see File.lookUp.
	path string
	// apply marks the servers or tools that the setting disables.
	apply func(setting gjson.Result, file string, servers []rawEntry)
	// projectOnly limits it to the servers of a project's file.
	projectOnly bool
}

// applyDisableSettings fails on a file that it cannot read, since that may disable anything.
func (f *File) applyDisableSettings(servers []rawEntry) error {
	if len(f.Dialect.disableSettings) == 0 {
		return nil
	}
	parsed := map[string]gjson.Result{f.Path: f.Top}
	projects := []string{f.Dir, repositoryRoot(f.Dir)}
	for _, s := range f.Dialect.disableSettings {
		if s.projectOnly && !f.isProject {
			continue
		}
		for _, path := range s.paths(f.Path, projects) {
			top, isParsed := parsed[path]
			if !isParsed {
				var err error
				top, err = parseSettings(path)
				if err != nil {
					return fault.From(err).
						Detail("that file says which servers and tools of %s are disabled", f.Dialect.Name)
				}
				parsed[path] = top
			}
			if setting, _ := f.lookUp(top, s.path); setting.IsArray() || setting.IsObject() {
				s.apply(setting, path, servers)
			}
		}
	}
	return nil
}

// paths returns each file that may have the setting, once.
func (s disableSetting) paths(config string, projects []string) []string {
	var paths []string
	for _, project := range projects {
		paths = append(paths, expandPaths(s.files, map[string]string{"FILE": config, "PROJECT": project})...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// parseSettings takes a missing or empty file for one without settings.
func parseSettings(path string) (gjson.Result, error) {
	if !store.IsFile(path) {
		return gjson.Result{}, nil
	}
	data, err := configfile.ReadText(path)
	if err != nil || strings.TrimSpace(string(data)) == "" {
		return gjson.Result{}, err
	}
	return configfile.Parse(path, data)
}

// disable marks the servers that are among names, or if ifAmong is false, those that are not.
func disable(servers []rawEntry, file string, names []gjson.Result, ifAmong bool) {
	among := map[string]bool{}
	for _, name := range names {
		among[strings.ToLower(strings.TrimSpace(name.Str))] = true
	}
	for _, server := range servers {
		if among[strings.ToLower(server.Name)] == ifAmong {
			server.DisabledIn = file
		}
	}
}

func deniedServers(names gjson.Result, file string, servers []rawEntry) {
	disable(servers, file, names.Array(), true)
}

func allowedServers(names gjson.Result, file string, servers []rawEntry) {
	disable(servers, file, names.Array(), false)
}

// serverStates reads {"NAME": {"enabled": false}}.
func serverStates(states gjson.Result, file string, servers []rawEntry) {
	var names []gjson.Result
	for name, state := range states.All() {
		if state.Get("enabled").Type == gjson.False {
			names = append(names, name)
		}
	}
	disable(servers, file, names, true)
}

// deniedTools reads globs over names of the form PREFIX SERVER SEPARATOR TOOL:
// an array of those denied, or an object that gives each a verdict. There, one
// that allows a whole server undoes those before it.
func deniedTools(prefix, separator string) func(gjson.Result, string, []rawEntry) {
	return func(rules gjson.Result, _ string, servers []rawEntry) {
		for _, server := range servers {
			denied := deniedGlobs(rules, prefix+identifier(server.Name), separator)
			server.deniedTools = append(server.deniedTools, denied...)
		}
	}
}

// deniedGlobs returns globs for the tools that the rules deny, of the server that they call name.
func deniedGlobs(rules gjson.Result, name, separator string) (denied []string) {
	for pattern, verdict := range rules.All() {
		if rules.IsArray() {
			pattern = verdict
		}
		tools := toolGlobs(pattern.Str, name+separator)
		if pattern.Str == name {
			tools = []string{"*"}
		}
		isDenial := rules.IsArray() || verdict.Type == gjson.False || verdict.Str == "deny"
		if isDenial {
			denied = append(denied, tools...)
		} else if slices.Contains(tools, "*") && verdict.Type != gjson.JSON {
			denied = nil
		}
	}
	return denied
}

// toolGlobs returns globs for what may follow start in a name that pattern
// matches. Its wildcards are * and ?, and its "_" may stand for punctuation.
func toolGlobs(pattern, start string) (globs []string) {
	// These are the offsets in pattern that matching may have reached after i bytes of start.
	positions := []int{0}
	for i := 0; i < len(start) && len(positions) > 0; i++ {
		var next []int
		for _, at := range positions {
			for ; at < len(pattern) && pattern[at] == '*'; at++ {
				next = append(next, at)
			}
			if at < len(pattern) && (pattern[at] == '?' || pattern[at] == start[i]) {
				next = append(next, at+1)
			}
		}
		slices.Sort(next)
		positions = slices.Compact(next)
	}
	for _, at := range positions {
		if rest := pattern[at:]; rest != "" {
			wildcards := strings.NewReplacer(`\*`, "*", `\?`, "?", "_", "[_./ ]")
			globs = append(globs, wildcards.Replace(glob.QuoteMeta(rest)))
		}
	}
	return globs
}
