//go:build unix

package acceptance

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	testserver "mcp-cli/internal/testing/server"
)

// fixture is a home folder with a config of test servers, for gateways to serve.
type fixture struct {
	*testing.T
	// binary is the mcp-cli that serve starts.
	binary  string
	dir     string
	environ []string
	servers rawjson.Object
	clients rawjson.Object
}

// newFixture makes the test parallel, and returns a fixture for this checkout's binary.
func newFixture(t *testing.T) *fixture {
	t.Parallel()
	return newFixtureFor(t, "mcp-cli")
}

func newFixtureFor(t *testing.T, binary string) *fixture {
	f := &fixture{T: t, binary: binary, dir: t.TempDir()}
	f.environ = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + f.dir, "XDG_RUNTIME_DIR=" + f.dir, "JOURNAL=" + string(f.journal()),
		"MCP_RETRY_DELAY=1", "GORACE=atexit_sleep_ms=0 halt_on_error=1",
	}
	f.write("journal", "")
	t.Cleanup(func() { f.check(f.journal().AwaitGone()) })
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(name, content string) {
	f.check(os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o600))
}

func (f *fixture) read(name string) string {
	content, err := os.ReadFile(filepath.Join(f.dir, name))
	f.check(err)
	return string(content)
}

func (f *fixture) journal() testserver.Journal {
	return testserver.Journal(filepath.Join(f.dir, "journal"))
}

func (f *fixture) awaitJournal(pattern string) {
	f.Helper()
	f.check(f.journal().Await(pattern))
}

// wantJournal checks how often a pattern occurs in the journal.
func (f *fixture) wantJournal(count int, pattern string) {
	f.Helper()
	if got := len(regexp.MustCompile("(?m)"+pattern).FindAllString(f.read("journal"), -1)); got != count {
		f.Fatalf("%#q occurs %d times, want %d, in:\n%.4000s", pattern, got, count, f.read("journal"))
	}
}

// unblock lets the calls go on that were given this word as "until".
func (f *fixture) unblock(word string) {
	file, err := os.OpenFile(string(f.journal()), os.O_WRONLY|os.O_APPEND, 0)
	f.check(err)
	_, err = fmt.Fprintln(file, word)
	f.check(errors.Join(err, file.Close()))
}

// want checks pairs of a gjson path and its value, as the json command does.
func (f *fixture) want(message gjson.Result, pairs ...string) {
	f.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := textOf(message.Get(pair[0])); got != pair[1] {
			f.Fatalf("%s is %#q, want %#q, in %.2000s", pair[0], got, pair[1], message.Raw)
		}
	}
}

// textOf returns a string without its quotes, and any other value as JSON.
func textOf(value gjson.Result) string { return cmp.Or(value.Str, value.Raw) }

// firstText is the path of a call's first text.
const firstText = "result.content.0.text"

// wantFailure checks for an isError result with a code and some words.
func (f *fixture) wantFailure(response gjson.Result, code, words string) {
	f.Helper()
	text := response.Get(firstText).Str
	hasCode := response.Get("result.isError").Bool() && strings.HasPrefix(text, "Error ["+code+"]")
	if !hasCode || !strings.Contains(text, words) {
		f.Fatalf("want %s with %q, got %s", code, words, response.Raw)
	}
}

// entry puts an entry in the config.
func (f *fixture) entry(name string, entry rawjson.Object) {
	f.servers = f.servers.With(name, entry.JSON())
	f.saveConfig()
}

// client puts a named client in the config, with the keys of its rules. Its token is its name.
func (f *fixture) client(name, rules string) {
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	f.clients = f.clients.With(name, rawjson.Members([]byte(rules)).With("tokenSha256", digest).JSON())
	f.saveConfig()
}

// saveConfig replaces the file in one step, since a gateway may be reading it.
func (f *fixture) saveConfig() {
	config := rawjson.Object{}.With("mcpServers", f.servers.JSON())
	if f.clients != nil {
		config = config.With("clients", f.clients.JSON())
	}
	f.write("draft", string(config.JSON()))
	f.check(os.Rename(filepath.Join(f.dir, "draft"), filepath.Join(f.dir, "mcp_servers.json")))
}

