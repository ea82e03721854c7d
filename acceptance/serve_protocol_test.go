//go:build unix

package acceptance

import (
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// TestServeScripts has mcp-cli as the gateway's client.
func TestServeScripts(t *testing.T) { runInMode(t, "testdata/script/serve", modes["direct"]) }

// TestServePairings takes each era of client, through each transport, to each era of server.
func TestServePairings(t *testing.T) {
	t.Parallel()
	const legacy, modern = protocol.Legacy, protocol.Modern
	checks := []func(*rawClient){
		passesResults, passesProgress, passesLogs, passesCancellation, passesQuestions, passesChanges,
	}
	for _, pairing := range []struct{ transport, client, server string }{
		{"stdio", legacy, legacy}, {"stdio", legacy, modern}, {"stdio", modern, legacy}, {"stdio", modern, modern},
		{"sse", "2024-11-05", legacy}, {"sse", legacy, modern}, {"sse", modern, legacy}, {"sse", modern, modern},
		{"mcp", legacy, legacy}, {"mcp", legacy, modern}, {"mcp", modern, legacy}, {"mcp", modern, modern},
		{"stdio", legacy, legacy + " -transport sse"}, {"stdio", legacy, modern + " -transport http"},
		{"mcp", modern, legacy + " -transport http"}, {"mcp", modern, modern + " -transport http"},
	} {
		t.Run(pairing.transport+"/"+pairing.client+"/"+pairing.server, func(t *testing.T) {
			f := newFixture(t)
			f.server("a", "-revision "+pairing.server)
			c := f.serve(pairing.transport, "a").connect(pairing.client, everyCapability)
			for _, check := range checks {
				check(c)
				c.meta, c.unread = nil, nil
			}
			f.wantJournal(1, "^a start")
		})
	}
}

func passesResults(c *rawClient) {
	const members = `"x-first":1.10,"content":[{"type":"hologram","n":12345678901234567890}],` +
		`"structuredContent":{"b":1e400,"a":"<é>"},"isError":false`
	got := c.call("reply", `{"verbatim":`+strconv.Quote("{"+members+"}")+`}`).Get("result").Raw
	if !strings.HasPrefix(got, "{"+members) {
		c.Fatalf("the result became %s", got)
	}
	c.want(c.call("args", `{"value":[9007199254740993,1.10]}`), firstText, `args {"value":[9007199254740993,1.10]}`)
	const rpcError = `{"code":7,"message":"no","data":[1]}`
	c.want(c.call("reply", `{"error":`+rpcError+`}`), "error", rpcError)
	c.want(c.call("fail", `{}`), "result.isError", "true", firstText, "the disk is full")
	c.want(c.call("nothing", `{}`), "error.code", "-32602")
	c.wantFailure(c.call("echo", `{"message":1}`), "INVALID_ARGUMENTS", "message")
	c.want(c.call("job_required", `{"tool":"echo","message":"late"}`), firstText, "late")
	c.want(c.ask("tools/list", ""), "result.tools.0.name", "echo", "result.tools.#.execution", "[]")
	c.want(c.ask("resources/list", ""), "result.resources.#", "5", "result.resources.0.x-extra", "9007199254740993")
	c.want(c.ask("resources/templates/list", ""), "result.resourceTemplates.#.name", `["city","file"]`)
	c.want(c.ask("resources/read", `{"uri":"test://readme"}`), "result.x-extra", "9007199254740993")
	c.want(c.ask("prompts/get", `{"name":"chat"}`), "result.x-extra", "9007199254740993")
	const completion = `{"ref":{"type":"ref/prompt","name":"plan_trip"},"argument":{"name":"city","value":"Pa"},` +
		`"context":{"arguments":{"country":"it"}}}`
	c.want(c.ask("completion/complete", completion), "result.completion.values", `["Parma"]`)
	if c.isModern() {
		c.want(c.ask("resources/read", `{"uri":"test://nothing"}`),
			"error.code", "-32602", "error.data.uri", "test://nothing")
		c.want(c.ask("prompts/list", ""),
			"result.resultType", "complete", "result.cacheScope", "private", "result.ttlMs", "60000")
	}
}

// wantUnread checks the values at a path in the unread messages, and forgets those.
func (c *rawClient) wantUnread(path, values string) {
	c.Helper()
	if got := c.takeUnread(path); got != values {
		c.Fatalf("the unread messages have %s = %q, want %q", path, got, values)
	}
}

func passesProgress(c *rawClient) {
	c.unread = nil
	c.call("progress", `{}`)
	c.wantUnread("method", "")
	c.meta = c.meta.With("progressToken", 9007199254740993)
	id := c.begin("tools/call", callOf("progress", `{"until":"^seen$"}`))
	c.await("params.progress", "3") // It comes while the call runs.
	c.wantUnread("params.[progressToken,progress,total]", "[9007199254740993,1,3] [9007199254740993,2,3]")
	c.unblock("seen")
	c.want(c.await("id", id), firstText, "done")
}

func passesLogs(c *rawClient) {
	c.call("log", `{}`)
	if c.isModern() {
		c.wantUnread("method", "")
		c.meta = c.meta.With(protocol.MetaPrefix+"logLevel", "warning")
	} else {
		c.wantUnread("params.level", "info warning error")
		c.want(c.ask("logging/setLevel", `{"level":"loud"}`), "error.code", "-32602")
		c.want(c.ask("logging/setLevel", `{"level":"warning"}`), "result", "{}")
	}
	if c.isModern() || !c.isStateless() {
		c.call("log", `{"data":9007199254740993}`)
		c.wantUnread("params.data", `{"rows":2} 9007199254740993`)
	}
}

func passesCancellation(c *rawClient) {
	id := c.begin("tools/call", callOf("sleep", `{"seconds":600}`))
	c.awaitJournal("tools/call sleep")
	c.cancel(id)
	c.awaitJournal("cancelled tools/call")
	c.want(c.call("echo", `{"message":"on"}`), firstText, "on")
	c.wantUnread("id", "")
}

const ada, red = `{"action":"accept","content":{"name":"Ada"}}`, `{"action":"accept","content":{"colour":"red"}}`

func passesQuestions(c *rawClient) {
	if c.isStateless() && !c.isModern() {
		c.wantFailure(c.call("who", `{}`), "INPUT_REQUIRED", "connect by stdio or at /sse")
		return
	}
	response, questions := c.askWithAnswers("tools/call", callOf("twice", `{}`), ada, red)
	c.want(response, firstText, ada+"\n"+red)
	c.want(questions[1], "method", "elicitation/create", "params.message", "Which colour?")

	const paris = `{"role":"assistant","content":{"type":"text","text":"Paris"},"model":"m"}`
	response, questions = c.askWithAnswers("tools/call", callOf("sample", `{}`), paris)
	c.want(response, firstText, paris)
	c.want(questions[0], "method", "sampling/createMessage", "params.maxTokens", "10")

	const page = `{"method":"elicitation/create","params":{"mode":"url","url":"http://127.0.0.1:1/","message":"Go."}}`
	response, questions = c.askWithAnswers("tools/call", callOf("ask", page), `{"action":"decline"}`)
	c.want(response, firstText, `{"action":"decline"}`)
	if !c.isModern() && questions[0].Get("params.elicitationId").Str == "" {
		c.Fatalf("a legacy client would refuse %s", questions[0])
	}

	response, _ = c.askWithAnswers("resources/read", `{"uri":"test://guarded"}`, ada)
	c.want(response, "result.contents.0.text", ada)
	response, _ = c.askWithAnswers("prompts/get", `{"name":"guarded"}`, ada)
	c.want(response, "result.messages.0.content.text", ada)
	response, _ = c.askWithAnswers("tools/call", callOf("job_required", `{"tool":"who"}`), ada)
	c.want(gjson.Parse(response.Get(firstText).Str), "content.name", "Ada")
}

const resourceUpdated = "notifications/resources/updated"

// subscribe asks to be notified of changes to the tools and to test://watched.
func (c *rawClient) subscribe() (id string) {
	if !c.isModern() {
		c.want(c.ask("resources/subscribe", `{"uri":"test://watched"}`), "result", "{}")
		return ""
	}
	const filter = `{"toolsListChanged":true,"resourceSubscriptions":["test://watched"]}`
	id = c.begin("subscriptions/listen", `{"notifications":`+filter+`}`)
	acknowledgement := c.await("method", "notifications/subscriptions/acknowledged")
	c.want(acknowledgement, "params.notifications", filter, subscriptionID, id)
	return id
}

const subscriptionID = `params._meta.io\.modelcontextprotocol/subscriptionId`

func passesChanges(c *rawClient) {
	if c.isStateless() && !c.isModern() {
		return
	}
	id := c.subscribe()
	c.write("watched.txt", "new")
	c.want(c.await("method", resourceUpdated), "params.uri", "test://watched", subscriptionID, id)

	c.call("grow", `{}`)
	c.call("add_tool", `{"name":"fresh"}`)
	c.want(c.await("method", "notifications/tools/list_changed"), subscriptionID, id)
	if c.isModern() {
		c.wantUnread("method", "")
	} else {
		c.wantUnread("method", "notifications/resources/list_changed notifications/prompts/list_changed")
	}
	c.want(c.ask("tools/list", ""), `result.tools.#(name=="fresh").name`, "fresh")
	c.want(c.ask("prompts/list", ""), "result.prompts.4.name", "grown")
	c.want(c.call("fresh", `{}`), firstText, "fresh {}")
}

func TestServeRefreshesAChangedListThatItHasNotRead(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	earlier := f.serve("stdio", "a").connect(protocol.Legacy, "{}")
	f.want(earlier.ask("prompts/list", ""), "result.prompts.#", "4") // This fills the catalog.
	c := f.serve("stdio", "a").connect(protocol.Legacy, "{}")
	c.call("grow", `{}`)
	f.want(c.ask("prompts/list", ""), "result.prompts.#", "5")
}

func TestServeKeepsClientsApart(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	gateway := f.serve("mcp", "a")
	first, second := gateway.connect(protocol.Legacy, "{}"), gateway.connect(protocol.Legacy, "{}")
	first.meta = first.meta.With("progressToken", 1)
	second.meta = first.meta
	id := first.begin("tools/call", callOf("progress", `{"message":"first","until":"^go$"}`))
	// The second call has the same id and progress token as the first.
	second.begin("tools/call", callOf("progress", `{"message":"second","until":"^go$"}`))
	first.await("params.message", "step 3first")
	second.await("params.message", "step 3second")
	second.cancel(id)
	f.awaitJournal("cancelled tools/call")
	f.unblock("go")
	f.want(first.await("id", id), firstText, "done")
	first.wantUnread("params.message", "step 1first step 2first")
}

func TestServeAsksOnlyWhatAClientCanAnswer(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	for _, revision := range []string{protocol.Legacy, protocol.Modern} {
		gateway := f.serve("sse", "a")
		for capabilities, tool := range map[string]string{
			`{}`:                         "sample",
			`{"elicitation":{}}`:         "visit",
			`{"elicitation":{"url":{}}}`: "who",
		} {
			c := gateway.connect(revision, capabilities)
			f.wantFailure(c.call(tool, `{}`), "INPUT_REQUIRED", "has not declared")
		}
	}
}

func TestServeResumesAWaitingCallOnce(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	gateway := f.serve("mcp")
	c := gateway.connect(protocol.Modern, everyCapability)
	who := callOf("call", `{"tool":"a/who"}`)
	first := c.ask("tools/call", who).Get("result")
	f.want(c.ask("tools/call", retryOf(callOf("search", `{}`), first, ada)), "error.code", "-32602")
	otherReplica := f.serve("mcp").connect(protocol.Modern, everyCapability)
	f.want(otherReplica.ask("tools/call", retryOf(who, first, ada)), "error.code", "-32602")

	again := c.ask("tools/call", `{"name":"call","requestState":`+first.Get("requestState").Raw+`}`).Get("result")
	f.want(again, "inputRequests", first.Get("inputRequests").Raw)
	f.want(c.ask("tools/call", retryOf(who, again, ada)), firstText, ada)
	f.want(c.ask("tools/call", retryOf(who, again, ada)), "error.code", "-32602")
	f.wantJournal(1, "tools/call who")

	// A question that nobody answers does not hold up the end.
	f.want(c.ask("tools/call", who), "result.resultType", "input_required")
	gateway.terminate()
	f.check(gateway.cmd.Wait())
	f.wantJournal(1, "cancelled tools/call")
}

func TestServeTakesAModernServersAnswerOnAnyReplica(t *testing.T) {
	f := newFixture(t)
	f.server("a", "-revision "+protocol.Modern)
	asked := f.serve("mcp", "a").connect(protocol.Modern, everyCapability).call("who", `{}`).Get("result")
	otherReplica := f.serve("mcp", "a").connect(protocol.Modern, everyCapability)
	f.want(otherReplica.ask("tools/call", retryOf(callOf("who", `{}`), asked, ada)), firstText, ada)
}

func TestServeBehindAGateway(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	f.entry("inner", rawjson.Object{}.With("url", f.serve("mcp", "a").url))
	c := f.serve("stdio", "inner").connect(protocol.Modern, everyCapability)
	response, _ := c.askWithAnswers("tools/call", callOf("twice", `{}`), ada, red)
	f.want(response, firstText, ada+"\n"+red)
	f.wantJournal(1, "tools/call twice")
}

func TestServeAnswersBadLines(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	c := f.serve("stdio").connect(protocol.Legacy, "{}")
	for line, code := range map[string]string{
		`hello`: "-32700", `{"jsonrpc":"2.0","id":1,"meth`: "-32700", strings.Repeat("[", 20_000): "-32700",
		`{"id":1,"method":"ping"}`: "-32600", `[]`: "-32600",
	} {
		c.send("\r\n" + line)
		f.want(c.await("id", "null"), "error.code", code)
	}
	f.want(c.ask("resources/list", ""), "error.code", "-32601")
	f.want(c.ask("tools/call", ""), "error.code", "-32602")
	f.want(c.ask("initialize", `{"protocolVersion":"1999-01-01"}`), "result.protocolVersion", protocol.Legacy)
	c.meta = c.meta.With(mcp.MetaKeyProtocolVersion, "2999-01-01")
	f.want(c.ask("tools/list", ""), "error.code", "-32022", "error.data.supported.0", protocol.Modern)
	c.wantUnread("@this", "")
}
