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

// toggle is a setting that disables servers or tools from outside their entries.
type toggle struct {
	// files may also start with ${FILE}, the one being read, or ${PROJECT}.
	files, path string
	apply       func(setting gjson.Result, file string, servers []listed)
	projectOnly bool
}

// applySwitches fails on a file that it cannot read, since that may disable anything.
func (f *File) applySwitches(servers []listed) error {
	if len(f.Dialect.switches) == 0 {
		return nil
	}
	read, projects := map[string]gjson.Result{f.Path: f.Top}, []string{f.Dir, repositoryRoot(f.Dir)}
	for _, s := range f.Dialect.switches {
		if s.projectOnly && !f.isProject {
			continue
		}
		var paths []string
		for _, project := range projects {
			paths = append(paths, locate(s.files, map[string]string{"FILE": f.Path, "PROJECT": project})...)
		}
		slices.Sort(paths)
		for _, path := range slices.Compact(paths) {
			top, isRead := read[path]
			if !isRead && store.IsFile(path) {
				var err error
				if top, err = parseSettings(path); err != nil {
					return fault.From(err).Detail("that file says which servers and tools of %s are disabled", f.Dialect.Name)
				}
			}
			read[path] = top
			if setting, _ := f.lookUp(top, s.path); setting.IsArray() || setting.IsObject() {
				s.apply(setting, path, servers)
			}
		}
	}
	return nil
}

// parseSettings takes an empty file for one without settings.
func parseSettings(path string) (gjson.Result, error) {
	data, err := configfile.ReadText(path)
	if err != nil || strings.TrimSpace(string(data)) == "" {
		return gjson.Result{}, err
	}
	return configfile.Parse(path, data)
}

// disable switches off the servers that are, or are not, among names.
func disable(servers []listed, file string, names []gjson.Result, ifAmong bool) {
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

func deniedServers(names gjson.Result, file string, servers []listed) {
	disable(servers, file, names.Array(), true)
}

func allowedServers(names gjson.Result, file string, servers []listed) {
	disable(servers, file, names.Array(), false)
}

// serverStates reads {"NAME": {"enabled": false}}.
func serverStates(states gjson.Result, file string, servers []listed) {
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
func deniedTools(prefix, separator string) func(gjson.Result, string, []listed) {
	return func(rules gjson.Result, _ string, servers []listed) {
		for _, server := range servers {
			name := prefix + identifier(server.Name)
			var denied []string
			for pattern, verdict := range rules.All() {
				if rules.IsArray() {
					pattern = verdict
				}
				tools := remainders(pattern.Str, name+separator)
				if pattern.Str == name {
					tools = []string{"*"}
				}
				if rules.IsArray() || verdict.Type == gjson.False || verdict.Str == "deny" {
					denied = append(denied, tools...)
				} else if slices.Contains(tools, "*") && verdict.Type != gjson.JSON {
					denied = nil
				}
			}
			server.deniedTools = append(server.deniedTools, denied...)
		}
	}
}

// remainders returns globs for what may follow start in a name that pattern
// matches. Its wildcards are * and ?, and its "_" may stand for punctuation.
func remainders(pattern, start string) (globs []string) {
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
			globs = append(globs, strings.NewReplacer(`\*`, "*", `\?`, "?", "_", "[_./ ]").Replace(glob.QuoteMeta(rest)))
		}
	}
	return globs
}
