package gateway

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// withLegacyOutputSchema removes an outputSchema of anything but an object, which revisions before 2026-07-28 forbid.
func withLegacyOutputSchema(tool json.RawMessage) json.RawMessage {
	output := rawjson.Get(tool, "outputSchema")
	if !output.Exists() || output.Get("type").Str == "object" {
		return tool
	}
	return without(rawjson.Members(tool), "outputSchema").JSON()
}

// withLegacyStructuredContent moves a structuredContent that is no object, which those revisions forbid too,
// into a text block, unless one holds it already.
func withLegacyStructuredContent(result json.RawMessage) json.RawMessage {
	structured := rawjson.Get(result, "structuredContent")
	if !structured.Exists() || structured.IsObject() {
		return result
	}
	members := without(rawjson.Members(result), "structuredContent")
	if structured.Type == gjson.Null { // Some servers mean "none" by it.
		return members.JSON()
	}
	var blocks []json.RawMessage
	for block := range rawjson.Elements(rawjson.Parse(members.Get("content"))) {
		if holdsValue(block.Get("text").Str, structured) {
			return members.JSON()
		}
		blocks = append(blocks, rawjson.Bytes(block))
	}
	blocks = append(blocks, rawjson.Object{}.With("type", "text").With("text", structured.Raw).JSON())
	return members.With("content", rawjson.Array(blocks)).JSON()
}

// holdsValue reports whether a text is a value as JSON, however spaced.
func holdsValue(text string, value gjson.Result) bool {
	return rawjson.Check("", []byte(text)) == nil && reflect.DeepEqual(gjson.Parse(text).Value(), value.Value())
}

func without(object rawjson.Object, key string) rawjson.Object {
	return slices.DeleteFunc(object, func(member rawjson.Member) bool { return member.Key == key })
}
