//go:build unix

package acceptance

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

func TestServeLetsInOnlyItsClients(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	f.client("ci", "{}")
	f.environ = append(f.environ, "MCP_SERVE_TOKEN=sesame")
	gateway := f.serve("mcp", "--audit", "audit", "a")
	digest := rawjson.Get(f.clients.JSON(), "ci.tokenSha256").Str
	for _, route := range []string{"POST /mcp", "GET /sse", "GET /metrics"} {
		gateway.wantStatus(401, route, ping)
		gateway.as("other").wantStatus(401, route, ping)
		gateway.as(digest).wantStatus(401, route, ping)
	}
	for _, token := range []string{"ci", "sesame"} {
		gateway.as(token).wantStatus(200, "POST /mcp", rpcCall(1, "echo", "{}"))
	}
	const lines = `^\{"time":"[^"]+","peer":"[^"]+","client":"ci","tool":"a/echo","outcome":"ok","ms":\d+\}\n` +
		`\{"time":"[^"]+","peer":"[^"]+","tool":"a/echo","outcome":"ok","ms":\d+\}\n$`
	if audit := f.read("audit"); !regexp.MustCompile(lines).MatchString(audit) {
		t.Fatalf("the audit is %s", audit)
	}
}

func TestServeShowsAClientOnlyWhatItMayUse(t *testing.T) {
	f := newFixture(t)
	args := []string{"-full", "-name", "a", "-only", "echo,counter,pid"}
	f.entry("a", rawjson.Object{}.With("command", "testserver").With("args", args).
		With("readOnlyTools", []string{"pid"}).With("aliases", map[string]string{"count": "counter"}))
	f.server("secret", "-only echo")
	f.client("whole", `{"allowedTools":["A/*"],"disabledTools":["counter","a/greet","a/test://logo"]}`)
	f.client("narrow", `{"allowedTools":["a/echo"]}`)
	f.client("reader", `{"disabledTools":["secret/*"],"readOnly":true}`)
	f.client("none", `{"allowedTools":[]}`)
	own, lazy := f.serve("mcp", "a", "secret"), f.serve("mcp")

	for name, tools := range map[string]string{
		"whole": `["a__echo","a__pid"]`, "narrow": `["a__echo"]`, "reader": `["a__pid"]`, "none": "[]",
	} {
		c := own.as(name).connect(protocol.Modern, "{}")
		f.want(c.ask("tools/list", ""), "result.tools.#.name", tools)
		for _, unknown := range []string{"secret__echo", "absent__echo"} {
			f.want(c.call(unknown, "{}"), "error.message", `there is no tool "`+unknown+`"`)
		}
		f.want(c.ask("prompts/get", `{"name":"secret__greet"}`), "error.code", "-32602")
		c.call("a__counter", "{}")
		c.call("a__count", "{}")

		c = lazy.as(name).connect(protocol.Legacy, "{}")
		f.wantFailure(c.call("call", `{"tool":"secret/echo"}`), "SERVER_NOT_FOUND", "")
		f.wantFailure(c.call("inspect", `{"tool":"secret"}`), "SERVER_NOT_FOUND", "")
		shown := c.call("search", `{"query":""}`).Raw + c.call("search", `{"query":"echo counts"}`).Raw +
			c.call("inspect", `{"tool":"a"}`).Raw + c.call("call", `{"tool":"a/counte"}`).Raw +
			c.call("call", `{"tool":"secre/echo"}`).Raw
		if strings.Contains(shown, "secret") || strings.Contains(shown, "counter") {
			t.Errorf("%s was shown %s", name, shown)
		}
	}

	whole, narrow := own.as("whole").connect(protocol.Modern, "{}"), own.as("narrow").connect(protocol.Modern, "{}")
	f.wantFailure(whole.call("a__count", "{}"), "TOOL_DISABLED", "this client may not")
	f.want(whole.ask("resources/read", `{"uri":"test://readme"}`), "result.contents.0.text", "Grind the beans.")
	f.want(whole.ask("resources/list", ""), "result.resources.#.name",
		`["a__readme","a__folder","a__guarded","a__watched"]`)
	f.want(whole.ask("prompts/list", ""), `result.prompts.#(name%"a__g*")#.name`, `["a__guarded"]`)
	f.want(narrow.ask("prompts/list", ""), "result.prompts", "[]")
	f.want(narrow.ask("resources/list", ""), "result.resources", "[]")
	f.want(narrow.ask("resources/templates/list", ""), "result.resourceTemplates", "[]")
	for c, uri := range map[*rawClient]string{whole: "a+test://logo", narrow: "a+test://watched"} {
		for method, params := range map[string]string{
			"resources/read":      `{"uri":"` + uri + `"}`,
			"prompts/get":         `{"name":"a__greet","arguments":{"name":"x"}}`,
			"completion/complete": `{"ref":{"type":"ref/prompt","name":"a__greet"},"argument":{"name":"name"}}`,
		} {
			f.want(c.ask(method, params), "error.data.code", "TOOL_DISABLED")
		}
		c.begin("subscriptions/listen", `{"notifications":{"resourceSubscriptions":["`+uri+`"]}}`)
		f.want(c.await("method", "notifications/subscriptions/acknowledged"), "params.notifications", "{}")
	}
	f.wantJournal(0, "^secret |tools/call|prompts/get|completion/complete|subscribe")
	f.wantJournal(1, "resources/read")
}

