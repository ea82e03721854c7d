package chat

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

func newMessage(role, content string) rawjson.Object {
	return rawjson.Object{}.With("role", role).With("content", content)
}

// appendText adds a message, or joins it to the last one if that has the same role.
// The templates of many local models demand that roles alternate.
func appendText(messages []json.RawMessage, role, content string) []json.RawMessage {
	last := len(messages) - 1
	if last >= 0 && rawjson.Get(messages[last], "role").Str == role {
		content = rawjson.Get(messages[last], "content").Str + "\n\n" + content
		messages = messages[:last]
	}
	return append(messages, newMessage(role, content).JSON())
}

// roleOf returns the role for a message from a server. It is never "system".
func roleOf(message gjson.Result) string {
	if message.Get("role").Str == "assistant" {
		return "assistant"
	}
	return "user"
}
