//go:build linux && soak

package acceptance

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcp-cli/internal/store"
	testserver "mcp-cli/internal/testing/server"
)

var soakCommands = flag.Int64("commands", 20_000, "how many commands the soak runs")

const (
	soakCallers = 32
	// hangTime is far beyond any command here, however loaded the machine.
	hangTime = 2 * time.Minute
	// maxDescriptors allows a relay one for each caller, and its own.
	maxDescriptors = soakCallers + 24
	maxFiles       = 300
)

// runRange is how often a call may have run, by what its command reported.
type runRange struct{ min, max int }

type soak struct {
	*testing.T
	dir, url string
	env      []string

	// allowedRuns holds a runRange for each call, by its token.
	allowedRuns sync.Map

	failed, kills, edits, started atomic.Int64
}

// TestSoak runs mixed commands while servers, relays and callers are killed and
// the config is edited. Then it counts what the servers ran.
func TestSoak(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "soak") // TMPDIR may be too long for the path of a Unix socket.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	s := &soak{T: t, dir: dir}
	s.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "JOURNAL=" + dir + "/journal"}
	stopHTTPServer := s.startHTTPServer()
	defer stopHTTPServer()
	s.editConfig()

	var callers sync.WaitGroup
	for caller := range soakCallers {
		callers.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(caller)))
			for n := s.started.Add(1); n <= *soakCommands && !t.Failed(); n = s.started.Add(1) {
				s.runRandom(random, fmt.Sprintf("call-%d-", n))
			}
		})
	}
	done := make(chan struct{})
	go func() {
		callers.Wait()
		close(done)
	}()
	descriptors := s.injectFaults(done)

	s.run("", hangTime, "stop")
	if err := testserver.Journal(dir + "/journal").AwaitGone(); err != nil {
		t.Error(err)
	}
	for deadline := time.Now().Add(hangTime); len(s.processes(".")) > 1; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("beside the HTTP server, processes are left: %v", s.processes("."))
		}
	}
	ran := s.checkRuns()
	files := s.countFiles()
	if descriptors > maxDescriptors || files > maxFiles {
		t.Errorf("descriptors or files pile up")
	}
	t.Logf("%d commands, %d kills, %d edits: %d calls ran, %d commands failed",
		*soakCommands, s.kills.Load(), s.edits.Load(), ran, s.failed.Load())
	t.Logf("at most %d descriptors in a relay, and %d files at the end", descriptors, files)
}

func (s *soak) startHTTPServer() (stop func()) {
	server := exec.Command("testserver", "-transport", "http", "-name", "web")
	server.Env = s.env
	stdin, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		s.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	s.url = strings.TrimSpace(line)
	return func() {
		_ = stdin.Close()
		_ = server.Wait()
	}
}

// soakServers repeats a name so that it is picked more often.
var soakServers = []string{"old", "old", "new", "new", "edited", "edited", "web", "web", "web", "once"}

func (s *soak) editConfig() {
	config := fmt.Sprintf(`{"mcpServers": {
		"old": {"command": "testserver", "args": ["-fault", "leave-child"]},
		"new": {"command": "testserver", "args": ["-revision", "2026-07-28"]},
		"edited": {"command": "testserver", "env": {"EDIT": "%[1]d"}},
		"web": {"url": %[2]q, "headers": {"X-Edit": "%[1]d"}},
		"once": {"command": "testserver", "keepAlive": false}}}`, s.edits.Add(1), s.url)
	if err := store.Write(s.dir+"/mcp_servers.json", []byte(config)); err != nil {
		s.Error(err)
	}
}

// injectFaults edits the config and kills processes until done is closed. It
// returns the most descriptors that it saw in a relay.
func (s *soak) injectFaults(done <-chan struct{}) (descriptors int) {
	random := rand.New(rand.NewPCG(2, 0))
	for {
		select {
		case <-done:
			return descriptors
		case <-time.After(time.Duration(random.IntN(500)) * time.Millisecond):
		}
		for _, relay := range s.processes("--relay") {
			open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", relay))
			descriptors = max(descriptors, len(open))
		}
		if random.IntN(4) == 0 {
			s.editConfig()
		} else {
			s.killOne(random)
		}
	}
}

// killOne kills one of this soak's relays or stdio servers, if any is running.
func (s *soak) killOne(random *rand.Rand) {
	targets := s.processes("--relay|^[^\x00]*testserver\x00(-fault\x00leave|-revision|$)")
	if len(targets) == 0 {
		return
	}
	// The handle pins the process, so its id cannot be reused between the check and the kill.
	target, _ := os.FindProcess(targets[random.IntN(len(targets))])
	if s.owns(target.Pid) && target.Kill() == nil {
		s.kills.Add(1)
	}
}

