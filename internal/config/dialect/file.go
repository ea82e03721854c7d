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
	Top  gjson.Result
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
	// DisabledIn is the file that switches the server off from outside its entry.
	DisabledIn string
	// Refusal says why the server must not run here.
	Refusal string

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
		} else if root := cutEnding(path, d.project); root != "" {
			f.Dir, f.isProject = root, true
		}
	}
	// Several tools call their file mcp.json, and do not agree on its keys.
	if f.Dialect == nil && !isOurName(path) || strings.HasSuffix(path, "mcp.json") {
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

// listed is an entry as its tool has it.
type listed struct {
	*Entry
	value gjson.Result
	// home is the project that the server belongs to, and runs in.
	home string
}

func (f *File) readEntries() error {
	all, err := f.list()
	if err == nil && len(all) > 0 {
		err = f.applySwitches(all)
	}
	if err != nil {
		return err
	}
	inputs := inputDefaults(f.Top)
	for _, one := range all {
		t := translation{Entry: one.Entry, workspace: cmp.Or(one.home, f.Dir), home: one.home, dir: filepath.Dir(f.Path), inputs: inputs}
		t.run(one.value)
		one.Name = addressable(one.Name)
		f.Entries = append(f.Entries, one.Entry)
	}
	return nil
}

// addressable replaces the slashes that names from a registry have.
func addressable(name string) string { return strings.ReplaceAll(name, "/", "-") }

func (f *File) list() (all []listed, _ error) {
	position, isListed := map[string]int{}, false
	for path := range strings.FieldsSeq(f.Dialect.servers) {
		servers, home := f.lookUp(f.Top, path)
		if servers.Type == gjson.Null || isListed && home == "" {
			continue
		}
		if !servers.IsObject() {
			return nil, fault.New(fault.ConfigInvalid, "%q in %s must be an object", path, f.Path)
		}
		isListed = true
		if f.isProject {
			home = f.Dir
		}
		for name, value := range servers.All() {
			one := listed{&Entry{Name: name.Str, Dialect: f.Dialect}, value, home}
			if i, isRepeated := position[name.Str]; isRepeated {
				all[i] = one
			} else if !f.Dialect.hasExtensions || value.Get("command").Exists() || value.Get("url").Exists() {
				position[name.Str], all = len(all), append(all, one)
			}
		}
	}
	return all, nil
}

// lookUp follows a path of the table. For PROJECT it tries the file's folder
// and then the root of that folder's repository, and returns the one it used.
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

// Adopt rewrites an entry of a file in our format if it is plainly in another
// tool's, as in a renamed copy of that tool's file. Otherwise it returns nil.
func (f *File) Adopt(entry string) *Entry {
	if isOurName(f.Path) {
		return nil
	}
	return adopt(nil, gjson.Parse(entry), f.Dir, nil)
}

func adopt(d *Dialect, value gjson.Result, workspace string, inputs map[string]string) *Entry {
	if d = cmp.Or(d, byMarks(value)); d == nil {
		return nil
	}
	t := translation{Entry: &Entry{Dialect: d}, workspace: workspace, dir: workspace, inputs: inputs, keepsOurVariables: true}
	t.run(value)
	return t.Entry
}
