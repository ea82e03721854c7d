package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolset"
)

const (
	// maxFunctions is OpenAI's limit on the tools of a request.
	maxFunctions = 128
	// maxRulesLength bounds what a description repeats of a schema that cannot be sent as it is.
	maxRulesLength = 1000
	// maxNameLength is the endpoints' limit on the name of a function.
	maxNameLength = 64
	// suffixLength is the room for the number that tells shortened or equal names apart.
	suffixLength = 8
	// callIDLength is the length of an id that we make up for a call.
	callIDLength = 9
)

// functions returns the tools as the endpoint takes them. The map leads from a
// function's name to its tool's.
func (c *Conversation) functions(ctx context.Context) ([]json.RawMessage, map[string]string, error) {
	definitions, err := c.Tools.Tools(ctx)
	if len(definitions) > maxFunctions {
		c.Model.Warn(fmt.Sprintf("%d tools are more than the %d that endpoints take, "+
			"so the model gets search, inspect and call for them", len(definitions), maxFunctions))
		c.Tools.ForcesLazy = true
		definitions, err = c.Tools.Tools(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	var functions []json.RawMessage
	toolNames := map[string]string{}
	for i, definition := range definitions {
		tool := schema.NewTool(definition)
		name := toolset.PlainName(tool.Name, '_')
		if len(name) > maxNameLength || toolNames[name] != "" {
			name = fmt.Sprintf("%s_%d", name[:min(len(name), maxNameLength-suffixLength)], i)
		}
		toolNames[name] = tool.Name
		functions = append(functions, functionOf(tool, name))
	}
	return functions, toolNames, nil
}

func functionOf(tool schema.Tool, name string) json.RawMessage {
	parameters, rules := parametersOf(tool.Input())
	description := tool.Description()
	if rules != nil {
		note := "\n\nThe arguments must also fit this JSON Schema: " + string(pretty.Ugly(rules.JSON()))
		description = strings.TrimSpace(description + text.Clip(note, maxRulesLength))
	}
	function := rawjson.Object{}.With("name", name).
		With("description", description).
		With("parameters", parameters.JSON())
	return rawjson.Object{}.With("type", "function").With("function", function.JSON()).JSON()
}

// message returns the reply as an entry of the history. It first gives a new id
// to each call that has none, or that shares one.
func (r *reply) message() json.RawMessage {
	message := r.reasoning.addTo(newMessage("assistant", r.text.String()))
	usedIDs := map[string]bool{}
	var calls []json.RawMessage
	for _, call := range r.calls {
		if call.id == "" || usedIDs[call.id] {
			call.id = rand.Text()[:callIDLength]
		}
		usedIDs[call.id] = true
		calls = append(calls, call.encode())
	}
	if calls != nil {
		message = message.With("tool_calls", rawjson.Array(calls))
	}
	return message.JSON()
}

// encode returns the call with a name and arguments that an endpoint accepts,
// even if the model's were malformed.
func (c *toolCall) encode() json.RawMessage {
	arguments, err := parseArguments(c.arguments.String())
	if err != nil {
		arguments = json.RawMessage("{}")
	}
	name := cmp.Or(toolset.PlainName(c.name.String(), '_'), "unnamed")
	name = name[:min(len(name), maxNameLength)]
	function := rawjson.Object{}.With("name", name).With("arguments", string(arguments))
	call := rawjson.Object{}.With("id", c.id).With("type", "function").With("function", function.JSON())
	if c.extraContent != nil {
		call = call.With("extra_content", c.extraContent)
	}
	return call.JSON()
}

// parseArguments checks the arguments that a model wrote. Blanks and null stand for {}.
func parseArguments(raw string) (json.RawMessage, error) {
	arguments := json.RawMessage(strings.TrimSpace(raw))
	if len(arguments) == 0 || string(arguments) == "null" {
		return json.RawMessage("{}"), nil
	}
	if rawjson.Check("the arguments", arguments) != nil || !rawjson.Parse(arguments).IsObject() {
		return nil, fault.New(fault.InvalidJSONArguments, "the arguments are no valid JSON object, so nothing ran").
			Detail("received: %s", text.Clip(raw, 500))
	}
	return arguments, nil
}
