package toolset

import (
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/result"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/toolbox"
)

// queryProperties are the parameters that select part of a result.
const queryProperties = `"jq":{"type":"string","description":"filter for a JSON result"},` +
	`"grep":{"type":"string","description":"regex for lines"},"lines":{"type":"string","description":"A-B"}`

// Beside servers' own tools there is no call, so this tool reads the results that were too long.
const (
	readerName = "read_stored_result"
	readerTool = `{"name":"` + readerName + `","description":"Get part of a result that was too long, and is stored.",` +
		`"inputSchema":{"type":"object","properties":{"tool":{"type":"string","description":"result:ID"},` +
		queryProperties + `},"required":["tool"],"additionalProperties":false},"annotations":{"readOnlyHint":true}}`
)

func queryIn(arguments gjson.Result) result.Query {
	return result.Query{
		JQ: arguments.Get("jq").Str, Grep: arguments.Get("grep").Str, Lines: arguments.Get("lines").Str,
	}
}

// isReaderCall leaves the reader's name to a server's own tool, unless the call names a stored result.
func (t *Toolset) isReaderCall(name string, arguments json.RawMessage) bool {
	return name == readerName && t.Box.StoresResults() && result.IsName(rawjson.Get(arguments, "tool").Str)
}

func (t *Toolset) callReader(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
	arguments, err := toolbox.Assemble(schema.NewTool(json.RawMessage(readerTool)), toolbox.Arguments{JSON: arguments})
	if err != nil {
		return nil, err
	}
	given := rawjson.Parse(arguments)
	return t.Box.ReadStored(ctx, given.Get("tool").Str, queryIn(given))
}

// withReader adds the reader to servers' own tools, if it may be needed and none has its name.
func (t *Toolset) withReader(tools []json.RawMessage) []json.RawMessage {
	if !t.Box.StoresResults() || t.DefersReader && !t.Box.HasStored() {
		return tools
	}
	for _, tool := range tools {
		if rawjson.Get(tool, "name").Str == readerName {
			return tools
		}
	}
	return append(tools, json.RawMessage(readerTool))
}
