//go:build unix

package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	testserver "mcp-cli/internal/testing/server"
)

// modes are the ways in which scripts reach their servers. Both must give the
// same bytes and exit codes.
var modes = map[string]string{"direct": "MCP_NO_DAEMON=1", "warm": "MCP_NO_DAEMON="}

var revisions = []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"}

// eras holds the newest revision with a handshake, and the one without.
var eras = revisions[len(revisions)-2:]

// transports holds the test server's flags for each way to carry messages.
var transports = map[string]string{
	"stdio":       "-transport stdio",
	"http":        "-transport http",
	"http-stream": "-transport http -stream",
	"sse":         "-transport sse",
}

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

// TestWarm runs the scripts that are about warm servers.
func TestWarm(t *testing.T) { runInMode(t, "testdata/script/warm", modes["warm"]) }

// TestAgent runs the scripts that are about --agent.
func TestAgent(t *testing.T) { runInMode(t, "testdata/script/agent", modes["warm"]) }

// TestTransports runs its scripts over every transport, in each era.
func TestTransports(t *testing.T) {
	runOnEach(t, "testdata/script/transports", eras)
}

// TestProtocol runs the scripts about what a server offers beside tools.
func TestProtocol(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		for _, revision := range eras {
			t.Run(transport+"/"+revision, func(t *testing.T) {
				flags := transports[transport] + " -full -revision " + revision
				runScripts(t, "testdata/script/protocol", "REVISION="+revision, "SERVER_FLAGS="+flags)
			})
		}
	}
}

// TestRevisions runs its scripts over every transport, in every revision.
func TestRevisions(t *testing.T) { runOnEach(t, "testdata/script/revisions", revisions) }

// runOnEach runs a folder's scripts over every transport, in each of the revisions.
func runOnEach(t *testing.T, dir string, revisions []string) {
	t.Parallel()
	for transport, flags := range transports {
		for _, revision := range revisions {
			if transport == "sse" && revision >= "2026" { // The modern era has no such transport.
				continue
			}
			t.Run(transport+"/"+revision, func(t *testing.T) {
				runScripts(t, dir, "REVISION="+revision, "SERVER_FLAGS="+flags+" -revision "+revision)
			})
		}
	}
}

// runScripts runs a folder's scripts warm and direct, with further NAME=value variables.
func runScripts(t *testing.T, dir string, variables ...string) {
	t.Parallel()
	for mode, variable := range modes {
		t.Run(mode, func(t *testing.T) { runInMode(t, dir, append(slices.Clip(variables), variable)...) })
	}
}

// runInMode runs a folder's scripts once. One of the variables should be from modes.
func runInMode(t *testing.T, dir string, variables ...string) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                dir,
		Cmds:               commands,
		RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, variables...)
			withModel(env)
			return isolate(env)
		},
		Condition: func(name string) (bool, error) { return condition(name, variables) },
	})
}

// condition reports whether a script's [name] holds in a run with these variables.
func condition(name string, variables []string) (bool, error) {
	switch name {
	case "race":
		return racing(), nil
	case "warm":
		return slices.Contains(variables, modes["warm"]), nil
	case "modern":
		return slices.Contains(variables, "REVISION=2026-07-28"), nil
	case "root":
		return os.Geteuid() == 0, nil
	case "stdio":
		return strings.Contains(strings.Join(variables, "\n"), transports["stdio"]), nil
	}
	return false, os.ErrNotExist
}

// isolate gives a script folders and a registry of its own, and fails it if it leaves a
// server running that stop does not end.
func isolate(env *testscript.Env) error {
	// TMPDIR may be too long for the path of a Unix socket.
	runtimeDir, err := os.MkdirTemp("/tmp", "mcp")
	if err != nil {
		return err
	}
	env.Defer(func() { _ = os.RemoveAll(runtimeDir) })
	withRegistry(env)
	home := filepath.Join(env.WorkDir, "home")
	journal := filepath.Join(env.WorkDir, "journal")
	// A shell drops testscript's variables named $, / and :. A command run through
	// one would then have another environment, and so get another warm server.
	env.Vars = slices.DeleteFunc(env.Vars, func(pair string) bool { return strings.IndexAny(pair, "$/:") == 0 })
	env.Vars = append(env.Vars,
		"HOME="+home,
		"XDG_CONFIG_HOME="+filepath.Join(home, "config"),
		"XDG_CACHE_HOME="+filepath.Join(home, "cache"),
		"XDG_DATA_HOME="+filepath.Join(home, "data"),
		"XDG_STATE_HOME="+filepath.Join(home, "state"),
		"XDG_RUNTIME_DIR="+runtimeDir,
		"JOURNAL="+journal,
		"MCP_RETRY_DELAY=1",
		"GORACE=atexit_sleep_ms=0 halt_on_error=1",
	)
	env.Defer(func() {
		stop := exec.Command("mcp-cli", "stop")
		stop.Dir = runtimeDir
		stop.Env = []string{"HOME=" + runtimeDir, "XDG_RUNTIME_DIR=" + runtimeDir}
		if out, err := stop.CombinedOutput(); err != nil {
			env.T().Fatal(err, string(out))
		}
		if err := testserver.Journal(journal).AwaitGone(); err != nil {
			env.T().Fatal(err)
		}
	})
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	return os.WriteFile(journal, nil, 0o600)
}
