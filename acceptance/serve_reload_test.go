//go:build unix

package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

const toolsChanged = "notifications/tools/list_changed"

func statefulEntry(args ...string) rawjson.Object {
	return rawjson.Object{}.With("command", "testserver").With("stateful", true).With("args", append(args, "-full"))
}

func TestServeFollowsAnEditOnStdio(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"same", "stricter", "changed", "removed"} {
		f.entry(name, statefulEntry("-name", name, "-only", "counter,pid,sleep"))
	}
	c := f.serve("stdio", "same", "stricter", "changed", "removed").connect(protocol.Legacy, "{}")
	for _, name := range []string{"same", "stricter", "changed", "removed"} {
		f.want(c.call(name+"__counter", "{}"), firstText, "1")
	}
	var open []string
	for _, name := range []string{"changed", "removed"} {
		open = append(open, c.begin("tools/call", callOf(name+"__sleep", `{"seconds":2}`)))
		f.awaitJournal("^" + name + " tools/call sleep")
	}

	f.servers = f.servers.Without("removed").With("changed", statefulEntry("-only", "counter").JSON())
	stricter := rawjson.Members(f.servers.Get("stricter")).With("allowedTools", []string{"counter"})
	f.entry("stricter", stricter)
	c.await("method", toolsChanged)
	f.want(c.ask("tools/list", ""), "result.tools.#.name",
		`["same__sleep","same__counter","same__pid","stricter__counter","changed__counter"]`)
	f.want(c.call("same__counter", "{}"), firstText, "2")
	f.want(c.call("stricter__counter", "{}"), firstText, "2")
	f.wantFailure(c.call("stricter__pid", "{}"), "TOOL_DISABLED", "")
	f.wantFailure(c.call("changed__counter", "{}"), "SESSION_LOST", "its entry has changed")
	f.want(c.call("changed__counter", "{}"), firstText, "1")
	f.wantFailure(c.call("removed__counter", "{}"), "SERVER_NOT_FOUND", "")
	for _, id := range open {
		f.want(c.await("id", id), firstText, "slept")
	}
}

func TestServeKeepsItsConfigWhenAnEditBreaksIt(t *testing.T) {
	f := newFixture(t)
	const imported = `{"mcpServers": {"b": {"command": "testserver"}}}`
	const sound = `{"imports": ["./team.json"], "mcpServers": {"a": {"command": "testserver"}}}`
	f.write("team.json", imported)
	f.write("mcp_servers.json", sound)
	f.write(".mcp_servers.json", imported) // The user's own must not take a missing file's place.
	gateway := f.serve("mcp")
	c := gateway.connect(protocol.Modern, "{}")
	withKey := func(member string) string { return "{" + member + "," + sound[1:] }
	for _, test := range []struct{ file, content, warning string }{
		{"mcp_servers.json", sound[1:], "line 1"},
		{"mcp_servers.json", "", "empty"},
		{"mcp_servers.json", strings.Replace(sound, `"testserver"`, "5", 1), `server "a"`},
		{"mcp_servers.json", withKey(`"clients": {"ci": {"disableTools": []}}`), `did you mean "disabledTools"`},
		{"team.json", imported[1:], "team.json"},
		{"mcp_servers.json", "gone", "now read"},
	} {
		f.write(test.file, test.content)
		if test.content == "gone" {
			f.check(os.Remove(filepath.Join(f.dir, test.file)))
		}
		f.check(gateway.cmd.Process.Signal(syscall.SIGHUP))
		if line := gateway.awaitLine(test.warning); !strings.Contains(line, "the old config stays in force") {
			t.Fatalf("it printed %s", line)
		}
		f.want(c.call("call", `{"tool":"a/echo","arguments":{"message":"hi"}}`), firstText, "hi")
		f.want(c.call("call", `{"tool":"b/echo","arguments":{"message":"hi"}}`), firstText, "hi")
		gateway.wantMetrics("config_stale 1")
		f.write("team.json", imported)
		f.write("mcp_servers.json", sound)
		gateway.reload()
	}
	f.eventually(func() bool { return strings.Contains(gateway.wantMetrics(), "config_stale 0") })
	f.wantJournal(2, " start ")
}

