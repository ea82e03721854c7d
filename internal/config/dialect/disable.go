package dialect

import (
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// disableSetting is a setting that disables servers or tools from outside their entries.
type disableSetting struct {
	// files are where it may be set, and path leads to it there; see File.settings.
	files, path string
	// apply marks the servers or tools that are disabled, given the setting of each file that has it.
	apply func(found []setting, servers []rawEntry)
	// projectOnly limits it to the servers of a project's file, and userOnly to the others.
	projectOnly, userOnly bool
}

// applyDisableSettings fails on a file that it cannot read, since that may disable anything.
func (f *File) applyDisableSettings(servers []rawEntry) error {
	for _, s := range f.Dialect.disableSettings {
		if s.projectOnly && !f.isProject || s.userOnly && f.isProject {
			continue
		}
		found, err := f.settings(s.files, s.path)
		if err != nil {
			return fault.From(err).Detail("that file says which servers and tools of %s are disabled", f.Dialect.Name)
		}
		if len(found) > 0 {
			s.apply(found, servers)
		}
	}
	return nil
}

// disable marks the servers that are among names, or if ifAmong is false, those that are not.
func disable(servers []rawEntry, file string, names []gjson.Result, ifAmong bool) {
	among := map[string]bool{}
	for _, name := range names {
		among[strings.ToLower(strings.TrimSpace(name.Str))] = true
	}
	isAmong := func(name string) bool { return among[strings.ToLower(name)] }
	for _, server := range servers {
		if slices.ContainsFunc(server.names, isAmong) == ifAmong {
			server.DisabledIn = file
		}
	}
}

func deniedServers(found []setting, servers []rawEntry) {
	for _, names := range found {
		disable(servers, names.file, names.Array(), true)
	}
}

func allowedServers(found []setting, servers []rawEntry) {
	for _, names := range found {
		disable(servers, names.file, names.Array(), false)
	}
}

// overrides reads entries by name, such as {"NAME": {"enabled": false}}, for what they take from the servers of
// those names. The keys are those of an entry's lists of tools, or "".
func overrides(deniedKey, allowedKey string) func([]setting, []rawEntry) {
	return func(found []setting, servers []rawEntry) {
		for _, entries := range found {
			byName := map[string]gjson.Result{}
			for name, entry := range entries.All() {
				byName[strings.ToLower(strings.TrimSpace(name.Str))] = entry
			}
			for _, server := range servers {
				keys := byName[strings.ToLower(server.Name)].Map()
				if keys["enabled"].Type == gjson.False || keys["disabled"].Type == gjson.True {
					server.DisabledIn = entries.file
				}
				server.denyTools(rawjson.Strings(keys[deniedKey])...)
				if keys[allowedKey].IsArray() {
					server.allowOnly(rawjson.Strings(keys[allowedKey]))
				}
			}
		}
	}
}

// denyTools disables the tools of these names.
func (e *Entry) denyTools(names ...string) {
	for _, name := range names {
		e.deniedTools = append(e.deniedTools, glob.QuoteMeta(name))
	}
}

// allowOnly disables every tool but those of these names.
func (e *Entry) allowOnly(names []string) { e.allowedTools = append(e.allowedTools, names) }

// deniedTools reads globs over names of the form PREFIX SERVER SEPARATOR TOOL:
// an array of those denied, or an object that gives each a verdict. There, one
// that allows a whole server undoes those before it.
func deniedTools(prefix, separator string) func([]setting, []rawEntry) {
	return func(found []setting, servers []rawEntry) {
		for _, rules := range found {
			for _, server := range servers {
				for _, name := range server.names {
					denied := deniedGlobs(rules.Result, prefix+identifier(name), separator)
					server.deniedTools = append(server.deniedTools, denied...)
				}
			}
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
