package complete

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	configfile "mcp-cli/internal/config/file"
)

// flagValueCandidates completes the value of one of our flags, which may be nil.
func flagValueCandidates(f *cmdline.Flag, prefix, value string) []candidate {
	if f == nil {
		return nil
	}
	if f.TakesPath {
		return fileCandidates(prefix, value)
	}
	if path, isFile := strings.CutPrefix(value, "@"); isFile && (f.Long == "params" || f.Long == "args") {
		return fileCandidates(prefix+"@", path)
	}
	return nil
}

// expandPath does to a path what the shell will, short of running anything.
func expandPath(path string) string { return os.ExpandEnv(configfile.ExpandHome(path)) }

func fileCandidates(prefix, path string) (found []candidate) {
	typedDir, start := filepath.Split(path)
	dir := expandPath(typedDir)
	entries, _ := os.ReadDir(cmp.Or(dir, "."))
	for _, entry := range entries {
		name := entry.Name()
		isHidden := start == "" && name[0] == '.'
		if isHidden || !strings.HasPrefix(name, start) {
			continue
		}
		info, err := os.Stat(filepath.Join(dir, name))
		isDir := err == nil && info.IsDir()
		if isDir {
			name += "/"
		}
		found = append(found, candidate{word: prefix + typedDir + name, isPartial: isDir})
	}
	return found
}
