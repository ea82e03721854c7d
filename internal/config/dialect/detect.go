package dialect

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
)

// ByPath returns the dialect that an absolute path tells, or nil.
func ByPath(path string) *Dialect {
	if isOurName(path) {
		return nil
	}
	if isTOML(path) {
		return Named("codex")
	}
	return find(func(d *Dialect) bool { return d.isUserFile(path) || cutEnding(path, d.project+" "+d.endings) != "" })
}

func isOurName(path string) bool { return strings.HasSuffix(path, configfile.Name) }

func (d *Dialect) isUserFile(path string) bool { return slices.Contains(locate(d.user, nil), path) }

// cutEnding returns the folder in which path is one of endings, or "".
func cutEnding(path, endings string) string {
	for ending := range strings.FieldsSeq(endings) {
		if dir, found := strings.CutSuffix(path, filepath.FromSlash("/"+ending)); found {
			return filepath.Clean(dir + string(filepath.Separator))
		}
	}
	return ""
}

// byContent returns the dialect that keeps servers where top has some, or nil.
func byContent(top gjson.Result) *Dialect {
	if top.Get("mcpServers").Exists() || top.Get("imports").Exists() {
		return nil
	}
	return find(func(d *Dialect) bool { return d.holdsServers(top) })
}

func (d *Dialect) holdsServers(top gjson.Result) bool {
	return slices.ContainsFunc(strings.Fields(d.servers), func(path string) bool { return top.Get(path).IsObject() })
}

// byMarks returns the dialect that a lone entry gives away, or nil.
func byMarks(entry gjson.Result) *Dialect {
	return find(func(d *Dialect) bool {
		return slices.ContainsFunc(strings.Fields(d.marks), func(mark string) bool {
			if mark[0] == '$' {
				return strings.Contains(entry.Raw, mark)
			}
			return entry.Get(mark).Exists()
		})
	})
}
