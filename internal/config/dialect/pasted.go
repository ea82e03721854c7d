package dialect

import (
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

// Pasted returns the servers in JSON as a README prints it: a whole config of
// any dialect, entries by name, or one entry, whose Name is then empty.
func Pasted(top gjson.Result) []*Entry {
	if top.Get("mcp.servers").IsObject() { // VS Code's settings nest it so, like OpenCode.
		top = top.Get("mcp")
	}
	workspace, _ := os.Getwd()
	d := byContent(top)
	inputs := inputDefaults(top)
	translate := func(name string, value gjson.Result) *Entry {
		entry := translateLone(cmp.Or(byMarkers(value), d), value, workspace, inputs)
		if entry == nil {
			entry = &Entry{JSON: value.Raw}
		}
		entry.Name = withoutSlashes(name)
		return entry
	}

	servers := top.Get("mcpServers")
	if d != nil {
		paths := strings.Fields(d.servers)
		servers = top.Get(paths[len(paths)-1])
	}
	if !servers.Exists() {
		if isLoneEntry(top) {
			return []*Entry{translate("", top)}
		}
		servers = top
	}
	if !servers.IsObject() {
		return nil
	}
	var entries []*Entry
	for name, value := range servers.All() {
		entries = append(entries, translate(name.Str, value))
	}
	return entries
}

// isLoneEntry tells one entry from an object of entries by name, whose members are all objects.
func isLoneEntry(top gjson.Result) bool {
	for _, value := range top.All() {
		if !value.IsObject() {
			return true
		}
	}
	return top.Get("command.path").Exists() // In Zed's entries, even the command is an object.
}
