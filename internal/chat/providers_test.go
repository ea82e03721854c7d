package chat

import (
	"strings"
	"testing"

	"mcp-cli/internal/config"
)

// No request is made in these tests, since the addresses are not the tests' own.
const (
	ollamaHost = "localhost:11434"
	groqHost   = "api.groq.com"
	openAIHost = "api.openai.com"
)

func TestProviderInFrontOfName(t *testing.T) {
	t.Setenv("OLLAMA_HOST", "")
	for _, c := range []struct{ provider, url, written, sent, host string }{
		{"", "", "ollama_chat/qwen2.5:7b", "qwen2.5:7b", ollamaHost},
		{"", "", "ollama/hf.co/team/model", "hf.co/team/model", ollamaHost},
		{"", "", "hf.co/team/model", "hf.co/team/model", ollamaHost},
		{"", "", "github/model", "github/model", ollamaHost},
		{"", "", "groq", "groq", ollamaHost},
		{"", "", "lm_studio/qwen/qwen3", "qwen/qwen3", "localhost:1234"},
		{"", "", "groq/openai/gpt-oss-120b", "openai/gpt-oss-120b", groqHost},
		{"", "", "openai/gpt-4o", "gpt-4o", openAIHost},
		{"openai", "", "openai/gpt-4o", "gpt-4o", openAIHost},
		{"Groq", "", "groq/openai/gpt-oss-120b", "openai/gpt-oss-120b", groqHost},
		{"groq", "", "groq/groq/compound", "groq/compound", groqHost},
		{"ollama", "http://box.test/v1", "ollama_chat/qwen3", "qwen3", "box.test"},
		// These are sent as they are.
		{"groq", "", "openai/gpt-oss-120b", "openai/gpt-oss-120b", groqHost},
		{"groq", "", "groq/compound-mini", "groq/compound-mini", groqHost},
		{"lmstudio", "", "openai/gpt-oss-20b", "openai/gpt-oss-20b", "localhost:1234"},
		{"", "http://proxy.test", "groq/llama", "groq/llama", "proxy.test"},
		{"", "http://proxy.test", "ollama_chat/qwen3", "ollama_chat/qwen3", "proxy.test"},
		{"openai", "http://proxy.test", "openai/gpt-oss-120b", "openai/gpt-oss-120b", "proxy.test"},
		{"openrouter", "http://proxy.test", "openrouter/auto", "openrouter/auto", "proxy.test"},
	} {
		model, err := Settings{{Provider: c.provider, BaseURL: c.url}}.With(c.written).Model()
		if err != nil {
			t.Errorf("%+v: %v", c, err)
		} else if model.Name != c.sent || model.Host() != c.host {
			t.Errorf("%+v: got %s at %s", c, model, model.Host())
		}
	}
}

func TestWhichKeyGoesWhere(t *testing.T) {
	t.Setenv("OLLAMA_HOST", "")
	type layer = config.Chat
	mine := layer{APIKey: "mine"}
	for _, c := range []struct {
		flag              string
		variables, dotEnv layer
		host, key         string
	}{
		{"", mine, layer{Model: "m", BaseURL: "http://file.test"}, "file.test", ""},
		{"", mine, layer{Model: "m", Provider: "groq"}, groqHost, ""},
		{"", mine, layer{Model: "groq/m"}, groqHost, ""},
		{"", mine, layer{Model: "groq/m", APIKey: "its"}, groqHost, "its"},
		{"", mine, layer{Model: "m"}, ollamaHost, "mine"},
		{"other", mine, layer{Model: "m", BaseURL: "http://file.test"}, "file.test", ""},
		{"groq/other", mine, layer{Model: "groq/m"}, groqHost, ""},
		{"openai/other", layer{}, layer{Model: "groq/m", APIKey: "its"}, openAIHost, ""},
		{"ollama/other", layer{}, layer{BaseURL: "http://file.test", APIKey: "its"}, ollamaHost, ""},
		{"", layer{Provider: "openai", APIKey: "mine"}, layer{Model: "m", Provider: "groq"}, openAIHost, "mine"},
		{"", layer{Provider: "openai"}, layer{Model: "m", Provider: "groq", APIKey: "its"}, openAIHost, ""},
		{"groq/m", mine, layer{}, groqHost, "mine"},
		{"groq/other", layer{Model: "groq/m", APIKey: "mine"}, layer{}, groqHost, "mine"},
		{"openai/other", layer{Model: "groq/m", APIKey: "mine"}, layer{}, openAIHost, ""},
	} {
		c.dotEnv.IsDotEnv = true
		model, err := Settings{c.variables, c.dotEnv}.With(c.flag).Model()
		if err != nil {
			t.Errorf("%+v: %v", c, err)
		} else if model.Host() != c.host || model.key != c.key {
			t.Errorf("%+v: got %s with the key %q", c, model.Host(), model.key)
		}
	}
}

func TestOllamaHost(t *testing.T) {
	for setting, want := range map[string]string{
		"":                      "http://localhost:11434",
		"0.0.0.0":               "http://localhost:11434",
		"[::]:9":                "http://localhost:9",
		":9":                    "http://localhost:9",
		`"box.test"`:            "http://box.test:11434",
		"::1":                   "http://[::1]:11434",
		"http://box.test":       "http://box.test:80",
		"https://box.test/llm/": "https://box.test:443/llm",
		"ollama.com":            "https://ollama.com",
	} {
		if got := ollamaURL(setting); got != want {
			t.Errorf("%q: got %s", setting, got)
		}
	}
}

func TestOnlyOllamaIsOffered(t *testing.T) {
	t.Setenv("OLLAMA_HOST", "")
	for setting, want := range map[string]bool{
		" ": true, "ollama http://box.test": true, " http://localhost:11434/v1/": true,
		"groq ": false, " http://proxy.test": false,
	} {
		provider, url, _ := strings.Cut(setting, " ")
		if got := (Settings{{Provider: provider, BaseURL: url}}).Ollama() != nil; got != want {
			t.Errorf("%q: got %v", setting, got)
		}
	}
}
