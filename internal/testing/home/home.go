// Package home keeps a test away from the real home folder.
package home

import (
	"path/filepath"
	"testing"

	"github.com/adrg/xdg"
)

// Isolate gives a test a home folder of its own, with every XDG folder inside it, and returns its path.
// The test cannot be parallel.
func Isolate(t testing.TB) string {
	dir := t.TempDir()
	t.Cleanup(xdg.Reload)
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, filepath.Join(dir, name))
	}
	t.Setenv("HOME", dir)
	xdg.Reload()
	return dir
}
