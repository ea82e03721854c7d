package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// Sample answers the params of a server's sampling request, without tools.
func (m *Model) Sample(ctx context.Context, params gjson.Result) (reply, stopReason string, _ error) {
	messages := rawjson.Array(samplingMessages(params))
	request := rawjson.Object{}.With("messages", messages)
	for _, option := range []struct{ inMCP, atEndpoint string }{
		{"maxTokens", "max_tokens"}, {"temperature", "temperature"}, {"stopSequences", "stop"},
	} {
		if value := params.Get(option.inMCP); value.Exists() {
			request = request.With(option.atEndpoint, rawjson.Bytes(value))
		}
	}
	showNothing := func(string) {}
	answer, err := m.complete(ctx, request, showNothing)
	maxTokens := request.Get("max_tokens")
	if asEndpointError(err).status == http.StatusBadRequest && maxTokens != nil {
		// OpenAI's reasoning models take only this name, which Ollama does not know, and no temperature or stop.
		request = rawjson.Object{}.With("messages", messages).With("max_completion_tokens", maxTokens)
		answer, err = m.complete(ctx, request, showNothing)
	}
	if err != nil {
		return "", "", err
	}
	if answer.finishReason == "length" || answer.finishReason == "model_length" {
		return answer.text.String(), "maxTokens", nil
	}
	return answer.text.String(), "endTurn", nil
}

// samplingMessages returns a request's messages as text. Any other block leaves only a note.
func samplingMessages(params gjson.Result) (messages []json.RawMessage) {
	if system := params.Get("systemPrompt").Str; system != "" {
		messages = append(messages, newMessage("system", system).JSON())
	}
	for message := range params.Get("messages").Values() {
		var texts []string
		for _, block := range message.Get("content").Array() {
			texts = append(texts, cmp.Or(block.Get("text").Str, "("+block.Get("type").Str+" left out)"))
		}
		messages = appendText(messages, roleOf(message), strings.Join(texts, "\n"))
	}
	return messages
}