func TestServeShutsOutARemovedClient(t *testing.T) {
	f := newFixture(t)
	f.entry("a", statefulEntry())
	gateway := f.serve("sse", "a")
	overMCP := *gateway
	overMCP.url = strings.TrimSuffix(gateway.url, "sse") + "mcp"
	nameless := gateway.connect(protocol.Modern, "{}")
	f.client("leaves", "{}")
	f.client("stays", "{}")
	gateway.reload()
	nameless.await("method", "end of stream")
	gateway.wantStatus(401, "POST /mcp", ping)

	stays := gateway.as("stays").connect(protocol.Legacy, "{}")
	leaves := gateway.as("leaves").connect(protocol.Legacy, "{}")
	f.want(stays.call("counter", "{}"), firstText, "1")
	listener := overMCP.as("leaves").connect(protocol.Modern, everyCapability)
	listening := listener.subscribe()
	f.want(listener.call("who", "{}"), "result.resultType", "input_required")
	sleeping := listener.begin("tools/call", callOf("sleep", `{"seconds":600}`))
	f.awaitJournal("tools/call sleep")

	f.clients = f.clients.Without("leaves")
	f.saveConfig()
	f.check(gateway.cmd.Process.Signal(syscall.SIGHUP))
	leaves.await("method", "end of stream")
	listener.await("id", listening)
	f.wantFailure(listener.await("id", sleeping), "INTERRUPTED", "")
	gateway.as("leaves").wantStatus(401, "POST /mcp", ping)
	stays.await("method", toolsChanged)
	f.want(stays.call("counter", "{}"), firstText, "2")

	f.clients = nil
	f.saveConfig()
	f.check(gateway.cmd.Process.Signal(syscall.SIGHUP))
	stays.await("method", "end of stream")
	f.check(f.journal().AwaitGone()) // Their instances have ended with them.
	gateway.wantStatus(401, "POST /mcp", ping)
	gateway.as("stays").wantStatus(401, "GET /metrics", "")
}

func TestServeTakesANewTokenAndNewRules(t *testing.T) {
	f := newFixture(t)
	f.entry("a", statefulEntry())
	f.client("ci", "{}")
	gateway := f.serve("sse", "a")
	old := gateway.as("ci").connect(protocol.Legacy, "{}")
	f.want(old.call("counter", "{}"), firstText, "1")

	token := strings.TrimSpace(f.run("auth", "token", "ci"))
	gateway.reload()
	old.await("method", "end of stream")
	gateway.as("ci").wantStatus(401, "POST /mcp", ping)
	c := gateway.as(token).connect(protocol.Legacy, "{}")
	f.want(c.call("counter", "{}"), firstText, "2")

	// A subscription outlasts a reload, but not the right to its resource.
	c.subscribe()
	gateway.reload()
	c.await("method", resourceUpdated)
	f.write("mcp_servers.json", strings.Replace(f.read("mcp_servers.json"),
		`"tokenSha256"`, `"allowedTools": ["a/counter"], "tokenSha256"`, 1))
	f.eventually(func() bool { return c.ask("tools/list", "").Get("result.tools.#").Int() == 1 })
	f.want(c.ask("resources/subscribe", `{"uri":"test://watched"}`), "error.data.code", "TOOL_DISABLED")
	f.want(c.call("counter", "{}"), firstText, "3")
}

func TestServeWaitsForTrustInAnAgentsEdit(t *testing.T) {
	for _, flags := range [][]string{nil, {"-c", "mcp_servers.json"}} {
		t.Run(strings.Join(flags, " "), func(t *testing.T) {
			f := newFixture(t)
			f.environ = append(f.environ, "HOME="+t.TempDir())
			f.entry("a", statefulEntry())
			trust := slices.Concat(flags, []string{"auth", "trust", "--yes"})
			f.run(trust...)
			c := f.serve("stdio", append(flags, "--agent")...).connect(protocol.Legacy, "{}")
			awaitNote := func(words string) { c.await(`[noise].#(%"*`+words+`*")#|#`, "1") }
			f.want(c.call("call", `{"tool":"a/counter"}`), firstText, "1")

			f.server("added", "")
			awaitNote("calls are refused")
			f.wantFailure(c.call("call", `{"tool":"a/counter"}`), "CONFIG_UNTRUSTED", "")
			f.want(c.call("call", `{"tool":"added/counter"}`), "result.isError", "true")
			c.call("search", `{"query":"counter"}`)
			f.wantJournal(0, "^added")

			c.takeUnread("")
			f.run(trust...)
			awaitNote("Reloaded")
			f.want(c.call("call", `{"tool":"a/counter"}`), firstText, "2")
			f.want(c.call("call", `{"tool":"added/counter"}`), firstText, "1")
		})
	}
}

// run returns the stdout of a command that must succeed.
func (f *fixture) run(args ...string) string {
	f.Helper()
	command := exec.Command(f.binary, args...)
	command.Dir, command.Env = f.dir, f.environ
	output, err := command.Output()
	f.check(err)
	return string(output)
}
