package dialect

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
)

const pluginRootVariable = "CLAUDE_PLUGIN_ROOT"

// plugin is an installed plugin of Claude Code.
type plugin struct {
	// id is NAME@MARKETPLACE.
	id, root  string
	isEnabled bool
	// disabledIn is the file that turns it off, if one does.
	disabledIn string
}

// withPlugins adds the servers of the enabled plugins to the user's. The servers of a file that was given by its
// path and is a plugin's become that plugin's.
func withPlugins(f *File, servers []rawEntry) ([]rawEntry, error) {
	plugins, err := f.installedPlugins()
	if err != nil {
		return nil, err
	}
	if f.isProject {
		f.markIfPlugin(plugins, servers)
		return servers, nil
	}
	if !f.Dialect.isUserFile(f.Path) {
		return servers, nil
	}
	isTaken := map[string]bool{}
	for _, server := range servers {
		isTaken[server.Name] = true
	}
	for _, p := range plugins {
		if !p.isEnabled {
			continue
		}
		for _, server := range f.serversOf(p) {
			p.adopt(server)
			if isTaken[server.Name] {
				server.Name = p.name() + "-" + server.Name
			}
			if !isTaken[server.Name] {
				isTaken[server.Name] = true
				servers = append(servers, server)
			}
		}
	}
	return servers, nil
}

func (f *File) markIfPlugin(plugins []plugin, servers []rawEntry) {
	isHere := func(p plugin) bool { return configfile.Target(p.root) == configfile.Target(f.Dir) }
	owner := plugin{root: f.Dir}
	if i := slices.IndexFunc(plugins, isHere); i >= 0 {
		owner = plugins[i]
	} else if !strings.Contains(f.Top.Raw, "${"+pluginRootVariable+"}") {
		return
	}
	for _, server := range servers {
		owner.adopt(server)
	}
}

func (p plugin) name() string {
	name, _, _ := strings.Cut(p.id, "@")
	return name
}

// adopt gives a server the plugin's variables, and the name that Claude Code's settings call it.
func (p plugin) adopt(server rawEntry) {
	server.Env = map[string]string{pluginRootVariable: p.root}
	if p.id == "" {
		return
	}
	folder := strings.ReplaceAll(identifier(strings.ReplaceAll(p.id, "@", "-")), "_", "-")
	server.Env["CLAUDE_PLUGIN_DATA"] = filepath.Join(expandPaths(claudeHome, nil)[0], "plugins", "data", folder)
	server.names = append(server.names, "plugin:"+p.name()+":"+server.Name)
	server.DisabledIn = p.disabledIn
}

// installedPlugins returns those that the user has installed for every project, or for this one.
func (f *File) installedPlugins() (plugins []plugin, _ error) {
	// Without a readable list there are no plugins, and the other servers still work.
	lists, _ := f.settings(claudePlugins, "plugins")
	if len(lists) == 0 {
		return nil, nil
	}
	switches, err := f.settings(claudeRules, "enabledPlugins")
	if err != nil {
		return nil, err
	}
	for id, installations := range lists[0].All() {
		root, isForProject := f.installation(installations)
		if !filepath.IsAbs(root) {
			continue
		}
		p := plugin{id: id.Str, root: filepath.Clean(root)}
		for _, found := range switches { // The last wins, but a cloned project turns on nothing.
			state := found.Get(gjson.Escape(p.id))
			if state.Type == gjson.False {
				p.isEnabled, p.disabledIn = false, found.file
			} else if state.Type == gjson.True && (!found.isProject || isForProject) {
				p.isEnabled, p.disabledIn = true, ""
			}
		}
		plugins = append(plugins, p)
	}
	return plugins, nil
}

// installation returns the folder of a plugin's copy for this project, or else of the one for all.
func (f *File) installation(installations gjson.Result) (root string, isForProject bool) {
	for _, one := range installations.Array() { // The list's first version has one object in place of the array.
		project := one.Get("projectPath").Str
		isHere := func(folder string) bool { return configfile.Target(folder) == configfile.Target(project) }
		if project == "" {
			root = one.Get("installPath").Str
		} else if slices.ContainsFunc(f.projectFolders(), isHere) {
			return one.Get("installPath").Str, true
		}
	}
	return root, false
}

// serversOf returns the servers in a plugin's .mcp.json, and those that its manifest holds or names the files of.
// A file that cannot be read gives one server, which fails with the reason.
func (f *File) serversOf(p plugin) (servers []rawEntry) {
	byName := map[string]rawEntry{}
	add := func(path string, entries gjson.Result, err error) {
		if err != nil {
			broken := f.newRawEntry(p.name(), gjson.Parse("{}"), path)
			broken.Refusal = err.Error()
			byName[p.name()] = broken
		}
		for name, value := range entries.Map() {
			byName[name] = f.newRawEntry(name, value, path)
		}
	}
	addFile := func(name string) {
		path := configfile.Absolute(p.root, strings.ReplaceAll(name, "${"+pluginRootVariable+"}", p.root))
		top, err := f.parseOther(path)
		add(path, serversOrBare(top), err)
	}
	addFile(".mcp.json")
	manifest := filepath.Join(p.root, ".claude-plugin", "plugin.json")
	top, err := f.parseOther(manifest)
	add(manifest, gjson.Result{}, err)
	for _, given := range top.Get("mcpServers").Array() {
		if given.IsObject() {
			add(manifest, given, nil)
		} else if strings.HasSuffix(given.Str, ".json") {
			addFile(given.Str)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		servers = append(servers, byName[name])
	}
	return servers
}
