package dialect

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// File is a config file, ours or another tool's.
type File struct {
	Path string
	// Top is the whole content, as JSON.
	Top gjson.Result
	// Dialect is nil for our own format, and then there are no Entries.
	Dialect *Dialect
	Entries []*Entry
	// Dir is where relative paths start. For a tool's file that is the
	// project's root, or the working folder if the file is the user's.
	Dir string

	isProject bool
	// others are the tool's other files that were read for this one, by path.
	others map[string]gjson.Result
	// folders caches projectFolders.
	folders []string
	// extension caches the dialect that reads a file in our format at this path, or nil.
	extension     *Dialect
	findExtension sync.Once
}

// Entry is a server of another tool, in our keys.
type Entry struct {
	Name, JSON string
	Dialect    *Dialect
	// Path is the file that holds the entry. It may be another than the one that was opened, or "".
	Path string
	// DisabledIn is the file that disables the server from outside its entry. See also DeniedIn.
	DisabledIn string
	// Refusal says why the server must not run here.
	Refusal string
	// Env is what the tool adds to the server's environment, and PassedVariables names what it passes on of its own.
	Env             map[string]string
	PassedVariables []string

	// names are those that the tool's settings may call the server.
	names []string
	// deniedTools are globs for the tools that settings outside the entry disable.
	deniedTools []string
	// allowedTools are lists from such settings. A tool must be in each.
	allowedTools [][]string
	lists        serverLists
	// variables are those that the tool sets if the environment lacks them.
	variables map[string]string
}

// LookupEnv is os.LookupEnv with the variables that the entry's tool would set.
func (e *Entry) LookupEnv(name string) (string, bool) {
	if value, found := e.Env[name]; found {
		return value, true
	}
	if value, found := os.LookupEnv(name); found {
		return value, true
	}
	value, found := e.variables[name]
	return value, found
}

// Open reads the file at an absolute path, in the dialect that the path or
// else the content tells.
func Open(path string) (*File, error) {
	data, err := configfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse is Open for a file whose text has been read.
func Parse(path string, data []byte) (*File, error) {
	top, err := parse(path, data)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Top: top, Dialect: ByPath(path), Dir: filepath.Dir(path)}
	if d := f.Dialect; d != nil {
		if d.isUserFile(path) {
			f.Dir, _ = os.Getwd()
		} else if root := cutPathSuffix(path, d.projectFiles); root != "" {
			f.Dir = root
			f.isProject = true
		}
	}
	isUnknownName := f.Dialect == nil && !isOurName(path)
	isSharedName := strings.HasSuffix(path, "mcp.json") // Several tools use it, and do not agree on its keys.
	if isUnknownName || isSharedName {
		f.Dialect = cmp.Or(byContent(top), f.Dialect)
	}
	if f.Dialect == nil {
		return f, nil
	}
	if !top.IsObject() {
		return nil, fault.New(fault.ConfigInvalid, "%s must hold an object", path)
	}
	return f, f.readEntries()
}

func parse(path string, data []byte) (gjson.Result, error) {
	if isTOML(path) {
		return parseTOML(path, data)
	}
	return configfile.Parse(path, data)
}

// rawEntry is an Entry that is yet to be translated, with its value as its tool has it.
type rawEntry struct {
	*Entry
	value gjson.Result
	// project is the folder that the server runs in, or "" for one of the user's.
	project string
}

func (f *File) newRawEntry(name string, value gjson.Result, path string) rawEntry {
	return rawEntry{Entry: &Entry{Name: name, Dialect: f.Dialect, Path: path, names: []string{name}}, value: value}
}

func (f *File) readEntries() error {
	f.others = map[string]gjson.Result{}
	entries, err := f.rawEntries()
	if err == nil && f.Dialect.extend != nil {
		entries, err = f.Dialect.extend(f, entries)
	}
	if err != nil || len(entries) == 0 {
		return err
	}
	if err := f.applyDisableSettings(entries); err != nil {
		return err
	}
	inputs := inputDefaults(f.Top)
	variables := f.variables()
	for _, raw := range entries {
		raw.variables = variables
		t := translation{
			Entry:      raw.Entry,
			workspace:  cmp.Or(raw.project, f.Dir),
			defaultCwd: raw.project,
			dir:        filepath.Dir(f.Path),
			inputs:     inputs,
		}
		t.run(raw.value)
		raw.Name = withoutSlashes(raw.Name)
		f.Entries = append(f.Entries, raw.Entry)
	}
	return nil
}

// withoutSlashes makes a name from a registry usable in an address, where a slash starts the tool.
func withoutSlashes(name string) string { return strings.ReplaceAll(name, "/", "-") }

