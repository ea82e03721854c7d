//go:build platforms

package platform_test

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func TestMainJob(t *testing.T) {
	h := newHome(t)
	h.environ = append(h.environ, "MCP_NO_DAEMON=1")
	h.config(map[string]entry{"s": h.testServer()})
	h.wantPart("s: echo args")
	h.wantPart("s/echo(message?: string)", "search", "echo", "a", "message")
	h.wantPart("Input schema", "info", "s/echo")
	h.want("héllo & 世界", "s/echo", "message=héllo & 世界")
	h.wantPart("Suggestion: mcp-cli s/echo message=a", "s/ecko", "message=a")
	h.wantPart("welcome.md", "--demo", "call", "list_documents")
}

func TestFilter(t *testing.T) {
	h := newHome(t)
	h.config(map[string]entry{"s": h.testServer()})
	h.want("2", "--jq", ".a[1]", "s/echo", `{"message": "{\"a\": [1, 2]}"}`)
}

func TestWarmServer(t *testing.T) {
	h := newHome(t)
	config := h.config(map[string]entry{"s": h.testServer()})
	h.wantPart("s: echo", "list")
	h.want("[]", "ps", "--json")
	h.want("1", "call", "s/counter")
	h.want("2", "call", "s/counter")
	h.wantPart(`"calls":2`, "ps", "--json")
	h.want(strings.Repeat("x", 1<<20), "s/echo", "message=@"+h.write("large.txt", strings.Repeat("x", 1<<20)))

	var callers sync.WaitGroup
	for range 6 {
		callers.Go(func() { h.wantPart("", "--session", "crowd", "call", "s/counter") })
	}
	callers.Wait()
	h.want("7", "--session", "crowd", "call", "s/counter")

	h.project = h.dir
	h.wantPart("started a second instance", "-c", config, "call", "s/counter")
	h.wantPart("Stopped s", "stop")
	h.want("[]", "ps", "--json")
}

func TestLostState(t *testing.T) {
	h := newHome(t)
	stateful := h.testServer()
	stateful["stateful"] = true
	h.config(map[string]entry{"s": stateful})
	h.want("1", "call", "s/counter")
	printed, _ := h.run("ps", "--jq", ".[0].relayPid")
	pid, err := strconv.Atoi(printed)
	h.check(err)
	relay, err := os.FindProcess(pid)
	h.check(err)
	h.check(relay.Kill())
	h.eventually(func() bool {
		running, _ := h.run("ps", "--json")
		return running == "[]"
	})
	h.wantPart("Error [SESSION_LOST]", "call", "s/counter")
	h.want("1", "call", "s/counter")
}

func TestAgentReadsOnlyTheProject(t *testing.T) {
	h := newHome(t)
	h.config(map[string]entry{"s": h.testServer()})
	h.write("project/docs/note.txt", "a note")
	h.write("project/.secrets", "classified")
	outside := h.write("secret.txt", "classified")
	h.wantPart("Error [CONFIG_UNTRUSTED]", "--agent", "s/echo", "message=a")
	h.wantPart("Trusted 1 file", "auth", "trust", "--yes")
	h.want("a note", "--agent", "s/echo", "message=@docs/note.txt")
	h.want("a note", "--agent", "s/echo", "message=@"+filepath.Join(h.project, "docs", "note.txt"))
	for _, path := range []string{outside, "../secret.txt", filepath.FromSlash("docs/../../secret.txt"), ".secrets"} {
		h.wantPart("Error [NOT_ALLOWED]", "--agent", "s/echo", "message=@"+path)
	}

	// These name the same files on some systems, and none on others.
	rooted := outside[len(filepath.VolumeName(outside)):]
	for _, path := range []string{
		".SECRETS", "SECRET~1", ".secrets::$DATA", `..\secret.txt`, `.. \secret.txt`, rooted, `\\?\` + outside,
		filepath.VolumeName(outside) + `..\secret.txt`, "NUL", "CON",
	} {
		if output, succeeded := h.run("--agent", "s/echo", "message=@"+path); succeeded {
			t.Errorf("@%s was read: %s", path, output)
		}
	}
}

func TestRefusedConnectionIsRetried(t *testing.T) {
	h := newHome(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	h.check(err)
	h.check(listener.Close())
	h.environ = append(h.environ, "MCP_RETRY_DELAY=1", "MCP_MAX_RETRIES=1")
	h.wantPart("trying again in", "--debug", "--url", "http://"+listener.Addr().String(), "list")
}

func TestClosedStdoutIsNoError(t *testing.T) {
	h := newHome(t)
	h.config(map[string]entry{"s": h.testServer()})
	reader, writer, err := os.Pipe()
	h.check(err)
	defer writer.Close()
	h.check(reader.Close())
	cmd := h.command(t.Context(), "list")
	cmd.Stdout = writer
	h.check(cmd.Run())
}

func TestPackagedClaudeDesktopComesFirst(t *testing.T) {
	h := newHome(t)
	h.write("Claude/claude_desktop_config.json", `{"mcpServers": {"stale": {"command": "unused"}}}`)
	h.write("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json",
		`{"mcpServers": {"packaged": {"command": "unused"}}}`)
	h.wantPart(": packaged", "import", "--dry-run", "claude-desktop")
}
