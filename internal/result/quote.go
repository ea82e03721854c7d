package result

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// QuoteLabels keeps the text of a server's isError result from passing for one of our errors, which reach a model
// in the same form. Any other result is data, and stays as it is.
func QuoteLabels(result json.RawMessage) json.RawMessage {
	if !protocol.IsError(result) {
		return result
	}
	elements := rawjson.Get(result, "content").Array()
	blocks := make([]json.RawMessage, len(elements))
	hasChanged := false
	for i, element := range elements {
		blocks[i] = rawjson.Bytes(element)
		quote := text.QuoteLabelsInPart // A client may join blocks without a line end.
		if i == len(elements)-1 {
			quote = text.QuoteLabels
		}
		b := contentBlock(element)
		if b.kind != plain {
			continue
		}
		if quoted := quote(b.body); quoted != b.body {
			blocks[i] = withText(element, quoted)
			hasChanged = true
		}
	}
	if !hasChanged {
		return result
	}
	return rawjson.Members(result).With("content", rawjson.Array(blocks)).JSON()
}

// withText returns a plain block with another text.
func withText(element gjson.Result, body string) json.RawMessage {
	if element.Type == gjson.String {
		return rawjson.Marshal(body)
	}
	members := rawjson.Members(rawjson.Bytes(element))
	if element.Get("type").Str == "resource" {
		return members.With("resource", rawjson.Members(members.Get("resource")).With("text", body).JSON()).JSON()
	}
	return members.With("text", body).JSON()
}
