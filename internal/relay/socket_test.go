//go:build unix

package relay

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func wantPrivateUnder(t *testing.T, dir, parent string) {
	t.Helper()
	info, err := os.Stat(dir)
	must(t, err)
	if !strings.HasPrefix(dir, parent+"/") || info.Mode().Perm() != 0o700 {
		t.Errorf("got %s with mode %v, want a private folder under %s", dir, info.Mode(), parent)
	}
}

func TestSocketsAreInTheRuntimeFolderOrElseTheTemporaryOne(t *testing.T) {
	runtimeDir, tempDir := shortTempDir(t), shortTempDir(t)
	t.Setenv("TMPDIR", tempDir)
	for value, parent := range map[string]string{runtimeDir: runtimeDir, "": tempDir, "relative": tempDir} {
		t.Setenv("XDG_RUNTIME_DIR", value)
		dir, err := socketDir()
		must(t, err)
		wantPrivateUnder(t, dir, parent)
	}
}

func TestAnUnusableParentGetsItsOwnFallback(t *testing.T) {
	fallback := shortTempDir(t)
	tooLong := filepath.Join(shortTempDir(t), strings.Repeat("a", maxParentLength))
	openToOthers := shortTempDir(t)
	dir, err := socketDirUnder(openToOthers, fallback)
	must(t, err)
	must(t, os.Chmod(dir, 0o755))

	seen := map[string]bool{}
	for _, parent := range []string{tooLong, openToOthers} {
		dir, err := socketDirUnder(parent, fallback)
		must(t, err)
		wantPrivateUnder(t, dir, fallback)
		if seen[dir] {
			t.Errorf("two parents share %s", dir)
		}
		seen[dir] = true
	}
}

func TestASocketsPathFits(t *testing.T) {
	name := filepath.Base(Identity{Server: strings.Repeat("s", 200)}.socket("/"))
	if !regexp.MustCompile(`^\w{8}-\w+\.sock$`).MatchString(name) {
		t.Errorf("the name is %s", name)
	}
	const sunPathSize = 104
	if length := maxParentLength + len("/mcp-cli-4294967295/") + len(name); length >= sunPathSize {
		t.Errorf("a path may take %d bytes", length)
	}
}
