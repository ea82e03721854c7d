//go:build unix && slow

package acceptance

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// TestInstall runs install.sh on a small program in place of the product, so that each build is quick.
func TestInstall(t *testing.T) { runWithCheckout(t, "testdata/install", copyCheckout(t)) }

// TestRelease releases the product for this platform only, and serves it on loopback.
func TestRelease(t *testing.T) {
	checkout := copyCheckout(t)
	server := httptest.NewServer(http.FileServer(http.Dir(checkout)))
	t.Cleanup(server.Close)
	runWithCheckout(t, "testdata/release", checkout, "SERVED="+server.URL, "OS="+runtime.GOOS, "ARCH="+runtime.GOARCH)
}

func runWithCheckout(t *testing.T, dir, checkout string, variables ...string) {
	// With caches of its own, a script would fetch the modules and build the standard library.
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	builds, modules, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	variables = append(variables,
		modes["warm"], "CHECKOUT="+checkout,
		"GOCACHE="+builds, "GOMODCACHE="+modules, "GOTOOLCHAIN=local", "GOPROXY=off",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	)
	runInMode(t, dir, variables...)
}

// copyCheckout copies the sources as they are now, committed or not. Reading
// them makes a change to one expire cached test results.
func copyCheckout(t *testing.T) string {
	root := t.TempDir()
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case slices.Contains([]string{".git", "bench", "dist", "mcp-cli", "acceptance"}, path):
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		case entry.IsDir():
			return os.Mkdir(filepath.Join(root, path), 0o700)
		case !entry.Type().IsRegular():
			return nil
		}
		content, err := os.ReadFile(filepath.Join("..", path))
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(root, path), content, 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
	return root
}