// owns reports whether this soak started a process, directly or not.
func (s *soak) owns(pid int) bool {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return bytes.Contains(environment, []byte("JOURNAL="+s.dir+"/"))
}

// processes returns those of this soak whose command line matches.
func (s *soak) processes(pattern string) (pids []int) {
	wanted := regexp.MustCompile(pattern)
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && s.owns(pid) {
			if line, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline"); wanted.Match(line) {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// run kills the command at the limit, and then returns the status -1.
func (s *soak) run(stdin string, limit time.Duration, args ...string) (stdout, stderr string, status int) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	var out, errOut strings.Builder
	cmd := exec.CommandContext(ctx, "mcp-cli", args...)
	cmd.Dir = s.dir
	cmd.Env = s.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errOut
	_ = cmd.Run()
	status = cmd.ProcessState.ExitCode()
	wasKilled := status == -1
	hasCrashed := status > 3 || strings.Contains(errOut.String(), "goroutine ")
	switch {
	case wasKilled && limit < hangTime: // The short limit was meant to kill it.
	case wasKilled, hasCrashed, status == 1:
		s.Errorf("%v hung, crashed or blamed its caller (%d): %s", args, status, &errOut)
	case status != 0:
		s.failed.Add(1)
	}
	return out.String(), errOut.String(), status
}

// runRandom runs one command of the mix. The token tells its calls from all others.
func (s *soak) runRandom(random *rand.Rand, token string) {
	server := soakServers[random.IntN(len(soakServers))]
	choice := random.IntN(100)
	switch {
	case choice < 45:
		s.call([]string{token}, "", hangTime, server+"/echo", "message="+token)
	case choice < 55:
		s.call([]string{token}, `{"message":"`+token+`"}`, hangTime, server+"/echo", "-")
	case choice < 60:
		killAfter := time.Duration(random.IntN(200)) * time.Millisecond
		s.call([]string{token}, "", killAfter, server+"/echo", "message="+token)
	case choice < 68:
		tokens := []string{token + "a", token + "b", token + "c"}
		lines := `{"message":"` + strings.Join(tokens, "\"}\n{\"message\":\"") + `"}`
		s.call(tokens, lines, hangTime, server+"/echo", "--each", "--parallel", "2")
	case choice < 99:
		others := [][]string{
			nil, {server}, {"grep", "echo"}, {"search", "wait", "a", "while"}, {"info", server + "/echo"},
			{"ps"}, {"logs", server}, {"ping", server}, {server, "--refresh"}, {"call", server + "/image"},
			{server + "/big", "bytes=300000", "--max-output", "100"},
		}
		s.run("", hangTime, others[random.IntN(len(others))]...)
	default:
		s.run("", hangTime, "stop", server)
	}
}

// call runs a command, and notes how often each of its calls may have run.
func (s *soak) call(tokens []string, stdin string, limit time.Duration, args ...string) {
	stdout, stderr, status := s.run(stdin, limit, args...)
	var expected string
	for _, token := range tokens {
		switch {
		case strings.Contains(stdout, token+"\n"):
			expected += token + "\n"
			s.allowedRuns.Store(token, runRange{1, 1})
		case status == -1 || strings.Contains(stderr, "may have run"):
			s.allowedRuns.Store(token, runRange{0, 1})
		case status == 0:
			s.Errorf("%v succeeded without its answer: %q", args, stdout)
		default:
			s.allowedRuns.Store(token, runRange{0, 0})
		}
	}
	if stdout != expected && status != -1 {
		s.Errorf("%v printed %q", args, stdout)
	}
}

// checkRuns holds the journal to allowedRuns, and returns how many calls ran.
func (s *soak) checkRuns() (total int) {
	journal, _ := os.ReadFile(s.dir + "/journal")
	ran := map[string]int{}
	for _, match := range regexp.MustCompile(`tools/call echo \{"message":"(.*?)"`).FindAllSubmatch(journal, -1) {
		ran[string(match[1])]++
		total++
	}
	for token, value := range s.allowedRuns.Range {
		allowed := value.(runRange)
		times := ran[token.(string)]
		if times < allowed.min || times > allowed.max {
			s.Errorf("%s ran %d times, and its command promised %d to %d", token, times, allowed.min, allowed.max)
		}
	}
	if int64(total) < *soakCommands/2 {
		s.Errorf("only %d calls ran", total)
	}
	return total
}

func (s *soak) countFiles() (files int) {
	_ = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			files++
		}
		return nil
	})
	return files
}
