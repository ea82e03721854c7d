package dialect

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
)

// ByPath returns the dialect that a file has, going by its absolute path alone, or nil.
func ByPath(path string) *Dialect {
	if isOurName(path) {
		return nil
	}
	if isTOML(path) {
		return Named("codex")
	}
	return find(func(d *Dialect) bool { return !d.extendsOurs && d.hasPath(path) })
}

func (d *Dialect) hasPath(path string) bool {
	return d.isUserFile(path) || cutPathSuffix(path, d.projectFiles+" "+d.pathSuffixes) != ""
}

// IsUserFile reports whether an absolute path is that of a tool's user-level file.
func IsUserFile(path string) bool {
	return find(func(d *Dialect) bool { return d.isUserFile(path) }) != nil
}

func isOurName(path string) bool { return strings.HasSuffix(path, configfile.Name) }

func (d *Dialect) isUserFile(path string) bool {
	return slices.Contains(d.userPaths(), path)
}

// cutPathSuffix returns the folder that is left of a path without one of the suffixes, or "".
func cutPathSuffix(path, suffixes string) string {
	for suffix := range strings.FieldsSeq(suffixes) {
		if dir, found := strings.CutSuffix(path, filepath.FromSlash("/"+suffix)); found {
			return filepath.Clean(dir + string(filepath.Separator))
		}
	}
	return ""
}

// byContent returns the dialect whose key for servers a file's top level has. It returns nil if
// there is none, or if the file has one of our keys.
func byContent(top gjson.Result) *Dialect {
	if top.Get("mcpServers").Exists() || top.Get("imports").Exists() {
		return nil
	}
	return find(func(d *Dialect) bool { return d.holdsServers(top) })
}

func (d *Dialect) holdsServers(top gjson.Result) bool {
	return slices.ContainsFunc(strings.Fields(d.servers), func(path string) bool {
		return top.Get(path).IsObject() && !isEntry(top.Get(path)) // A bare server may be named "mcp".
	})
}

// byMarkers returns the first dialect that has a marker in the entry, or nil.
func byMarkers(entry gjson.Result) *Dialect {
	return find(func(d *Dialect) bool {
		return slices.ContainsFunc(d.splitMarkers, func(m marker) bool {
			return strings.Contains(entry.Raw, m.text) && (m.path == "" || entry.Get(m.path).Exists())
		})
	})
}

// marker is a text that an entry holds, and for a key its path. Each entry is asked for all of them, and the text
// is much quicker to look for.
type marker struct{ text, path string }

func splitMarkers(markers string) (split []marker) {
	for written := range strings.FieldsSeq(markers) {
		if written[0] == '$' {
			split = append(split, marker{text: written})
			continue
		}
		key, _, _ := strings.Cut(written, ".")
		split = append(split, marker{text: strings.Trim(key, "[]"), path: written})
	}
	return split
}
