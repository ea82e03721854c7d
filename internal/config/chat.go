package config

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"
)

// Chat names the model of the chat loop. All of it is optional.
type Chat struct{ Model, Provider, BaseURL, APIKey, ReasoningEffort string }

// Chat returns the settings in the top-level "chat" object, and those that the LLM_ variables of
// its envFile give. Another tool's config has neither.
func (c *Config) Chat() (fromKeys, fromEnvFile Chat, _ error) {
	hasChat := func(l *layer) bool { return l.root.keys["chat"].Exists() }
	root := c.layers[max(0, slices.IndexFunc(c.layers, hasChat))].root
	if root.Dialect != nil {
		return Chat{}, Chat{}, nil
	}
	r := &entryReader{
		server:  &Server{Name: "chat", Variables: map[string]string{}},
		entry:   entry{source: root},
		subject: `"chat"`,
		keys:    root.keys,
		dir:     root.Dir,
	}
	object, _ := r.value("chat", "an object", gjson.Result.IsObject)
	defer r.enter("chat", object)()
	r.readEnvFile()
	fromKeys = Chat{
		Model:           r.text("model"),
		Provider:        r.text("provider"),
		BaseURL:         r.text("baseUrl"),
		APIKey:          r.text("apiKey"),
		ReasoningEffort: r.text("reasoningEffort"),
	}
	if r.err != nil {
		return Chat{}, Chat{}, r.err
	}
	if _, err := r.server.WithSecrets(context.Background()); err != nil {
		return Chat{}, Chat{}, err
	}
	fromKeys.APIKey = r.server.Reveal(fromKeys.APIKey)
	fromEnvFile = Chat{
		Model:           r.fileVariables["LLM_MODEL"],
		Provider:        r.fileVariables["LLM_PROVIDER"],
		BaseURL:         r.fileVariables["LLM_BASE_URL"],
		APIKey:          r.fileVariables["LLM_API_KEY"],
		ReasoningEffort: r.fileVariables["LLM_REASONING_EFFORT"],
	}
	return fromKeys, fromEnvFile, nil
}
