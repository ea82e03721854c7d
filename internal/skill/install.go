package skill

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/store"
)

// DefaultFolders are where the user's agents look for skills: the folder that
// they share, and Claude Code's own if it is in use.
func DefaultFolders() []string {
	folders := []string{filepath.Join(xdg.Home, ".agents", "skills")}
	if claude := os.Getenv("CLAUDE_CONFIG_DIR"); claude != "" {
		folders = append(folders, filepath.Join(configfile.Absolute("", claude), "skills"))
	} else if info, err := os.Stat(filepath.Join(xdg.Home, ".claude")); err == nil && info.IsDir() {
		folders = append(folders, filepath.Join(xdg.Home, ".claude", "skills"))
	}
	return folders
}

// Install saves the skill in each folder of skills, and returns the paths. It
// saves none if that would replace anyone's own writing.
func (s Skill) Install(folders []string) (paths []string, err error) {
	for _, folder := range folders {
		path := filepath.Join(folderOf(s.Name, folder), "SKILL.md")
		old, err := os.ReadFile(path)
		switch {
		case err == nil && !isUnedited(string(old)):
			return nil, fault.New(fault.Usage, "%s was not written by mcp-cli, or was edited since", path).
				Suggest("move it away, or give --install another folder")
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, cannotWrite(path, err)
		}
		paths = append(paths, path)
	}
	for _, path := range paths {
		if err := write(path, s.File()); err != nil {
			return nil, cannotWrite(path, err)
		}
	}
	return paths, nil
}

// folderOf returns a skill's own folder, given a folder of skills or that very one.
func folderOf(name, given string) string {
	if filepath.Base(given) == name {
		return filepath.Clean(given)
	}
	return filepath.Join(given, name)
}

func cannotWrite(path string, err error) error {
	return fault.New(fault.Usage, "cannot write %s: %v", path, fault.Reason(err)).
		Suggest("give --install a folder that you can write")
}

// isUnedited reports whether a file still ends with the checksum of the rest.
func isUnedited(file string) bool {
	file = strings.ReplaceAll(file, "\r\n", "\n") // as Git may check it out
	content := file[:max(0, len(file)-len(checksumLine("")))]
	return file == content+checksumLine(content)
}

// write replaces a file atomically. Unlike store.Write, it lets others read it, since a project's
// skills are not private.
func write(path, content string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	draft, err := store.NewDraft(path, 0o666)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.WriteString(content); err != nil {
		return err
	}
	return draft.Commit()
}
