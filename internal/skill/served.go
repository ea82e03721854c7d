package skill

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/skill/manifest"
)

// recordFile, in the folder of a server's own skill, says where that came from and what it held.
const (
	recordFile    = ".mcp-cli.json"
	recordVersion = 1
)

type record struct {
	Version int    `json:"version"`
	Server  string `json:"server"`
	URI     string `json:"uri"`
	// Files has each file's digest by its path.
	Files map[string]string `json:"files"`
}

// Served is a skill that a server offers through MCP's Skills extension.
type Served struct {
	Server string
	*manifest.Manifest
}

// Grants names what an agent's host would act on in the installed skill, beyond showing its instructions.
func (s Served) Grants() (grants []string) {
	for _, key := range []string{"allowed-tools", "hooks"} {
		if value := s.Frontmatter.Get(key); value.Exists() {
			grants = append(grants, key+": "+value.Raw)
		}
	}
	for _, file := range s.Paths() {
		if file != manifest.MainFile && strings.EqualFold(path.Base(file), manifest.MainFile) {
			grants = append(grants, "another skill: "+file)
		} else if strings.Contains("/"+file, "/.") { // Hosts look for plugins and settings in such files.
			grants = append(grants, "a hidden file: "+file)
		}
	}
	return grants
}

// CheckInstall says why the skill cannot be saved in each of the folders of skills. It needs none of its files.
func (s Served) CheckInstall(folders []string) error {
	if s.IsDynamic() {
		return fault.New(fault.Usage, "%s makes the skill %s as it is read, so its files cannot be verified",
			s.Server, s.Name).Suggest("read it without --install")
	}
	if !s.IsWithinLimits() {
		return fault.New(fault.TooLarge, "the skill %s is over the limit of %d files or %d MiB",
			s.Name, manifest.MaxFiles, manifest.MaxBytes>>20).Suggest("read its files one by one, without --install")
	}
	for _, folder := range folders {
		target := folderOf(s.Name, folder)
		if err := s.checkReplaceable(target); err != nil {
			return fault.New(fault.Usage, "%s is not replaced: %v", target, err).
				Suggest("move it away, or give --install another folder")
		}
	}
	return nil
}

// checkReplaceable fails unless a folder is missing, or holds this very skill as it was installed.
func (s Served) checkReplaceable(target string) error {
	info, err := os.Lstat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fault.Reason(err)
	}
	var installed record
	data, _ := os.ReadFile(filepath.Join(target, recordFile))
	if !info.IsDir() || json.Unmarshal(data, &installed) != nil || installed.Version != recordVersion {
		return errors.New("it is not a server's skill that this mcp-cli installed")
	}
	if installed.Server != s.Server || installed.URI != s.URI() {
		return errors.New("it holds " + installed.URI + " of the server " + installed.Server)
	}
	files := os.DirFS(target)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == recordFile {
			return err
		}
		if !entry.Type().IsRegular() || !hasDigest(files, name, installed.Files[name]) {
			return errors.New(name + " was added or edited since it was installed")
		}
		return nil
	})
}

func hasDigest(files fs.FS, name, digest string) bool {
	if digest == "" {
		return false
	}
	data, _ := fs.ReadFile(files, name)
	withLF := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) // Git may have checked it out with CRLF.
	return manifest.Digest(data) == digest || manifest.Digest(withLF) == digest
}

// Install saves the verified contents of the skill's files in each folder of skills, and returns the path of each
// SKILL.md. A copy is there whole or not at all, and none of its files is executable.
func (s Served) Install(folders []string, contents map[string][]byte) (paths []string, _ error) {
	if err := s.CheckInstall(folders); err != nil {
		return nil, err
	}
	for _, folder := range folders {
		target := folderOf(s.Name, folder)
		if err := s.replace(target, contents); err != nil {
			return nil, cannotWrite(target, err)
		}
		paths = append(paths, filepath.Join(target, manifest.MainFile))
	}
	return paths, nil
}

func (s Served) replace(target string, contents map[string][]byte) error {
	draft := filepath.Join(filepath.Dir(target), ".mcp-cli-"+rand.Text())
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := s.writeFiles(draft, contents); err != nil {
		return err
	}
	old := draft + "-old"
	if err := os.Rename(target, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(draft, target); err != nil {
		_ = os.Rename(old, target)
		return err
	}
	return os.RemoveAll(old)
}

func (s Served) writeFiles(folder string, contents map[string][]byte) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	installed := record{Version: recordVersion, Server: s.Server, URI: s.URI(), Files: map[string]string{}}
	for _, file := range s.Files {
		installed.Files[file.Path] = file.Digest
	}
	data, _ := json.MarshalIndent(installed, "", "  ")
	if err := create(root, recordFile, append(data, '\n')); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		if err := create(root, name, contents[name]); err != nil {
			return errors.New(name + ": " + fault.Reason(err).Error())
		}
	}
	return nil
}

// create fails for a file that exists, as one does where two paths differ only in case.
func create(root *os.Root, name string, content []byte) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(local), 0o777); err != nil {
		return err
	}
	file, err := root.OpenFile(local, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
