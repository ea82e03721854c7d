package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"mcp-cli/internal/rawjson"
)

// bench is one run: a build of mcp-cli in a home folder of its own.
type bench struct {
	ctx         context.Context
	catalogDir  string
	resultsFile string
	// entriesFile holds a JSON array of a registry's entries.
	entriesFile string
	// peer runs philschmid/mcp-cli, and peerSource runs it from its source.
	peer, peerSource string
	// effort multiplies the number of rounds.
	effort float64
	// publishing means that the figures are written to the docs.
	publishing bool

	checkout, scratch string
	environ           []string
	// catalogConfigs holds the configs of the catalog, by their number of copies.
	catalogConfigs map[int]string
	// missed is set once a figure has missed its target.
	missed bool
	// servers waits for the processes that listen has started.
	servers sync.WaitGroup

	// machineNote and figures are what -write publishes. Figures are kept by their work's name.
	machineNote string
	figures     map[string]shownFigure
	headline    headline
}

// shellVariables pads the environment to the size of a shell's, since a warm
// call hashes all of it.
const shellVariables = 50

func (b *bench) setUp() {
	module := must(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "mcp-cli").Output())
	b.checkout = strings.TrimSpace(string(module))
	b.scratch = must(os.MkdirTemp("", "bench"))
	b.catalogConfigs, b.figures = map[int]string{}, map[string]shownFigure{}
	b.environ = []string{"PATH=" + os.Getenv("PATH")}
	for _, name := range []string{
		"HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR",
	} {
		check(os.Mkdir(b.path(name), 0o700))
		b.environ = append(b.environ, name+"="+b.path(name))
	}
	for i := len(b.environ); i < shellVariables; i++ {
		b.environ = append(b.environ, fmt.Sprintf("VARIABLE_%d=%s", i, strings.Repeat("x", 30)))
	}
	b.build("INSTALL_DIR="+b.scratch, filepath.Join(b.checkout, "install.sh"))
}

// build runs a program in the user's own environment, where Go's caches are.
func (b *bench) build(variable, program string, args ...string) {
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Dir = b.checkout
	cmd.Env = append(os.Environ(), variable)
	if out, err := cmd.CombinedOutput(); err != nil {
		failf("%v: %v\n%s", cmd, err, out)
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.scratch, name) }

// write makes a scratch file, and returns its path.
func (b *bench) write(name string, data []byte) string {
	check(os.WriteFile(b.path(name), data, 0o600))
	return b.path(name)
}

// entry is a server in a config.
type entry struct {
	Command   string   `json:"command"`
	Args      []string `json:"args"`
	Lifecycle string   `json:"lifecycle,omitempty"` // Only mcporter reads it.
}

// config writes a config with these servers, and returns its path.
func (b *bench) config(name string, servers rawjson.Object) string {
	return b.write(name+".json", rawjson.Object{}.With("mcpServers", servers.JSON()).JSON())
}

// testConfig returns the path of a config with one test server, named test.
func (b *bench) testConfig() string {
	return b.config("test", rawjson.Object{}.With("test", testServer()))
}

func testServer(args ...string) entry {
	return entry{Command: must(os.Executable()), Args: append([]string{testServerArg}, args...)}
}

// npm returns the path of a file in bench/node_modules.
func (b *bench) npm(name string) string {
	path := filepath.Join(b.checkout, "bench", "node_modules", name)
	if _, err := os.Stat(path); err != nil {
		failf("%v; run: npm install --prefix bench --ignore-scripts", err)
	}
	return path
}

func (b *bench) everything() entry {
	return entry{Command: "node", Args: []string{b.npm(".bin/mcp-server-everything")}}
}

// everythingEcho is the call that most targets are about.
func (b *bench) everythingEcho() command {
	config := b.config("everything", rawjson.Object{}.With("everything", b.everything()))
	return b.cli("-c", config, "everything/echo", echoArguments).expecting(echoed)
}

const echoArguments, echoed = `{"message":"hello"}`, "Echo: hello"

func (b *bench) version() command { return b.cli("--version").expecting("mcp-cli") }

func (b *bench) stopServers() { b.cli("stop").evenIfInterrupted().run() }
