package dialect

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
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
}

// Entry is a server of another tool, in our keys.
type Entry struct {
	Name, JSON string
	Dialect    *Dialect
	// DisabledIn is the file that disables the server from outside its entry.
	DisabledIn string
	// Refusal says why the server must not run here.
	Refusal string

	// deniedTools are globs for the tools that settings outside the entry disable.
	deniedTools []string
}

// Open reads the file at an absolute path, in the dialect that the path or
// else the content tells.
func Open(path string) (*File, error) {
	top, err := parseFile(path)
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

func parseFile(path string) (gjson.Result, error) {
	data, err := configfile.ReadText(path)
	if err != nil {
		return gjson.Result{}, err
	}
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

func (f *File) readEntries() error {
	entries, err := f.rawEntries()
	if err != nil || len(entries) == 0 {
		return err
	}
	if err := f.applyDisableSettings(entries); err != nil {
		return err
	}
	inputs := inputDefaults(f.Top)
	for _, raw := range entries {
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
			entry := rawEntry{Entry: &Entry{Name: name.Str, Dialect: f.Dialect}, value: value, project: project}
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
	return translateLone(nil, gjson.Parse(entry), f.Dir, nil)
}

// translateLone translates an entry outside its tool's file. If d is nil, the entry's markers
// choose the dialect, and the result is nil if it has none.
func translateLone(d *Dialect, value gjson.Result, workspace string, inputs map[string]string) *Entry {
	d = cmp.Or(d, byMarkers(value))
	if d == nil {
		return nil
	}
	t := translation{
		Entry:             &Entry{Dialect: d},
		workspace:         workspace,
		dir:               workspace,
		inputs:            inputs,
		keepsOurVariables: true,
	}
	t.run(value)
	return t.Entry
}