// server adds a test server with every feature.
func (f *fixture) server(name, flags string) {
	args := append([]string{"-full", "-name", name}, strings.Fields(flags)...)
	if strings.Contains(flags, "-transport") {
		f.entry(name, rawjson.Object{}.With("url", f.start("testserver", args...).awaitURL()))
	} else {
		f.entry(name, rawjson.Object{}.With("command", "testserver").With("args", args))
	}
}

// process is a program that ends with the test.
type process struct {
	*fixture
	cmd   *exec.Cmd
	stdin io.WriteCloser
	// output is stdout and stderr together.
	output *bufio.Reader
	url    string
	// authorization is the header of the requests that are made to it, or "".
	authorization string
}

func (f *fixture) start(program string, args ...string) *process {
	output, childEnd, err := os.Pipe()
	f.check(err)
	defer childEnd.Close()
	p := &process{fixture: f, cmd: exec.Command(program, args...), output: bufio.NewReader(output)}
	p.cmd.Dir = f.dir
	p.cmd.Env = f.environ
	p.cmd.Stdout, p.cmd.Stderr = childEnd, childEnd
	p.stdin, err = p.cmd.StdinPipe()
	f.check(errors.Join(err, p.cmd.Start()))
	f.Cleanup(func() {
		defer output.Close()
		p.kill()
		_ = p.cmd.Wait()
		if program == f.binary && p.cmd.ProcessState.ExitCode() > 0 { // It panicked, or had a data race.
			rest, _ := io.ReadAll(p.output)
			f.Errorf("the gateway ended with %v:\n%s", p.cmd.ProcessState, rest)
		}
	})
	return p
}

// awaitURL reads the URL in the first line of the output, and sets p.url to it.
func (p *process) awaitURL() string {
	line, err := p.output.ReadString('\n')
	p.url = regexp.MustCompile(`http://\S+`).FindString(line)
	if p.url == "" {
		p.Fatalf("%v printed %q: %v", p.cmd, line, err)
	}
	return p.url
}

// as returns the same gateway for the holder of a token.
func (p *process) as(token string) *process {
	other := *p
	other.authorization = "Bearer " + token
	return &other
}

// awaitLine reads an HTTP gateway's output up to a line with some words, and returns that line.
func (p *process) awaitLine(words string) string {
	p.Helper()
	defer time.AfterFunc(time.Minute, p.kill).Stop()
	for {
		line, err := p.output.ReadString('\n')
		if err != nil {
			p.Fatalf("no line has %q: %v", words, err)
		}
		if strings.Contains(line, words) {
			return line
		}
	}
}

// reload makes an HTTP gateway read its config at once, and waits for that.
func (p *process) reload() {
	p.Helper()
	p.check(p.cmd.Process.Signal(syscall.SIGHUP))
	p.awaitLine("Reloaded")
}

func (p *process) kill() { _ = p.cmd.Process.Kill() }

func (p *process) terminate() { p.check(p.cmd.Process.Signal(syscall.SIGTERM)) }

// serve starts a gateway for clients of a transport: stdio, mcp or sse.
func (f *fixture) serve(transport string, args ...string) *process {
	if transport == "stdio" {
		return f.start(f.binary, append([]string{"serve"}, args...)...)
	}
	p := f.start(f.binary, append([]string{"serve", "--http", "127.0.0.1:0"}, args...)...)
	p.url = strings.TrimSuffix(p.awaitURL(), "mcp") + transport
	return p
}

// eventually waits until a condition holds.
func (f *fixture) eventually(holds func() bool) {
	f.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatal("the condition did not hold within a minute")
		}
	}
}

// freeAddress returns a loopback address for a program that must be told one.
func (f *fixture) freeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.check(err)
	defer listener.Close()
	return listener.Addr().String()
}
