//go:build unix

package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

func TestServeOutlivesADeadServer(t *testing.T) {
	for _, revision := range []string{protocol.Legacy, protocol.Modern} {
		t.Run(revision, func(t *testing.T) {
			f := newFixture(t)
			f.server("a", "-revision "+revision)
			f.server("b", "")
			f.server("dead", "-fault exit-at-start")
			c := f.serve("stdio", "a", "b", "dead").connect(protocol.Legacy, "{}")
			f.want(c.ask("tools/list", ""), `result.tools.#(name%"*__echo")#.name`, `["a__echo","b__echo"]`)
			f.wantFailure(c.call("dead__echo", `{}`), "SERVER_CONNECTION_FAILED", "dead")
			f.want(c.call("b__counter", `{}`), firstText, "1")
			c.subscribe()

			f.wantFailure(c.call("a__die", `{"message":"out of tea"}`), "SERVER_ERROR", "may have run")
			f.want(c.call("b__counter", `{}`), firstText, "2")
			f.wantJournal(1, "tools/call die")

			// The server that is started in its place has the same subscriptions.
			c.await("method", resourceUpdated)
			c.call("a__add_tool", `{"name":"fresh"}`)
			c.await("method", "notifications/tools/list_changed")
			f.write("watched.txt", "new")
			c.await("method", resourceUpdated)
			f.wantJournal(2, "^a start")
		})
	}
}

func TestServeListsAServerThatIsBack(t *testing.T) {
	f := newFixture(t)
	args := []string{"-c", "test -e fixed && exec testserver"}
	f.entry("a", rawjson.Object{}.With("command", "sh").With("args", args))
	c := f.serve("stdio", "a").connect(protocol.Legacy, "{}")
	f.want(c.ask("tools/list", ""), "error.code", "-32603", "error.data.code", "SERVER_CONNECTION_FAILED")
	f.write("fixed", "")
	f.eventually(func() bool { return c.ask("tools/list", "").Get("result").Exists() })
}

func TestServeListsWithoutASlowServer(t *testing.T) {
	f := newFixture(t)
	f.server("slow", "-wait-for ^go$ -only echo")
	f.server("b", "-only echo")
	c := f.serve("stdio", "slow", "b").connect(protocol.Legacy, "{}")
	f.want(c.call("b__echo", `{"message":"hi"}`), firstText, "hi")
	f.want(c.ask("tools/list", ""), "result.tools.#.name", `["b__echo"]`)
	f.unblock("go")
	c.await("method", "notifications/tools/list_changed")
	f.want(c.ask("tools/list", ""), "result.tools.#.name", `["slow__echo","b__echo"]`)
}

func TestServeStartsAHungServerOnceForAllWhoWait(t *testing.T) {
	f := newFixture(t)
	args := []string{"-fault", "hang"}
	f.entry("hung", rawjson.Object{}.With("command", "testserver").With("args", args).With("startTimeout", 2))
	c := f.serve("stdio").connect(protocol.Legacy, "{}")
	var ids []string
	for range 8 {
		ids = append(ids, c.begin("tools/call", callOf("call", `{"tool":"hung/echo"}`)))
	}
	for _, id := range ids {
		f.wantFailure(c.await("id", id), "TIMEOUT", "hung")
	}
	f.wantJournal(1, "^test start")
}

func TestServeBoundsOpenCalls(t *testing.T) {
	const maxCallsToOne, hungServers = 256, 4
	f := newFixture(t)
	for i := range hungServers {
		f.server(fmt.Sprint("hung", i), "")
	}
	f.server("healthy", "")
	c := f.serve("stdio").connect(protocol.Modern, "{}")
	echo := func(server string) gjson.Result {
		return c.call("call", `{"tool":"`+server+`/echo","arguments":{"message":"hi"}}`)
	}
	var last string
	for i := range hungServers {
		sleep := fmt.Sprintf(`{"tool":"hung%d/sleep","arguments":{"seconds":600}}`, i)
		for range maxCallsToOne {
			last = c.begin("tools/call", callOf("call", sleep))
		}
		f.eventually(func() bool { return strings.Count(f.read("journal"), "tools/call sleep") == (i+1)*maxCallsToOne })
		if i == 0 {
			f.wantFailure(echo("hung0"), "TOO_LARGE", "did not run")
			f.want(echo("healthy"), firstText, "hi")
		}
	}
	f.want(echo("healthy"), "error.code", "429")
	f.wantJournal(1, "tools/call echo")
	c.cancel(last)
	f.eventually(func() bool { return echo("healthy").Get(firstText).Str == "hi" })
}

func TestServeEndsAnIdleServer(t *testing.T) {
	f := newFixture(t)
	f.entry("a", rawjson.Object{}.With("command", "testserver").With("idleTimeout", "50ms"))
	c := f.serve("stdio").connect(protocol.Legacy, "{}")
	f.want(c.ask("tools/list", ""), "result.tools.#.name", `["search","inspect","call"]`)
	f.wantJournal(0, "start")
	for range 2 {
		f.want(c.call("call", `{"tool":"a/counter"}`), firstText, "1")
		f.check(f.journal().AwaitGone())
	}
}

func TestServeRefusesItselfByURL(t *testing.T) {
	f := newFixture(t)
	address := f.freeAddress()
	f.server("a", "-only echo")
	f.entry("self", rawjson.Object{}.With("url", "http://"+address+"/mcp"))
	f.entry("old", rawjson.Object{}.With("url", "http://"+address+"/sse").With("type", "sse"))
	c := f.serve("mcp", "--http", address, "self", "old", "a").connect(protocol.Modern, "{}")
	f.want(c.ask("tools/list", ""), "result.tools.#.name", `["a__echo"]`)
	f.wantFailure(c.call("self__a__echo", `{}`), "SERVER_CONNECTION_FAILED", "lists itself")
	f.wantFailure(c.call("old__a__echo", `{}`), "SERVER_CONNECTION_FAILED", "lists itself")
}

func TestServeDrains(t *testing.T) {
	for _, transport := range []string{"stdio", "sse", "mcp"} {
		t.Run(transport, func(t *testing.T) {
			f := newFixture(t)
			f.server("a", "")
			c := f.serve(transport, "a", "--audit", "audit").connect(protocol.Modern, "{}")
			listening := c.subscribe()
			id := c.begin("tools/call", callOf("hold", `{"until":"^go$"}`))
			f.awaitJournal("tools/call hold")
			c.terminate()
			f.want(c.await("id", listening), "result.resultType", "complete")
			f.unblock("go")
			f.want(c.await("id", id), firstText, "released")
			f.check(c.cmd.Wait())
			f.want(gjson.Parse(f.read("audit")), "tool", "a/hold", "outcome", "ok")
		})
	}
}
