package chat

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
)

// ErrNoModel is the cause of NewModel's error if no layer names a model.
var ErrNoModel = errors.New("no model")

// closedProvider is still accepted, but no longer offered.
const closedProvider = "github"

// providerURLs returns the base URL that each provider's name stands for.
func providerURLs() map[string]string {
	return map[string]string{
		"ollama":   "http://localhost:11434/v1",
		"lmstudio": "http://localhost:1234/v1",
		"openai":   "https://api.openai.com/v1",
		"groq":     "https://api.groq.com/openai/v1",

		closedProvider: "https://models.github.ai/inference",
	}
}

// NewModel takes each setting from the first of the layers that has it. It
// ignores the API key of a layer that names another endpoint.
func NewModel(layers ...config.Chat) (*Model, error) {
	m := &Model{Silence: defaultReadTimeout}
	var baseURL string
	for _, layer := range layers {
		layerURL := baseURLOf(layer)
		baseURL = cmp.Or(baseURL, layerURL)
		if baseURL == "" && layer.Provider != "" {
			known := slices.Sorted(maps.Keys(providerURLs()))
			known = slices.DeleteFunc(known, func(name string) bool { return name == closedProvider })
			return nil, fault.New(fault.Usage, "there is no provider %q", layer.Provider).
				Suggest("use one of %s, or set LLM_BASE_URL", strings.Join(known, ", "))
		}
		m.Name = cmp.Or(m.Name, strings.TrimSpace(layer.Model))
		m.reasoningEffort = cmp.Or(m.reasoningEffort, strings.TrimSpace(layer.ReasoningEffort))
		m.provider = cmp.Or(m.provider, providerOf(layer))
		if layerURL == "" || layerURL == baseURL {
			m.key = cmp.Or(m.key, strings.TrimSpace(layer.APIKey))
		}
	}
	if m.Name == "" {
		return nil, fault.New(fault.Usage, "no model is set").Because(ErrNoModel).
			Suggest("export LLM_MODEL=NAME; for one beyond a local Ollama, see: mcp-cli help chat")
	}
	baseURL = cmp.Or(baseURL, providerURLs()["ollama"])
	if err := protocol.CheckEndpoint(baseURL, map[string]string{"Authorization": m.key}); err != nil {
		return nil, fault.New(fault.Usage, "the model's settings are at fault: %v", err).
			Suggest("correct LLM_BASE_URL or LLM_API_KEY")
	}
	m.url = completionsURL(baseURL)
	return m, nil
}

// baseURLOf returns a layer's URL, or else its provider's, or else "".
func baseURLOf(layer config.Chat) string {
	own := strings.TrimRight(strings.TrimSpace(layer.BaseURL), "/")
	return cmp.Or(own, providerURLs()[providerOf(layer)])
}

func providerOf(layer config.Chat) string { return strings.ToLower(strings.TrimSpace(layer.Provider)) }

// WarnIfClosed warns if the settings name a provider that no longer runs.
func (m *Model) WarnIfClosed() {
	if m.provider == closedProvider {
		m.Warn("the provider github, GitHub Models, closed on 30 July 2026; set another LLM_PROVIDER or LLM_BASE_URL")
	}
}

// completionsURL adds the path of chat completions to a valid URL, unless that ends in it.
func completionsURL(baseURL string) *url.URL {
	const path = "/chat/completions"
	address, _ := url.Parse(baseURL)
	address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), path) + path
	return address
}
