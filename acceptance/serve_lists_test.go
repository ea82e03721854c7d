//go:build unix

package acceptance

import (
	"strconv"
	"strings"
	"testing"

	"mcp-cli/internal/protocol"
)

func TestServeRepairsMalformedTools(t *testing.T) {
	f := newFixture(t)
	f.write("tools.json", `[
		{"name":"a","description":5,"inputSchema":{"type":"object","required":"x","properties":{"x":true}}},
		{"name":"b","inputSchema":{"type":"object"},"outputSchema":{"type":"object","$ref":"#/$defs/gone"}},
		{"name":"c","inputSchema":{"type":"object"},"outputSchema":{"type":"object"},"x-own":[1.10]}]`)
	f.server("s", "-tools tools.json")
	c := f.serve("stdio", "s").connect(protocol.Legacy, "{}")
	c.want(c.ask("tools/list", "{}"),
		"result.tools.0", `{"name":"a","inputSchema":{"type":"object","properties":{"x":{}}}}`,
		"result.tools.1", `{"name":"b","inputSchema":{"type":"object"}}`,
		"result.tools.2", `{"name":"c","inputSchema":{"type":"object"},"outputSchema":{"type":"object"},"x-own":[1.10]}`)
}

func TestServeGivesOlderClientsOnlyObjects(t *testing.T) {
	f := newFixture(t)
	const output = `{"type":"array","items":{}}`
	f.write("tools.json", `[{"name":"reply","inputSchema":{"type":"object"},"outputSchema":`+output+`}]`)
	f.server("s", "-tools tools.json -revision "+protocol.Modern)
	f.server("other", "")
	replyOf := func(result string) string { return `{"verbatim":` + strconv.Quote(result) + `}` }
	withText := replyOf(`{"content":[{"type":"text","text":"[ 1 ]"}],"structuredContent":[1]}`)
	bare := replyOf(`{"content":[],"structuredContent":[1.10]}`)

	modern := f.serve("stdio", "s").connect(protocol.Modern, "{}")
	f.want(modern.ask("tools/list", "{}"), "result.tools.0.outputSchema", output)
	f.want(modern.call("reply", bare), "result.structuredContent", "[1.10]", "result.content", "[]")

	legacy := f.serve("stdio", "s").connect(protocol.Legacy, "{}")
	f.want(legacy.ask("tools/list", "{}"), "result.tools.0.name", "reply", "result.tools.0.outputSchema", "")
	f.want(legacy.call("reply", withText), "result.structuredContent", "", "result.content.#.text", `["[ 1 ]"]`)

	lazy := f.serve("stdio").connect(protocol.Legacy, "{}")
	response := lazy.call("call", `{"tool":"s/reply","arguments":`+bare+`}`)
	f.want(response, "result.structuredContent", "", firstText, "[1.10]")
}

func TestServeGivesTheLeastTimeToLive(t *testing.T) {
	f := newFixture(t)
	for name, ttl := range map[string]string{"never": "0", "short": "50000", "long": "900000"} {
		f.server(name, "-revision "+protocol.Modern+" -ttl "+ttl)
	}
	for _, test := range []struct {
		servers     string
		least, most int64
	}{{"long", 60000, 60000}, {"long short", 1, 50000}, {"never long", 0, 0}} {
		c := f.serve("stdio", strings.Fields(test.servers)...).connect(protocol.Modern, "{}")
		for _, method := range []string{"tools/list", "prompts/list", "resources/list", "resources/templates/list"} {
			ttl := c.ask(method, "{}").Get("result.ttlMs")
			if !ttl.Exists() || ttl.Int() < test.least || ttl.Int() > test.most {
				t.Errorf("%s of %s has the ttlMs %s", method, test.servers, ttl.Raw)
			}
		}
	}
}

func TestServeLeavesAppToolsToItsClient(t *testing.T) {
	f := newFixture(t)
	f.write("tools.json", `[{"name":"refresh_chart","_meta":{"ui":{"visibility":["app"]}}},{"name":"show_chart"}]`)
	f.server("s", "-tools tools.json")
	f.server("other", "")
	own := f.serve("stdio", "s").connect(protocol.Legacy, "{}")
	f.want(own.ask("tools/list", "{}"), "result.tools.0._meta.ui.visibility", `["app"]`)

	lazy := f.serve("stdio").connect(protocol.Legacy, "{}")
	for tool, arguments := range map[string]string{"search": `{"query":"refresh chart"}`, "inspect": `{"tool":"s"}`} {
		text := lazy.call(tool, arguments).Get(firstText).Str
		if strings.Contains(text, "refresh_chart") || !strings.Contains(text, "show_chart") {
			t.Errorf("%s gives %s", tool, text)
		}
	}
}
