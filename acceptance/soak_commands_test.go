//go:build linux && soak

package acceptance

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// signalledStatus stands for the exit status of a command that a signal ended.
	signalledStatus = -1
	// interruptedStatus is the exit status after SIGTERM.
	interruptedStatus = 130
	// terminationTime is far beyond what a command needs to end after SIGTERM, even if it is paused meanwhile.
	terminationTime = 30 * time.Second
	// fullDiskRefusal starts the one error here that has exit status 1.
	fullDiskRefusal = "cannot keep track of the state"
)

// soakCommand is one run of the product.
type soakCommand struct {
	args, env     []string
	folder, stdin string
	// killAfter is when it gets SIGKILL, unless it is zero.
	killAfter time.Duration
	// stallFor is how long its stdout goes unread after the first line.
	stallFor time.Duration
	// terminates sends SIGTERM after that time, and reads no more until the command has ended.
	terminates bool
}

// soakResult is what a command did.
type soakResult struct {
	args           []string
	stdout, stderr string
	status         int
	waitErr        error
	// began and ended are readings of soak.clock.
	began, ended int64
}

func (r *soakResult) says(words string) bool { return strings.Contains(r.stderr, words) }

func (r *soakResult) String() string {
	return fmt.Sprintf("%q at %d to %d (%v): %.100q %.600q", r.args, r.began, r.ended, r.waitErr, r.stdout, r.stderr)
}

// run runs a command, and checks that it neither hangs nor crashes.
func (s *soak) run(c soakCommand) *soakResult {
	var stderr strings.Builder
	cmd := exec.Command(cmp.Or(*soakBinary, "mcp-cli"), c.args...)
	cmd.Dir = filepath.Join(s.dir, c.folder)
	cmd.Env = slices.Concat(s.env, c.env)
	cmd.Stdin = strings.NewReader(c.stdin)
	cmd.Stderr = &stderr
	stdout, _ := cmd.StdoutPipe()

	result := &soakResult{args: c.args, began: s.clock.Add(1), status: signalledStatus}
	if err := s.disk.start(cmd); err != nil {
		s.Error(err)
		return result
	}
	limit := time.AfterFunc(cmp.Or(c.killAfter, hangTime), func() { _ = cmd.Process.Kill() })
	defer limit.Stop()
	result.stdout = s.readOutput(c, cmd.Process, stdout)
	result.waitErr = cmd.Wait()
	result.ended = s.clock.Add(1)
	result.stderr = stderr.String()
	result.status = cmd.ProcessState.ExitCode()
	s.checkStatus(c, result)
	return result
}

// readOutput reads a command's stdout to its end, with the stall that the command asks for.
func (s *soak) readOutput(c soakCommand, process *os.Process, stdout io.Reader) string {
	lines := bufio.NewReader(stdout)
	first, err := lines.ReadString('\n')
	if err == nil && c.stallFor > 0 {
		time.Sleep(c.stallFor)
		if isRunning(process.Pid) {
			s.count("callers whose output went unread")
		}
		if c.terminates {
			s.terminate(process)
		}
	}
	rest, _ := io.ReadAll(lines)
	return first + string(rest)
}

func (s *soak) terminate(process *os.Process) {
	_ = process.Signal(syscall.SIGTERM)
	s.count("callers terminated while their output went unread")
	if !waitUntil(terminationTime, func() bool { return !isRunning(process.Pid) }) {
		s.violate(ruleTerminates, "it still ran after %v", terminationTime)
	}
}

func (s *soak) checkStatus(c soakCommand, r *soakResult) {
	switch {
	case r.says("goroutine "):
		s.violate(ruleEnds, "%v", r)
	case r.status == signalledStatus && c.killAfter > 0:
		s.count("callers killed")
	case r.status == interruptedStatus && c.terminates:
	case r.status == 1 && r.says(fullDiskRefusal):
		s.count("calls refused for a full disk")
	case r.status == 2 || r.status == 3:
		s.count("commands that failed")
	case r.status != 0:
		s.violate(ruleEnds, "%v", r)
	}
}

// soakCall is a call of the tool "trace".
type soakCall struct {
	*soakResult
	token string
	// session is nil for a call outside any.
	session *soakSession
	// answeredBy is the instance that its result named, if it had one.
	answeredBy string
	// mustNotRun is set if its caller left while it could not be written.
	mustNotRun bool
	// ranOn holds an instance for each time that the journal says that it ran.
	ranOn []string
}

func (s *soak) newToken() string { return fmt.Sprint("call-", s.clock.Add(1)) }

// answerLine is the first line of a result of "trace". The others are digits.
var answerLine = regexp.MustCompile(`(?m)^(call-\d+) (\w+)\n`)

// call runs a command that makes one call for each token, and notes them for the checks at the end.
func (s *soak) call(c soakCommand, session *soakSession, tokens ...string) []*soakCall {
	result := s.run(c)
	answers := answerLine.FindAllStringSubmatch(result.stdout, -1)
	var calls []*soakCall
	var expected string
	for _, token := range tokens {
		call := &soakCall{soakResult: result, token: token, session: session}
		if i := slices.IndexFunc(answers, func(answer []string) bool { return answer[1] == token }); i >= 0 {
			call.answeredBy = strings.Clone(answers[i][2])
			expected += answers[i][0]
		} else if result.status == 0 {
			s.violate(ruleOwnAnswer, "%s has no answer: %v", token, result)
		}
		calls = append(calls, call)
	}
	if expected != "" && c.stallFor > 0 {
		expected += longOutput
	}
	wasCutShort := result.status == signalledStatus || result.status == interruptedStatus
	if result.stdout != expected && !wasCutShort {
		s.violate(ruleOwnAnswer, "%v", result)
	}
	result.stdout = fmt.Sprintf("%.100s", result.stdout) // A long run cannot hold every output.

	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, calls...)
	return calls
}

// longOutputLines is how many lines of "trace" overfill a pipe.
const longOutputLines = 3000

// longOutput is those lines.
var longOutput = strings.Repeat(strings.Repeat("0123456789", 10)[:99]+"\n", longOutputLines)

// longInput returns arguments that overfill a pipe.
func longInput(token string) string {
	return fmt.Sprintf(`{"token":%q,"padding":%q}`, token, strings.Repeat("a", 300_000))
}
