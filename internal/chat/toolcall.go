package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// callDelta is one element of tool_calls: a whole call, or a part of a streamed one.
type callDelta struct {
	index               int64
	hasIndex            bool
	id, name, arguments string
	extraContent        json.RawMessage
}

func parseCallDelta(element gjson.Result) callDelta {
	index := element.Get("index")
	return callDelta{
		index:        index.Int(),
		hasIndex:     index.Type != gjson.Null,
		id:           element.Get("id").Str,
		name:         element.Get("function.name").Str,
		arguments:    element.Get("function.arguments").String(),
		extraContent: rawjson.Bytes(element.Get("extra_content")),
	}
}

// toolCall is a call that the model makes, put together from its deltas.
type toolCall struct {
	index           int64
	id              string
	name, arguments wire.Buffer
	// lastByte is the last byte of arguments that is not blank, or 0.
	lastByte byte
	// extraContent is a provider's own data, which it wants back with the call.
	extraContent json.RawMessage
}

func (c *toolCall) add(delta callDelta) {
	c.id = cmp.Or(c.id, delta.id)
	if !c.isNamed(delta.name) { // Some providers repeat the name in each delta, and some split it.
		c.name.Append([]byte(delta.name))
	}
	c.arguments.Append([]byte(delta.arguments))
	if trimmed := strings.TrimSpace(delta.arguments); trimmed != "" {
		c.lastByte = trimmed[len(trimmed)-1]
	}
	if delta.extraContent != nil {
		c.extraContent = delta.extraContent
	}
}

// matches reports whether a delta has neither another index nor another id.
func (c *toolCall) matches(delta callDelta) bool {
	if delta.hasIndex && delta.index != c.index {
		return false
	}
	return delta.id == "" || c.id == "" || delta.id == c.id
}

// isEndedBy reports whether a delta that matches this call still starts another.
// It does if it names another tool, or if it starts again after whole arguments.
func (c *toolCall) isEndedBy(delta callDelta) bool {
	if delta.name == "" {
		return false
	}
	hasArguments := c.lastByte != 0
	namesOtherTool := c.name.Len() > 0 && !c.isNamed(delta.name)
	if hasArguments && namesOtherTool {
		return true
	}
	isOnlyAName := delta.arguments == "" && delta.id == ""
	startsAgain := isOnlyAName || strings.HasPrefix(delta.arguments, "{")
	return startsAgain && c.hasWholeArguments()
}

// isNamed compares the lengths first, so that a long name is not joined for each delta.
func (c *toolCall) isNamed(name string) bool {
	return c.name.Len() == len(name) && c.name.String() == name
}

// hasWholeArguments reports whether the arguments so far are a JSON object.
func (c *toolCall) hasWholeArguments() bool {
	return c.lastByte == '}' && rawjson.Check("", bytes.TrimSpace(c.arguments.Bytes())) == nil
}
