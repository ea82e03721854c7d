package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolset"
)

const longestName = 64

// functions returns the tools as the endpoint takes them, and each one's own name.
func (c *Conversation) functions(ctx context.Context) (functions []json.RawMessage, names map[string]string, _ error) {
	definitions, err := c.Tools.Tools(ctx)
	names = map[string]string{}
	for i, definition := range definitions {
		tool := schema.NewTool(definition)
		name := toolset.PlainName(tool.Name, '_')
		if len(name) > longestName || names[name] != "" {
			name = fmt.Sprintf("%s_%d", name[:min(len(name), longestName-8)], i)
		}
		names[name] = tool.Name
		parameters := rawjson.Members(rawjson.Bytes(tool.Input())).With("type", "object")
		if !tool.Input().Get("properties").IsObject() { // OpenAI and LM Studio refuse a schema without.
			parameters = parameters.With("properties", json.RawMessage("{}"))
		}
		function := rawjson.Object{}.With("name", name).With("description", tool.Description()).With("parameters", parameters.JSON())
		functions = append(functions, rawjson.Object{}.With("type", "function").With("function", function.JSON()).JSON())
	}
	return functions, names, err
}

// message returns the reply as the endpoint wants it back: with an id of its
// own for each call, and with names and arguments that it would accept.
func (r *reply) message() json.RawMessage {
	whole, taken := message("assistant", r.text.String()), map[string]bool{"": true}
	var calls []json.RawMessage
	for _, call := range r.calls {
		if taken[call.id] {
			call.id = rand.Text()[:9]
		}
		taken[call.id] = true
		arguments, _ := parseArguments(call.arguments.String())
		name := cmp.Or(toolset.PlainName(call.name.String(), '_'), "unnamed")
		entry := rawjson.Object{}.With("id", call.id).With("type", "function").
			With("function", rawjson.Object{}.With("name", name[:min(len(name), longestName)]).With("arguments", string(arguments)).JSON())
		if call.extra != nil {
			entry = entry.With("extra_content", call.extra)
		}
		calls = append(calls, entry.JSON())
	}
	if calls != nil {
		whole = whole.With("tool_calls", rawjson.Array(calls))
	}
	return whole.JSON()
}

// parseArguments returns {} with any error.
func parseArguments(written string) (json.RawMessage, error) {
	arguments := json.RawMessage(strings.TrimSpace(written))
	if len(arguments) == 0 || string(arguments) == "null" {
		return json.RawMessage("{}"), nil
	} else if err := rawjson.Check("the arguments", arguments); err != nil || !rawjson.Parse(arguments).IsObject() {
		return json.RawMessage("{}"), fault.New(fault.InvalidJSONArguments, "the arguments are no valid JSON object, so nothing ran").
			Detail("received: %s", text.Clip(written, 500))
	}
	return arguments, nil
}
