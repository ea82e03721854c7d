package chat

import (
	"os"
	"path/filepath"
	"testing"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
)

// No request is made here, since these addresses are not the tests' own.
func TestEndpointAndKey(t *testing.T) {
	t.Setenv("OLLAMA_HOST", "")
	for _, c := range []struct {
		variables            config.Chat
		keys, file, url, key string
	}{
		{url: "http://localhost:11434/v1"},
		{variables: config.Chat{Provider: "ollama"}, url: "http://localhost:11434/v1"},
		{variables: config.Chat{Provider: "LMStudio"}, url: "http://localhost:1234/v1"},
		{variables: config.Chat{Provider: "openai"}, file: "LLM_API_KEY=f", url: "https://api.openai.com/v1", key: "f"},
		{
			variables: config.Chat{APIKey: "v\r"},
			keys:      `,"provider":"groq","apiKey":"k"`,
			url:       "https://api.groq.com/openai/v1",
			key:       "v",
		},
		{file: "\ufeffLLM_PROVIDER=github\r\nLLM_API_KEY=f\r\n", url: "https://models.github.ai/inference", key: "f"},
		{variables: config.Chat{Provider: "openai", BaseURL: "http://v.test/v1/"}, url: "http://v.test/v1"},
		{file: "LLM_BASE_URL=http://f.test/v1/chat/completions", url: "http://f.test/v1"},
		// A key goes only to the endpoint that its own layer names, if that names one.
		{
			variables: config.Chat{BaseURL: "http://v.test"},
			keys:      `,"provider":"openai","apiKey":"k"`,
			url:       "http://v.test",
		},
		{keys: `,"baseUrl":"http://k.test"`, file: "LLM_PROVIDER=groq\nLLM_API_KEY=f", url: "http://k.test"},
		{
			keys: `,"provider":"openai"`,
			file: "LLM_BASE_URL=https://api.openai.com/v1/\nLLM_API_KEY=f",
			url:  "https://api.openai.com/v1",
			key:  "f",
		},
	} {
		fromKeys, fromFile := loadLayers(t, c.keys, c.file)
		model, err := Settings{c.variables, fromKeys, fromFile}.Model()
		if err != nil {
			t.Errorf("%+v: %v", c, err)
		} else if model.url.String() != c.url+"/chat/completions" || model.key != c.key {
			t.Errorf("%+v: got %v with the key %q", c, model.url, model.key)
		}
	}
}

// loadLayers returns the settings of a config with further keys in its chat object, and of its envFile.
func loadLayers(t *testing.T, keys, envFile string) (fromKeys, fromFile config.Chat) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"c.json": `{"mcpServers":{},"chat":{"model":"m","envFile":".env"` + keys + "}}",
		".env":   envFile,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := config.Load(filepath.Join(dir, "c.json"))
	if err != nil {
		t.Fatal(err)
	}
	fromKeys, fromFile, err = loaded.Chat()
	if err != nil {
		t.Fatal(err)
	}
	return fromKeys, fromFile
}

func TestBadSettings(t *testing.T) {
	for _, settings := range []config.Chat{
		{},
		{Model: "m", Provider: "grok"},
		{Model: "m", BaseURL: "host.test:1/v1"},
		{Model: "m", BaseURL: "http://host.test:/v1"},
		{Model: "m", APIKey: "a\nb"},
	} {
		if _, err := (Settings{settings}).Model(); !fault.Is(err, fault.Usage) {
			t.Errorf("%+v: got %v", settings, err)
		}
	}
}
