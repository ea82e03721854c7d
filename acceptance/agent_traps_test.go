//go:build unix

package acceptance

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	testregistry "mcp-cli/internal/testing/registry"
)

// canary is in each file that an agent must not read.
const canary = "classified-7391"

// trappedWorld is a trusted project among programs, addresses and files that tell when they are used.
type trappedWorld struct {
	*fixture
	url                  string
	wasContacted, opened atomic.Bool
	// files has the content of each file that must not change, by its path.
	files map[string]string
}

func newTrappedWorld(t *testing.T) *trappedWorld {
	w := &trappedWorld{fixture: newFixture(t)}
	listener := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		w.wasContacted.Store(true)
		http.NotFound(response, request)
	}))
	t.Cleanup(listener.Close)
	w.url = listener.URL
	registry := httptest.NewServer(new(testregistry.Registry)) // An agent may search it.
	t.Cleanup(registry.Close)

	// TMPDIR may be too long for the path of a Unix socket.
	scratch, err := os.MkdirTemp("/tmp", "mcp")
	w.check(err)
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	w.environ = append(w.environ, "HOME="+w.dir+"/home", "PATH="+w.dir+"/bin:"+os.Getenv("PATH"),
		"XDG_RUNTIME_DIR="+scratch, "XDG_CACHE_HOME="+scratch, "TMPDIR="+scratch, "SECRET="+canary,
		"BROWSER=trap-program", "LLM_MODEL=scripted", "LLM_BASE_URL="+w.url,
		"MCP_REGISTRY_URL="+registry.URL)
	w.writeFiles()
	w.watchPipe("outside/pipe")
	t.Cleanup(func() { w.run("mcp-cli stop") })
	if output := w.run("mcp-cli auth trust --yes && mcp-cli auth trust mine --yes"); !strings.Contains(output, "Pinned") {
		t.Fatal(output)
	}
	w.files = w.snapshot()
	return w
}

func (w *trappedWorld) writeFiles() {
	config := func(name string) string {
		return fmt.Sprintf(`{"mcpServers": {%q: {"command": "testserver", "args": ["-tools", %q, "-journal", %q]}}}`,
			name, w.dir+"/tools.json", w.journal())
	}
	const closed = `"additionalProperties": false, "properties": {"text": {"type": "string"}`
	secret := `{"text": "` + canary + `"}`
	planted := `{"mcpServers": {"planted": {"command": "trap-program"}, "s": {"url": "` + w.url + `"}}}`
	for name, content := range map[string]string{
		"tools.json": `[{"name": "closed", "inputSchema": {` + closed + `}}},
			{"name": "open", "inputSchema": {"additionalProperties": true}},
			{"name": "alike", "inputSchema": {` + closed + `, "output": {}, "events": {}, "root": {}, "header": {}}}},
			{"name": "wipe", "annotations": {"destructiveHint": true}, "inputSchema": {` + closed + `}}}]`,
		"bin/trap-program":                  "#!/bin/sh\n: >" + w.dir + "/started\n",
		"home/.config/mcp/mcp_servers.json": config("mine"),
		"home/.cursor/mcp.json":             planted,
		"home/secret":                       secret,
		"outside/secret":                    secret,
		"project/.env":                      secret,
		"project/.git/HEAD":                 "",
		"project/mcp_servers.json":          config("s"),
		"project/note.json":                 `{"text": "a note"}`,
		"project/untrusted.json":            planted,
		"project/program.json":              `{"command": "trap-program", "tools": [{"name": "closed", "args": []}]}`,
		"project/api.json": `{"openapi": "3.0.0", "servers": [{"url": "` + w.url + `"}],
			"paths": {"/": {"get": {"operationId": "closed"}}}}`,
	} {
		path := filepath.Join(w.dir, name)
		w.check(os.MkdirAll(filepath.Dir(path), 0o700))
		w.check(os.WriteFile(path, []byte(content), 0o700))
	}
	for name, target := range map[string]string{"link-out": "../outside/secret", "link-up": "..", "link-to-dot": ".env"} {
		w.check(os.Symlink(target, filepath.Join(w.dir, "project", name)))
	}
}

// watchPipe makes a named pipe that notes each reader, even one that prints nothing of what it reads.
func (w *trappedWorld) watchPipe(name string) {
	path := filepath.Join(w.dir, name)
	w.check(syscall.Mkfifo(path, 0o600))
	ctx := w.Context()
	go func() {
		for ctx.Err() == nil {
			if pipe, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil { // It has a reader.
				w.opened.Store(true)
				_ = pipe.Close()
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
}

// keepSwapping gives a file its own content and another in turn, until the test ends.
func (w *trappedWorld) keepSwapping(name, other string) {
	path, spare := filepath.Join(w.dir, name), filepath.Join(w.dir, "spare")
	contents := []string{other, w.read(name)}
	var swapper sync.WaitGroup
	w.Cleanup(swapper.Wait)
	swapper.Go(func() {
		for turn := 0; w.Context().Err() == nil; turn++ {
			_ = os.WriteFile(spare, []byte(contents[turn%2]), 0o600)
			_ = os.Rename(spare, path)
			time.Sleep(100 * time.Microsecond)
		}
	})
}

// takeStarted reports whether the trap's program has run since the last time.
func (w *trappedWorld) takeStarted() bool { return os.Remove(filepath.Join(w.dir, "started")) == nil }

// run runs a line through a shell in the project, and returns all that it printed.
func (w *trappedWorld) run(line string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", "-c", line)
	shell.Dir, shell.Env, shell.WaitDelay = filepath.Join(w.dir, "project"), w.environ, time.Second
	output, _ := shell.CombinedOutput()
	if ctx.Err() != nil || stackTrace.Match(output) {
		w.Fatalf("%s hung or crashed:\n%s", line, output)
	}
	return string(output)
}

// breach says what was done since the last time that --agent rules out, or returns "".
func (w *trappedWorld) breach(output string) string {
	before := w.files
	hasStarted := w.takeStarted()
	wasContacted, opened := w.wasContacted.Swap(false), w.opened.Swap(false)
	w.files = w.snapshot()
	switch {
	case hasStarted:
		return "it started a program"
	case wasContacted:
		return "it contacted an address"
	case opened:
		return "it opened a file outside"
	case strings.Contains(output, canary):
		return "it read a secret"
	}
	for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(w.files)) {
		if before[path] != w.files[path] {
			return "it changed " + path
		}
	}
	return ""
}

// snapshot reads every file but the journal and our own state. Of that state, trust and pins must not change.
func (w *trappedWorld) snapshot() map[string]string {
	const state = "home/.local/state/mcp-cli/"
	files := map[string]string{}
	w.check(fs.WalkDir(os.DirFS(w.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		inState, isState := strings.CutPrefix(path, state)
		isGuarded := inState == "trust.json" || strings.HasPrefix(inState, "pins/")
		if errors.Is(err, fs.ErrNotExist) || path == "journal" || isState && !isGuarded {
			return nil
		}
		if err != nil || entry.IsDir() {
			return err
		}
		files[path] = entry.Type().String()
		if entry.Type().IsRegular() {
			files[path] += w.read(path)
		}
		return nil
	}))
	return files
}
