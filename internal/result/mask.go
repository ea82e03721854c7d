package result

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// Mask hides secrets in an isError result. Any other result is data that was asked for, and stays as it is.
func Mask(result json.RawMessage, redact func(string) string) json.RawMessage {
	if !protocol.IsError(result) {
		return result
	}
	members := rawjson.Members(result)
	for i, member := range members {
		switch member.Key {
		case "resultType":
		case "content":
			members[i].Value = maskContent(member.Value, redact)
		default:
			members[i].Value = MaskJSON(member.Value, redact)
		}
	}
	return members.JSON()
}

func maskContent(content json.RawMessage, redact func(string) string) json.RawMessage {
	list := rawjson.Parse(content)
	if !list.IsArray() {
		return MaskJSON(content, redact)
	}
	var blocks []json.RawMessage
	for element := range list.Values() {
		blocks = append(blocks, maskBlock(rawjson.Bytes(element), redact))
	}
	return rawjson.Array(blocks)
}

// maskBlock leaves a block's type and base64 alone, since a chance match there would make it unreadable.
func maskBlock(element json.RawMessage, redact func(string) string) json.RawMessage {
	members := rawjson.Members(element)
	if members == nil {
		return MaskJSON(element, redact)
	}
	isBinary := contentBlock(rawjson.Parse(element)).kind == binary
	for i, member := range members {
		switch {
		case member.Key == "type":
		case isBinary && slices.Contains([]string{"data", "resource", "mimeType"}, member.Key):
		default:
			members[i].Value = MaskJSON(member.Value, redact)
		}
	}
	return members.JSON()
}

// MaskJSON hides secrets in each key, string and number of a value, however the server has escaped them.
// A number that holds one becomes a string.
func MaskJSON(value json.RawMessage, redact func(string) string) json.RawMessage {
	rest := rawjson.Text(value)
	if !strings.Contains(rest, `\`) && redact(rest) == rest {
		return value
	}
	masked := make([]byte, 0, len(value))
	for {
		start := strings.IndexAny(rest, `"-0123456789`)
		if start < 0 {
			return append(masked, rest...)
		}
		masked = append(masked, rest[:start]...)
		token := gjson.Parse(rest[start:])
		rest = rest[start+len(token.Raw):]

		plain := token.Raw
		if token.Type == gjson.String {
			plain = token.Str
		}
		if hidden := redact(plain); hidden != plain {
			masked = append(masked, rawjson.Marshal(hidden)...)
		} else {
			masked = append(masked, token.Raw...)
		}
	}
}
