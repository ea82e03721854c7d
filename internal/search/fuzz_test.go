package search

import (
	"encoding/json"
	"testing"

	"mcp-cli/internal/schema"
)

func FuzzRank(f *testing.F) {
	f.Add(`{"name":"readFile_v2","description":"读取 a \"file\"\u00e9\ud83d\ude00","inputSchema":{"properties":{"p":{"enum":["a"],"description":"path"}}}}`,
		"raed https://a.b/c.md ファイル")
	f.Add(`{"name":"x","description":7,"inputSchema":[]}`, "x to ''")
	f.Fuzz(func(t *testing.T, definition, task string) {
		if !json.Valid([]byte(definition)) {
			return
		}
		tool := schema.NewTool(json.RawMessage(definition))
		if hits := rank(task, 1, Server{Name: "a", Tools: []schema.Tool{tool, tool}}); len(hits) > 1 {
			t.Fatalf("%d hits are past the limit", len(hits))
		}
	})
}
