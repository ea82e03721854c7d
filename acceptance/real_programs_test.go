//go:build linux && realservers

package acceptance

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// everydayCommand is one case of testdata/programs; see the README there.
type everydayCommand struct {
	line, then string
	calls      []string
}

// TestRealPrograms scans ten programs, and compares each of their everyday commands with the same as a call.
// It needs them on PATH, as .ci/install puts them.
func TestRealPrograms(t *testing.T) {
	const wantCommands, maxWithVerb = 50, 2
	paths, _ := filepath.Glob("testdata/programs/*.txtar")
	listed, withVerb := 0, 0
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		setup, commands := parseEverydayCommands(string(archive.Comment))
		listed += len(commands)
		program := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(program, func(t *testing.T) {
			bench := newProgramBench(t, archive, setup)
			bench.mustRun(t, bench.root, "mcp-cli scan "+program+" -o tools.json")
			bench.mustRun(t, bench.root, "mcp-cli add "+program+" --cli tools.json")
			for _, command := range commands {
				command, needsVerb := command.withVerb()
				if t.Run(command.line, func(t *testing.T) { bench.compare(t, command) }) && needsVerb {
					withVerb++
				}
			}
		})
	}
	if listed != wantCommands || withVerb > maxWithVerb {
		t.Errorf("of %d commands %d need the verb call; want %d, and at most %d",
			listed, withVerb, wantCommands, maxWithVerb)
	}
}

// withVerb adds the verb call where the list has an address alone, which only shows the tool. Such a command does
// not count as working as it is listed.
func (c everydayCommand) withVerb() (_ everydayCommand, isChanged bool) {
	words := strings.Fields(c.calls[0])
	if len(words) > 2 {
		return c, false
	}
	c.calls = []string{"mcp-cli call " + words[1]}
	return c, true
}

func parseEverydayCommands(head string) (setup []string, commands []everydayCommand) {
	for line := range strings.SplitSeq(head, "\n") {
		switch kind, rest, _ := strings.Cut(line, " "); kind {
		case "setup:":
			setup = append(setup, rest)
		case "$":
			commands = append(commands, everydayCommand{line: rest, then: "cat"})
		case "mcp-cli":
			last := &commands[len(commands)-1]
			last.calls = append(last.calls, line)
		case "then:":
			commands[len(commands)-1].then = rest
		}
	}
	return setup, commands
}

// programBench runs one program's commands, each in a fresh folder, with a home and a server of their own.
type programBench struct {
	root    string
	env     []string
	archive *txtar.Archive
	setup   []string
	peer    *programPeer
}

func newProgramBench(t *testing.T, archive *txtar.Archive, setup []string) *programBench {
	b := &programBench{root: t.TempDir(), archive: archive, setup: setup, peer: &programPeer{}}
	server := httptest.NewServer(b.peer)
	t.Cleanup(server.Close)
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	kubeconfig := filepath.Join(b.root, "kubeconfig")
	if err := os.WriteFile(kubeconfig, fmt.Appendf(nil, kubeconfigFormat, server.URL), 0o600); err != nil {
		t.Fatal(err)
	}
	b.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + b.root, "XDG_RUNTIME_DIR=" + b.root, "MCP_NO_DAEMON=1",
		"URL=" + server.URL, "KUBECONFIG=" + kubeconfig,
		"GOCACHE=" + strings.TrimSpace(string(goCache)), "GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false",
		"npm_config_registry=" + server.URL, "npm_config_update_notifier=false", "npm_config_audit=false",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.com",
		"GIT_AUTHOR_DATE=2001-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2001-01-01T00:00:00Z",
	}
	// Its telemetry would write to the home folder from a process that outlives the command.
	b.mustRun(t, b.root, "go telemetry off")
	return b
}

// compare fails unless the command succeeds, and one of its calls does just the same.
func (b *programBench) compare(t *testing.T, command everydayCommand) {
	want, err := b.outcome(t, command.line, command.then)
	if err != nil || want == "" {
		t.Fatalf("the command itself fails or shows nothing: %v\n%s", err, want)
	}
	var failures []string
	for _, call := range command.calls {
		got, err := b.outcome(t, call, command.then)
		if err == nil && got == want {
			return
		}
		failures = append(failures, fmt.Sprintf("%s: %v\n%s", call, err, got))
	}
	t.Errorf("%s\nwant:\n%s", strings.Join(failures, "\n"), want)
}

// outcome runs a line in a fresh folder. It returns what the line then makes of its output, and the requests
// that it sent.
func (b *programBench) outcome(t *testing.T, line, then string) (string, error) {
	dir := filepath.Join(b.root, "work")
	for _, stale := range []string{dir, filepath.Join(b.root, ".kube")} {
		if err := os.RemoveAll(stale); err != nil {
			t.Fatal(err)
		}
	}
	if err := txtar.Write(b.archive, dir); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, step := range b.setup {
		b.mustRun(t, dir, step)
	}
	b.peer.takeRequests()
	output, err := b.run(dir, line, "")
	if err != nil {
		return output, err
	}
	// A call ends its text with a newline.
	shown, err := b.run(dir, then, strings.TrimRight(output, "\n")+"\n")
	return strings.TrimSpace(shown + b.peer.takeRequests()), err
}

func (b *programBench) mustRun(t *testing.T, dir, line string) {
	if _, err := b.run(dir, line, ""); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
}

func (b *programBench) run(dir, line, stdin string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, b.env, &stderr
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, stderr.String())
	}
	return string(output), err
}
