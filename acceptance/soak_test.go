//go:build linux && soak

package acceptance

import (
	"bufio"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcp-cli/internal/store"
	testserver "mcp-cli/internal/testing/server"
)

var (
	soakCommands = flag.Int("commands", 20_000, "how many commands the soak runs")
	soakBinary   = flag.String("binary", "", "soak this `program`, such as an earlier release, in place of today's")
)

const (
	soakCallers = 32
	// hangTime is far beyond any command here, however loaded the machine.
	hangTime = 2 * time.Minute
	// maxDescriptors allows a relay one for each caller, and its own.
	maxDescriptors = soakCallers + 24
	maxFiles       = 300
)

// soakFolders are where commands run. All are in one git work tree.
var soakFolders = []string{".", "src", "src/deep"}

type soak struct {
	*testing.T
	dir     string
	env     []string
	journal testserver.Journal
	disk    *stateDisk
	// urls holds the address of each HTTP server, by its name.
	urls map[string]string

	// started counts the callers' commands, and paces the disturbances.
	started atomic.Int64
	// isOver is set once the callers have finished.
	isOver     atomic.Bool
	disturbing sync.WaitGroup
	// Each of these is held by a disturbance that must not overlap itself.
	editing, filling, stalling sync.Mutex
	// clock orders the starts and ends of commands. It also numbers tokens and edits.
	clock atomic.Int64

	mu    sync.Mutex
	calls []*soakCall
	// events counts what happened, and violations how often each rule was broken.
	events, violations map[string]int
	descriptors        int
}

// TestSoak runs mixed commands while it disturbs their servers, relays, callers, config and disk. Then it holds
// what the servers ran against what the commands said.
func TestSoak(t *testing.T) {
	s := newSoak(t)
	s.startHTTPServer("web", "-fault", "traced")
	s.startHTTPServer("web400", "-fault", "traced,forget-with-400")
	s.startHTTPServer("webnew", "-fault", "traced", "-revision", "2026-07-28")
	s.editConfig()

	began := time.Now()
	s.runCallers()
	s.isOver.Store(true)
	s.disturbing.Wait()
	t.Logf("%d commands in %v", s.started.Load(), time.Since(began).Round(time.Second))

	s.checkNothingIsLeft()
	s.readJournal()
	s.checkRuns()
	s.checkSessions()
	s.checkCoverage()
	s.report()
}

func newSoak(t *testing.T) *soak {
	dir, err := os.MkdirTemp("/tmp", "soak") // TMPDIR may be too long for the path of a Unix socket.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	for _, folder := range append([]string{".git", "state"}, soakFolders...) {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	s := &soak{
		T: t, dir: dir, journal: testserver.Journal(dir + "/journal"), disk: newStateDisk(t, dir+"/state"),
		urls: map[string]string{}, events: map[string]int{}, violations: map[string]int{},
	}
	s.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "XDG_STATE_HOME=" + s.disk.dir,
		"MCP_CONFIG_PATH=" + dir + "/mcp_servers.json", "JOURNAL=" + string(s.journal),
	}
	t.Cleanup(s.killAll)
	return s
}

func (s *soak) startHTTPServer(name string, flags ...string) {
	server := exec.Command("testserver", append([]string{"-transport", "http", "-name", name}, flags...)...)
	server.Env = s.env
	stdin, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		s.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	s.urls[name] = strings.TrimSpace(line)
	s.Cleanup(func() {
		_ = stdin.Close()
		_ = server.Wait()
	})
}

// soakConfig takes a number that changes with each edit, and the three HTTP servers. Nothing ends the state of the
// servers whose names start with "calm", and only stallServer touches "stalling".
const soakConfig = `{"mcpServers": {
	"old": {"command": "testserver", "args": ["-name", "old", "-fault", "traced,leave-child"]},
	"new": {"command": "testserver", "args": ["-name", "new", "-fault", "traced", "-revision", "2026-07-28"]},
	"edited": {"command": "testserver", "args": ["-name", "edited", "-fault", "traced"], "env": {"EDIT": "%[1]d"}},
	"once": {"command": "testserver", "args": ["-name", "once", "-fault", "traced"], "keepAlive": false},
	"idle": {"command": "testserver", "args": ["-name", "idle", "-fault", "traced"], "idleTimeout": 0.5},
	"db": {"command": "testserver", "args": ["-name", "db", "-fault", "traced"], "stateful": true},
	"shareddb": {"command": "testserver", "args": ["-name", "shareddb", "-fault", "traced"], "stateful": true},
	"calm": {"command": "testserver", "args": ["-name", "calm", "-fault", "traced"], "stateful": true},
	"stalling": {"command": "testserver", "args": ["-name", "stalling", "-fault", "traced,stall-on-file"]},
	"web": {"url": %[2]q, "headers": {"X-Edit": "%[1]d"}},
	"web400": {"url": %[3]q, "headers": {"Authorization": "Bearer not-a-real-token"}},
	"webnew": {"url": %[4]q},
	"webdb": {"url": %[2]q, "stateful": true},
	"calmweb": {"url": %[2]q, "stateful": true}}}`

func (s *soak) editConfig() {
	s.editing.Lock()
	defer s.editing.Unlock()
	config := fmt.Sprintf(soakConfig, s.clock.Add(1), s.urls["web"], s.urls["web400"], s.urls["webnew"])
	if err := store.Write(s.dir+"/mcp_servers.json", []byte(config)); err != nil {
		s.Error(err)
	}
}

// checkNothingIsLeft stops all servers, and looks for processes and files that have piled up.
func (s *soak) checkNothingIsLeft() {
	s.run(soakCommand{args: []string{"stop"}})
	if err := s.journal.AwaitGone(); err != nil {
		s.violate(rulePileUp, "%v", err)
	}
	if !waitUntil(hangTime, func() bool { return len(s.processes(anyProcess)) == len(s.urls) }) {
		s.violate(rulePileUp, "beside the HTTP servers, processes are left: %v", s.processes(anyProcess))
	}
	files := 0
	_ = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, _ error) error {
		// Each result that is cut is stored on purpose. Their folder is bounded by size, and not by number.
		if !entry.IsDir() && filepath.Ext(entry.Name()) != ".result" {
			files++
		}
		return nil
	})
	figures := fmt.Sprintf("at most %d descriptors in a relay, and %d files at the end", s.descriptors, files)
	s.Log(figures)
	if s.descriptors > maxDescriptors || files > maxFiles {
		s.violate(rulePileUp, "%s", figures)
	}
}

// waitUntil polls isDone, and reports whether it became true within the limit.
func waitUntil(limit time.Duration, isDone func() bool) bool {
	for deadline := time.Now().Add(limit); !isDone(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
