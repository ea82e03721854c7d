// Package dialect reads other tools' config files, and rewrites their entries
// in our own keys and variables.
package dialect

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/store"
)

// Dialect is one tool's way to list servers. Its strings are lists, split at spaces.
type Dialect struct {
	Name string
	// userFiles are the possible paths of the user-level file; see expandPaths.
	userFiles string
	// packagedFile is a glob below %LOCALAPPDATA% for the user-level file of an MSIX package, which comes first.
	packagedFile string
	// projectFiles are the possible paths of a project's file, from its root.
	projectFiles string
	// pathSuffixes are other ends of a path that identify the dialect.
	pathSuffixes string
	// servers are the gjson paths of the objects that hold entries. PROJECT
	// stands for the project's folder, and such entries win.
	servers string
	// markers identify the dialect from a single entry. Each is a gjson path that exists in the
	// entry, or, if it starts with $, text that the entry contains.
	markers      string
	splitMarkers []marker
	// variables are the forms that strings may hold; see rewrite.
	variables string
	// types renames values of "type". An empty one leaves the transport open.
	types map[string]string
	// rules translate the keys that differ from ours. A key without a rule is taken as ours.
	rules []rule
	// ignored are the tool's keys that mean nothing to us.
	ignored string
	// disableSettings disable servers and tools from outside their entries.
	disableSettings []disableSetting
	// envFiles are the user-level files from which the tool sets variables; see File.variables.
	envFiles string
	// projectVariable is one that the tool sets to the project's folder, or "".
	projectVariable string
	// extend adds the servers that the tool keeps outside the file. It may be nil.
	extend func(*File, []rawEntry) ([]rawEntry, error)
	// LimitsEnv means that the tool passes its servers only part of its environment.
	LimitsEnv bool
	// mayBeBare means that a project's file may have its entries at the top level.
	mayBeBare bool
	// extendsOurs means that its files are read as ours, with their imports, and only their entries are translated.
	extendsOurs bool
	// hasExtensions means that an entry with no command or URL only
	// configures a server that the tool itself provides.
	hasExtensions bool
}

// Named returns the dialect of that tool, or nil.
func Named(name string) *Dialect {
	return find(func(d *Dialect) bool { return d.Name == name })
}

// Names returns the tools' names.
func Names() (names []string) {
	for _, d := range All() {
		names = append(names, d.Name)
	}
	return names
}

func find(matches func(*Dialect) bool) *Dialect {
	all := All()
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

// Keys returns the keys of an entry that the dialect has beside ours.
func (d *Dialect) Keys() []string {
	keys := strings.Fields(d.ignored)
	for _, r := range d.rules {
		keys = append(keys, r.from)
	}
	return keys
}

// Resolve returns the absolute path that a tool's name or a path means. A
// relative path starts at dir, or at the working folder if that is empty.
func Resolve(dir, nameOrPath string) string {
	if !strings.ContainsAny(nameOrPath, "./") {
		if d := Named(nameOrPath); d != nil {
			return d.UserFile()
		}
	}
	return configfile.Absolute(dir, nameOrPath)
}

// UserFile returns the path of the tool's user-level file, which may not exist.
func (d *Dialect) UserFile() string {
	paths := d.userPaths()
	if i := slices.IndexFunc(paths, store.IsFile); i >= 0 {
		return paths[i]
	}
	return paths[0]
}

// userPaths returns the possible paths of the user-level file, the first choice first.
func (d *Dialect) userPaths() (paths []string) {
	if local := os.Getenv("LOCALAPPDATA"); local != "" && d.packagedFile != "" {
		packaged, _ := fs.Glob(os.DirFS(local), d.packagedFile)
		for _, path := range packaged {
			paths = append(paths, filepath.Join(local, path))
		}
	}
	return append(paths, expandPaths(d.userFiles, nil)...)
}

// ProjectFiles returns the tool's files in the working folder.
func (d *Dialect) ProjectFiles() (paths []string) {
	for name := range strings.FieldsSeq(d.projectFiles) {
		path := configfile.Absolute("", name)
		// In the home folder, a project's path may lead to the user-level file.
		if store.IsFile(path) && configfile.Target(path) != configfile.Target(d.UserFile()) {
			paths = append(paths, path)
		}
	}
	return paths
}

// expandPaths makes each path of a list absolute. A path may start with ~, ${VARIABLE:-default},
// ${SETTINGS} for the system's folder of settings, or ${NAME} for a name in given.
func expandPaths(list string, given map[string]string) (paths []string) {
	valueOf := func(name string) string {
		if name == "SETTINGS" {
			dir, _ := os.UserConfigDir()
			return cmp.Or(dir, "~/.config")
		}
		if name, fallback, isVariable := strings.Cut(name, ":-"); isVariable {
			return cmp.Or(os.Getenv(name), fallback)
		}
		return given[name]
	}
	for path := range strings.FieldsSeq(list) {
		paths = append(paths, filepath.Clean(configfile.Absolute("", os.Expand(path, valueOf))))
	}
	return paths
}
