package model

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// whyInvalid returns why one provider or another would refuse a request, or "".
func whyInvalid(r *http.Request, body []byte) string {
	isCompletion := r.Method == http.MethodPost && r.URL.Path == "/v1/chat/completions"
	isJSON := r.Header.Get("Content-Type") == "application/json" && json.Valid(body)
	if !isCompletion || !isJSON {
		return "this is no request for a chat completion"
	}
	if rawjson.Get(body, "tools.#").Int() > 128 {
		return "too many tools"
	}
	for _, function := range rawjson.Get(body, "tools.#.function").Array() {
		parameters := function.Get("parameters")
		takesObject := parameters.Get("type").Str == "object" && parameters.Get("properties").IsObject()
		isPlain := parameters.Get("[anyOf,oneOf,allOf,enum,not].#").Int() == 0
		if !isFunctionName(function.Get("name").Str) || !takesObject || !isPlain {
			return "invalid function: " + function.Raw
		}
	}
	return whyMessagesInvalid(rawjson.Get(body, "messages").Array())
}

// whyMessagesInvalid checks the order of roles, and that each tool call gets its result at once.
func whyMessagesInvalid(messages []gjson.Result) string {
	mayFollow := map[string][]string{
		"system":    {""},
		"user":      {"", "system", "assistant"},
		"assistant": {"user", "tool"},
		"tool":      {"assistant", "tool"},
	}
	previous := ""
	var unanswered []string // the ids of tool calls
	for _, message := range messages {
		role := message.Get("role").Str
		isResult := role == "tool"
		resultIsDue := len(unanswered) > 0
		if !slices.Contains(mayFollow[role], previous) || isResult != resultIsDue {
			return "this message is out of turn: " + message.Raw
		}
		previous = role
		answered := message.Get("tool_call_id").Str
		unanswered = slices.DeleteFunc(unanswered, func(id string) bool { return id == answered })
		for _, call := range message.Get("tool_calls").Array() {
			id := call.Get("id").Str
			hasNewID := id != "" && !slices.Contains(unanswered, id)
			hasJSON := json.Valid([]byte(call.Get("function.arguments").Str))
			if !hasNewID || !hasJSON || !isFunctionName(call.Get("function.name").Str) {
				return "invalid tool call: " + call.Raw
			}
			unanswered = append(unanswered, id)
		}
	}
	if len(unanswered) > 0 {
		return "a tool call has no result"
	}
	return ""
}

func isFunctionName(name string) bool {
	return regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`).MatchString(name)
}
