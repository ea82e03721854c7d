package model

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"

	"mcp-cli/internal/rawjson"
)

// objection returns why one provider or another would refuse a request, or "".
func objection(r *http.Request, body []byte) string {
	if r.Method != http.MethodPost || r.URL.Path != "/v1/chat/completions" || r.Header.Get("Content-Type") != "application/json" || !json.Valid(body) {
		return "this is no request for a chat completion"
	}
	isName := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`).MatchString
	for _, function := range rawjson.Get(body, "tools.#.function").Array() {
		if !isName(function.Get("name").Str) || function.Get("parameters.type").Str != "object" || !function.Get("parameters.properties").IsObject() {
			return "invalid function: " + function.Raw
		}
	}
	mayFollow := map[string][]string{"system": {""}, "user": {"", "system", "assistant"}, "assistant": {"user", "tool"}, "tool": {"assistant", "tool"}}
	previous, open := "", []string{}
	for _, message := range rawjson.Get(body, "messages").Array() {
		role := message.Get("role").Str
		if !slices.Contains(mayFollow[role], previous) || (role == "tool") != (len(open) > 0) {
			return "this message is out of turn: " + message.Raw
		}
		previous = role
		open = slices.DeleteFunc(open, func(id string) bool { return id == message.Get("tool_call_id").Str })
		for _, call := range message.Get("tool_calls").Array() {
			id := call.Get("id").Str
			if id == "" || slices.Contains(open, id) || !isName(call.Get("function.name").Str) || !json.Valid([]byte(call.Get("function.arguments").Str)) {
				return "invalid tool call: " + call.Raw
			}
			open = append(open, id)
		}
	}
	if len(open) > 0 {
		return "a tool call has no result"
	}
	return ""
}
