//go:build unix

package acceptance

import (
	"path/filepath"
	"testing"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

func TestServeShowsAClientOnlyTheSkillsThatItMayRead(t *testing.T) {
	f := newFixture(t)
	skills, err := filepath.Abs("testdata/conformance/skills")
	f.check(err)
	for _, name := range []string{"a", "b"} {
		f.entry(name, rawjson.Object{}.With("command", "testserver").With("args", []string{"-skills", skills}))
	}
	f.client("whole", `{"disabledTools":["b/skill://refunds/templates"]}`)
	f.client("narrow", `{"allowedTools":["a/echo"]}`)
	gateway := f.serve("mcp", "a", "b")

	whole := gateway.as("whole").connect(protocol.Modern, "{}")
	f.want(whole.ask("skills/list", "{}"),
		"result.skills.#.uri", `["skill://refunds/SKILL.md","b+skill://refunds/SKILL.md"]`)
	f.want(whole.ask("resources/directory/read", `{"uri":"skill://refunds"}`),
		"result.resources.#.uri", `["skill://refunds/SKILL.md","skill://refunds/templates"]`)
	f.want(whole.ask("resources/directory/read", `{"uri":"b+skill://refunds"}`),
		"result.resources.#.uri", `["b+skill://refunds/SKILL.md"]`)

	narrow := gateway.as("narrow").connect(protocol.Modern, "{}")
	f.want(narrow.ask("skills/list", "{}"), "result.skills", "[]")
	for _, uri := range []string{"skill://refunds", "a+skill://refunds", "b+skill://refunds"} {
		f.want(narrow.ask("resources/directory/read", `{"uri":"`+uri+`"}`), "result", "")
		for _, method := range []string{"skills/get", "resources/read"} {
			f.want(narrow.ask(method, `{"uri":"`+uri+`/SKILL.md"}`), "result", "")
		}
	}
}
