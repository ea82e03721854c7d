//go:build platforms

// Package platform_test runs the binary with nothing but Go, so it works on every system that we build for.
package platform_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	testserver "mcp-cli/internal/testing/server"
)

var binary = flag.String("binary", "", "the absolute `path` of the mcp-cli to test")

// serverArg, as the first argument, makes the test binary a test server.
const serverArg = "testserver"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == serverArg {
		os.Args = os.Args[1:]
		testserver.Main()
		return
	}
	m.Run()
}

// home is an empty home folder that holds a project.
type home struct {
	*testing.T
	dir, project string
	environ      []string
}

func newHome(t *testing.T) *home {
	if *binary == "" {
		t.Fatal("give -binary")
	}
	h := &home{T: t, dir: t.TempDir(), environ: os.Environ()}
	h.project = filepath.Join(h.dir, "project")
	for _, name := range []string{
		"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMP", "TMPDIR",
		"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR",
	} {
		h.environ = append(h.environ, name+"="+h.dir)
	}
	h.write("project/.git/HEAD", "")
	t.Cleanup(func() {
		h.run("stop")
		// Windows removes no folder that an ending relay still works in.
		h.eventually(func() bool { return removeAll(filepath.Dir(h.dir)) == nil })
	})
	return h
}

// removeAll stands in for os.RemoveAll, which needs a system call that Wine 8 lacks.
func removeAll(path string) error {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		_ = removeAll(filepath.Join(path, entry.Name()))
	}
	return os.Remove(path)
}

func (h *home) check(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) eventually(holds func() bool) {
	h.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.Fatal("the condition did not hold within a minute")
		}
	}
}

// write makes a file below the home folder, and returns its path.
func (h *home) write(name, content string) string {
	path := filepath.Join(h.dir, name)
	h.check(os.MkdirAll(filepath.Dir(path), 0o700))
	h.check(os.WriteFile(path, []byte(content), 0o700))
	return path
}

// entry is a server in a config.
type entry = map[string]any

func (h *home) self() string {
	self, err := os.Executable()
	h.check(err)
	return self
}

func (h *home) testServer() entry { return entry{"command": h.self(), "args": []string{serverArg}} }

func (h *home) config(servers map[string]entry) string {
	content, err := json.Marshal(map[string]any{"mcpServers": servers})
	h.check(err)
	return h.write("project/mcp_servers.json", string(content))
}

func (h *home) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, *binary, args...)
	cmd.Dir, cmd.Env = h.project, h.environ
	return cmd
}

// run returns stdout and stderr together.
func (h *home) run(args ...string) (output string, succeeded bool) {
	h.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	printed, err := h.command(ctx, args...).CombinedOutput()
	h.check(ctx.Err())
	return string(bytes.TrimSpace(printed)), err == nil
}

// want checks that a command succeeds, and prints exactly that.
func (h *home) want(output string, args ...string) {
	h.Helper()
	if got, succeeded := h.run(args...); !succeeded || got != output {
		h.Errorf("%q printed %.500q, want %.500q", args, got, output)
	}
}

// wantPart checks that a command prints that among other things.
func (h *home) wantPart(part string, args ...string) {
	h.Helper()
	if got, _ := h.run(args...); !strings.Contains(got, part) {
		h.Errorf("%q printed %.500q, want %q in it", args, got, part)
	}
}