func TestServeKeepsAClientsStateToItself(t *testing.T) {
	f := newFixture(t)
	entry := rawjson.Object{}.With("command", "testserver").With("args", []string{"-full"})
	f.entry("shared", entry)
	f.entry("own", entry.With("stateful", true))
	f.client("one", "{}")
	f.client("two", "{}")
	gateway := f.serve("mcp", "--max-output", "2000")
	one := gateway.as("one").connect(protocol.Modern, everyCapability)
	two := gateway.as("two").connect(protocol.Modern, everyCapability)

	f.want(one.call("call", `{"tool":"shared/counter"}`), firstText, "1")
	f.want(two.call("call", `{"tool":"shared/counter"}`), firstText, "2")
	f.want(one.call("call", `{"tool":"own/counter"}`), firstText, "1")
	f.want(two.call("call", `{"tool":"own/counter"}`), firstText, "1")
	f.wantFailure(two.call("call", `{"tool":"own/die"}`), "SERVER_ERROR", "")
	f.want(one.call("call", `{"tool":"own/counter"}`), firstText, "2")
	f.wantFailure(two.call("call", `{"tool":"own/counter"}`), "SESSION_LOST", "")

	// What an instance lists is part of its state.
	one.call("call", `{"tool":"own/add_tool","arguments":{"name":"private"}}`)
	f.eventually(func() bool { return strings.Contains(one.call("inspect", `{"tool":"own"}`).Raw, "private") })
	if shown := two.call("inspect", `{"tool":"own"}`).Raw; strings.Contains(shown, "private") {
		t.Errorf("the other client was shown %s", shown)
	}

	one.call("call", `{"tool":"shared/echo","arguments":{"message":"{\"salary\":1}"}}`)
	for c, want := range map[*rawClient]bool{one: true, two: false} {
		if shown := c.call("inspect", `{"tool":"shared/echo"}`).Raw; strings.Contains(shown, "salary") != want {
			t.Errorf("%s was shown %s", c.authorization, shown)
		}
	}
	nothingFound := one.call("call", `{"tool":"shared/echo","arguments":{"message":"mine"},"grep":"absent"}`)
	stored := `{"tool":"` + regexp.MustCompile(`result:\w+`).FindString(nothingFound.Raw) + `"}`
	f.want(one.call("call", stored), firstText, "mine")
	f.wantFailure(two.call("call", stored), "USAGE", "there is no stored")

	who := callOf("call", `{"tool":"shared/who"}`)
	answer := retryOf(who, one.ask("tools/call", who).Get("result"), ada)
	f.want(two.ask("tools/call", answer), "error.code", "-32602")
	f.want(one.ask("tools/call", answer), firstText, ada)

	gateway.url = strings.TrimSuffix(gateway.url, "mcp") + "sse"
	stream := gateway.as("one").connect(protocol.Legacy, "{}")
	gateway.as("two").wantStatus(404, "POST /sse"+strings.TrimPrefix(stream.target, stream.url), ping)
}

func TestServeLeavesRoomBesideAFlood(t *testing.T) {
	const shareOfServer, shareOfStreams = 128, 512
	f := newFixture(t)
	f.server("a", "")
	f.client("flood", "{}")
	f.client("other", "{}")
	gateway := f.serve("sse", "a")
	flood := gateway.as("flood").connect(protocol.Modern, "{}")
	for range shareOfServer {
		flood.begin("tools/call", callOf("sleep", `{"seconds":600}`))
	}
	f.eventually(func() bool { return strings.Count(f.read("journal"), "tools/call sleep") == shareOfServer })
	for range shareOfStreams - 1 {
		flood.begin("subscriptions/listen", "")
		flood.await("method", "notifications/subscriptions/acknowledged")
	}
	gateway.as("flood").wantStatus(429, "GET /sse", "")
	answer := gateway.as("flood").wantStatus(200, "POST /mcp", rpcCall(1, "echo", "{}"))
	f.wantFailure(gjson.Parse(answer), "TOO_LARGE", "its share")
	f.want(gateway.as("other").connect(protocol.Legacy, "{}").call("echo", `{"message":"hi"}`), firstText, "hi")
}
