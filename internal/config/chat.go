package config

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
)

// Chat names the model of the chat loop. All of it is optional.
type Chat struct {
	Model, Provider, BaseURL, APIKey, ReasoningEffort string
	// IsDotEnv is set for the settings of ./.env, which may have come with someone else's folder.
	IsDotEnv bool
}

// ChatVariables returns the settings in the LLM_ variables that lookup gives.
func ChatVariables(lookup func(name string) string) Chat {
	return Chat{
		Model:           lookup("LLM_MODEL"),
		Provider:        lookup("LLM_PROVIDER"),
		BaseURL:         lookup("LLM_BASE_URL"),
		APIKey:          lookup("LLM_API_KEY"),
		ReasoningEffort: lookup("LLM_REASONING_EFFORT"),
	}
}

// DotEnvChat returns the settings in the LLM_ lines of ./.env. Those lines see no variable but the file's own.
func DotEnvChat() (Chat, error) {
	const path = ".env"
	if info, err := os.Stat(path); err != nil || info.IsDir() { // Python's virtual environments take this name too.
		return Chat{}, nil //nolint:nilerr // The file is optional.
	}
	data, err := configfile.ReadText(path)
	if err != nil {
		return Chat{}, err
	}
	variables, err := godotenv.UnmarshalBytes(data)
	if err != nil { // The other lines are another program's, which may have another syntax.
		variables, err = godotenv.Unmarshal(llmLines(string(data)))
	}
	if err != nil { // The parser's own error quotes the file.
		return Chat{}, fault.New(fault.ConfigInvalid, "the LLM_ lines of ./.env must be NAME=value").
			Suggest("look there for a quote that is not closed")
	}
	settings := ChatVariables(func(name string) string { return variables[name] })
	settings.IsDotEnv = true
	return settings, nil
}

func llmLines(content string) string {
	var lines strings.Builder
	for line := range strings.Lines(content) {
		if strings.HasPrefix(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "export")), "LLM_") {
			lines.WriteString(line)
		}
	}
	return lines.String()
}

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
	return fromKeys, ChatVariables(func(name string) string { return r.fileVariables[name] }), nil
}
