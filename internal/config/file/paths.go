// Package file finds, reads and edits config files as text.
package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/adrg/xdg"
)

// Name is what our own config is called.
const Name = "mcp_servers.json"

// SearchPaths returns where a config is looked for, in order. All but the first are the user's.
func SearchPaths() []string {
	places := []string{"./" + Name, filepath.Join(xdg.Home, "."+Name)}
	dotConfig := filepath.Join(xdg.Home, ".config") // on macOS too, unlike xdg.ConfigHome
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" && dir != dotConfig {
		places = append(places, filepath.Join(dir, "mcp", Name))
	}
	return append(places, filepath.Join(dotConfig, "mcp", Name))
}

// UserPaths returns where the user's own config is looked for, in order.
func UserPaths() []string { return SearchPaths()[1:] }

// First returns the first of places that exists, or else where a user's new config goes.
func First(places []string) string {
	for _, place := range places {
		if _, err := os.Stat(place); !IsMissing(err) {
			return place
		}
	}
	return SearchPaths()[2] // This is the one in $XDG_CONFIG_HOME, or else in ~/.config.
}

// IsMissing reports whether err says that there is no such file.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Absolute expands a leading ~, and starts a relative path at dir, or at the
// working folder if that is empty.
func Absolute(dir, path string) string {
	path = ExpandHome(path)
	if filepath.IsAbs(path) {
		return path
	}
	if dir == "" {
		dir, _ = os.Getwd()
	}
	return filepath.Join(dir, path)
}

// ExpandHome expands a leading ~.
func ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, "~"+string(filepath.Separator)) {
		return filepath.Join(xdg.Home, path[1:])
	}
	return path
}

// Target returns the file that an absolute path leads to through symlinks,
// even if that file does not exist yet.
func Target(path string) string {
	const maxLinks = 40
	for range maxLinks {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = next
	}
	return path
}