// rawEntries returns the servers in the first of the dialect's objects that the file has, and those
// that it keeps for this project. A later entry replaces an earlier one of its name.
func (f *File) rawEntries() ([]rawEntry, error) {
	var entries []rawEntry
	indexOf := map[string]int{}
	foundObject := false
	for path := range strings.FieldsSeq(f.Dialect.servers) {
		servers, project := f.lookUp(f.Top, path)
		if f.isProject && f.Dialect.mayBeBare && path == "mcpServers" {
			servers = serversOrBare(f.Top)
		}
		isAlternative := foundObject && project == ""
		if servers.Type == gjson.Null || isAlternative {
			continue
		}
		if !servers.IsObject() {
			return nil, fault.New(fault.ConfigInvalid, "%q in %s must be an object", path, f.Path)
		}
		foundObject = true
		if f.isProject {
			project = f.Dir
		}
		for name, value := range servers.All() {
			entry := f.newRawEntry(name.Str, value, f.Path)
			entry.project = project
			if i, isRepeated := indexOf[name.Str]; isRepeated {
				entries[i] = entry
			} else if !f.Dialect.isExtension(value) {
				indexOf[name.Str] = len(entries)
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

// serversOrBare returns a file's "mcpServers", or without that key the entries at its top level.
func serversOrBare(top gjson.Result) gjson.Result {
	if servers := top.Get("mcpServers"); servers.Exists() {
		return servers
	}
	isOther := func(member rawjson.Member) bool { return !isEntry(rawjson.Parse(member.Value)) }
	return rawjson.Parse(slices.DeleteFunc(rawjson.Members(rawjson.Bytes(top)), isOther).JSON())
}

func isEntry(value gjson.Result) bool {
	return value.IsObject() && (value.Get("command").Type == gjson.String || value.Get("url").Type == gjson.String)
}

// withOtherUserFiles adds the servers of the tool's other user-level files to those of one.
func withOtherUserFiles(f *File, servers []rawEntry) ([]rawEntry, error) {
	if !f.Dialect.isUserFile(f.Path) {
		return servers, nil
	}
	found, err := f.settings(f.Dialect.userFiles, f.Dialect.servers)
	isTaken := map[string]bool{}
	for _, server := range servers {
		isTaken[server.Name] = true
	}
	for _, entries := range found {
		for name, value := range entries.All() {
			if entries.IsObject() && !isTaken[name.Str] {
				isTaken[name.Str] = true
				servers = append(servers, f.newRawEntry(name.Str, value, entries.file))
			}
		}
	}
	return servers, err
}

// isExtension reports whether an entry only configures a server that the tool itself provides.
func (d *Dialect) isExtension(entry gjson.Result) bool {
	return d.hasExtensions && !entry.Get("command").Exists() && !entry.Get("url").Exists()
}

// lookUp follows a gjson path from a dialect's definition. In place of PROJECT it tries the file's
// folder and then the root of that folder's repository, and returns the one that it used.
func (f *File) lookUp(top gjson.Result, path string) (_ gjson.Result, project string) {
	before, after, isPerProject := strings.Cut(path, ".PROJECT.")
	if !isPerProject {
		return top.Get(path), ""
	}
	for _, dir := range []string{f.Dir, configfile.Target(f.Dir), repositoryRoot(configfile.Target(f.Dir))} {
		if value := top.Get(before + "." + gjson.Escape(filepath.ToSlash(dir)) + "." + after); value.Exists() {
			return value, dir
		}
	}
	return gjson.Result{}, ""
}

// repositoryRoot returns dir itself outside a Git repository.
func repositoryRoot(dir string) string {
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return root
		}
	}
	return dir
}

// TranslateIfForeign translates an entry of a file in our format if it is plainly in another
// tool's, as in a renamed copy of that tool's file. Otherwise it returns nil.
func (f *File) TranslateIfForeign(entry string) *Entry {
	if isOurName(f.Path) {
		return nil
	}
	f.findExtension.Do(func() {
		f.extension = find(func(d *Dialect) bool { return d.extendsOurs && d.hasPath(f.Path) })
	})
	if d := f.extension; d != nil {
		t := newLoneTranslation(d, f.Dir, nil)
		t.defaultCwd = f.Dir
		t.run(gjson.Parse(entry))
		return t.Entry
	}
	return translateLone(nil, gjson.Parse(entry), f.Dir, nil)
}

// translateLone translates an entry outside its tool's file. If d is nil, the entry's markers
// choose the dialect, and the result is nil if it has none.
func translateLone(d *Dialect, value gjson.Result, workspace string, inputs map[string]string) *Entry {
	d = cmp.Or(d, byMarkers(value))
	if d == nil {
		return nil
	}
	t := newLoneTranslation(d, workspace, inputs)
	t.run(value)
	return t.Entry
}

func newLoneTranslation(d *Dialect, workspace string, inputs map[string]string) *translation {
	return &translation{
		Entry:             &Entry{Dialect: d},
		workspace:         workspace,
		dir:               workspace,
		inputs:            inputs,
		keepsOurVariables: true,
	}
}
