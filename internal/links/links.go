// Package links makes a server a command of its own: a symlink to this binary,
// with a record of what the name means.
package links

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/adrg/xdg"

	"mcp-cli/internal/build"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
)

const version = 1

// Link is the record of one name.
type Link struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	// Path is the symlink.
	Path   string `json:"path"`
	Config string `json:"config"`
	Server string `json:"server"`
	// Call is set if a tool's name alone calls it. Otherwise that inspects it.
	Call bool `json:"call,omitempty"`
}

func recordPath(name string) string {
	return filepath.Join(xdg.DataHome, "mcp-cli", "links", name+".json")
}

func commandName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".exe") }

func executable() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(self)
}

// Invoked returns the link that program, a process's first argument, stands
// for. It is nil for the binary itself, under whatever name.
func Invoked(program string) (*Link, error) {
	name := commandName(program)
	if name == build.Name {
		return nil, nil
	}
	if self, _ := executable(); commandName(self) == name {
		return nil, nil
	}
	return load(name)
}

func load(name string) (*Link, error) {
	data, err := os.ReadFile(recordPath(name))
	if err != nil {
		return nil, nil //nolint:nilerr // Anyone may give the binary a shorter name.
	}
	link := new(Link)
	if json.Unmarshal(data, link) != nil || link.Version != version {
		return nil, fault.New(fault.ConfigInvalid,
			"the record of the link %s is damaged, or of another version", name).
			Suggest("remove %s, and run mcp-cli link again", recordPath(name))
	}
	return link, nil
}

// At returns the link that a file is, or nil.
func At(path string) *Link {
	link, _ := Invoked(path)
	if link == nil {
		return nil
	}
	self, _ := executable()
	target, err := filepath.EvalSymlinks(path)
	isOurBinary := target == self || commandName(target) == build.Name
	if err != nil || !isOurBinary {
		return nil
	}
	return link
}

// ShadowedProgram returns the real program that the link hides by having its name. It
// searches the folders in path before the caller's PATH.
func (l *Link) ShadowedProgram(path string) (string, error) {
	for _, dir := range append(filepath.SplitList(path), filepath.SplitList(os.Getenv("PATH"))...) {
		program, err := exec.LookPath(filepath.Join(dir, l.Name))
		if err == nil && filepath.IsAbs(program) && At(program) == nil {
			return program, nil
		}
	}
	return "", fault.New(fault.ConnectionFailed, "the only %s on the PATH is the link %s", l.Name, l.Path).
		Suggest("install the program, or give its full path")
}

// Create makes the link in dir, and sets its Path. It overwrites nothing, but a link to the same server takes
// the new Call.
func (l *Link) Create(dir string) error {
	self, err := executable()
	if err != nil {
		return err
	}
	const rename = "choose another name with --name"
	if !isValidName(l.Name) || l.Name == commandName(self) {
		return fault.New(fault.Usage, "%q cannot be the name of a link", l.Name).Suggest(rename)
	}
	l.Version = version
	l.Path = filepath.Join(dir, l.Name)
	if runtime.GOOS == "windows" {
		l.Path += ".exe"
	}
	earlier, err := load(l.Name)
	if err != nil {
		return err
	}
	isSame := earlier != nil && earlier.Config == l.Config && earlier.Server == l.Server
	if earlier != nil && !isSame && exists(earlier.Path) {
		return fault.New(fault.Usage, "%s already means %s in %s", earlier.Path, earlier.Server, earlier.Config).
			Suggest("remove it, or " + rename)
	}
	if err = os.MkdirAll(dir, 0o755); err == nil {
		err = os.Symlink(self, l.Path)
	}
	if errors.Is(err, fs.ErrExist) {
		if target, _ := filepath.EvalSymlinks(l.Path); isSame && target == self {
			return l.save()
		}
		return fault.New(fault.Usage, "%s exists", l.Path).Suggest("remove it, or " + rename)
	}
	if err != nil {
		return fault.New(fault.Usage, "cannot make %s: %v", l.Path, errors.Unwrap(err)).
			Suggest("name a folder that you can write with --dir")
	}
	if err = l.save(); err != nil {
		_ = os.Remove(l.Path)
	}
	return err
}

func (l *Link) save() error {
	if err := store.Write(recordPath(l.Name), rawjson.Marshal(l)); err != nil {
		return fault.New(fault.Usage, "cannot store what %s means: %v", l.Name, err).
			Suggest("set XDG_DATA_HOME to a folder that you can write")
	}
	return nil
}

func isValidName(name string) bool {
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "-") {
		return false
	}
	// A name with a folder or with .exe would not be found again by Invoked.
	return name == filepath.Base(name) && name == commandName(name) && name != build.Name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
