package dialect

import (
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

// Pasted returns the servers in JSON as a README prints it: a whole config of
// any dialect, entries by name, or one entry, whose Name is then empty.
func Pasted(top gjson.Result) (entries []*Entry) {
	if top.Get("mcp.servers").IsObject() { // VS Code's settings nest it so, like OpenCode.
		top = top.Get("mcp")
	}
	workspace, _ := os.Getwd()
	d, inputs := byContent(top), inputDefaults(top)
	add := func(name string, value gjson.Result) {
		entry := cmp.Or(adopt(cmp.Or(byMarks(value), d), value, workspace, inputs), &Entry{JSON: value.Raw})
		entry.Name = addressable(name)
		entries = append(entries, entry)
	}
	servers := top.Get("mcpServers")
	if d != nil {
		paths := strings.Fields(d.servers)
		servers = top.Get(paths[len(paths)-1])
	}
	if !servers.Exists() {
		for _, value := range top.All() {
			if !value.IsObject() || top.Get("command.path").Exists() {
				add("", top)
				return entries
			}
		}
		servers = top
	}
	if servers.IsObject() {
		for name, value := range servers.All() {
			add(name.Str, value)
		}
	}
	return entries
}
