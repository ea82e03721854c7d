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

// ErrNoModel is the cause of the error of Settings.Model if no layer names a model.
var ErrNoModel = errors.New("no model")

const completionsPath = "/chat/completions"

// Settings are the places that may name a model and its endpoint. Each setting comes from the first that has it.
type Settings []config.Chat

// With returns the settings with another model's name, unless that is empty.
func (s Settings) With(model string) Settings { return append(Settings{{Model: model}}, s...) }

// HasModel reports whether a layer names a model.
func (s Settings) HasModel() bool { return slices.ContainsFunc(s, hasModel) }

func hasModel(layer config.Chat) bool { return strings.TrimSpace(layer.Model) != "" }

func namesEndpoint(layer config.Chat) bool { return baseURLOf(layer) != "" || providerOf(layer) != "" }

func isDotEnv(layer config.Chat) bool { return layer.IsDotEnv }

// first returns the first layer that matches, or an empty one.
func (s Settings) first(matches func(config.Chat) bool) config.Chat {
	if i := slices.IndexFunc(s, matches); i >= 0 {
		return s[i]
	}
	return config.Chat{}
}

// Model returns the model that the settings name.
func (s Settings) Model() (*Model, error) {
	m, err := s.resolve()
	if err == nil && m.Name == "" {
		return nil, fault.New(fault.Usage, "no model is set by LLM_MODEL or --model").Because(ErrNoModel).
			Suggest("export LLM_MODEL=NAME; for one beyond a local Ollama, see: mcp-cli help chat")
	}
	return m, err
}

// Ollama returns the endpoint as a model without a name if it is an Ollama, and otherwise nil.
func (s Settings) Ollama() *Model {
	m, err := s.resolve()
	if err != nil {
		return nil
	}
	if m.provider == ollama || m.url.String() == providerURLs()[ollama]+completionsPath {
		return m
	}
	return nil
}

// resolve returns a model whose name may be empty.
func (s Settings) resolve() (*Model, error) {
	s = s.withoutOverruledDotEnv()
	choosesEndpoint := namesEndpoint
	followsPrefix := !slices.ContainsFunc(s, namesEndpoint)
	if followsPrefix {
		s, choosesEndpoint = s.withProvidersOfModels(), hasModel
	}
	chooser := s.first(choosesEndpoint)
	if baseURLOf(chooser) == "" && providerOf(chooser) != "" {
		return nil, unknownProvider(chooser.Provider)
	}
	baseURL := cmp.Or(baseURLOf(chooser), providerURLs()[ollama])

	m := &Model{Silence: defaultReadTimeout, provider: providerOf(chooser), followsPrefix: followsPrefix}
	for _, layer := range s {
		m.reasoningEffort = cmp.Or(m.reasoningEffort, strings.TrimSpace(layer.ReasoningEffort))
		if !followsPrefix {
			m.provider = cmp.Or(m.provider, providerOf(layer))
		}
	}
	m.setName(strings.TrimSpace(s.first(hasModel).Model), baseURL)
	m.isFromDotEnv = (chooser.IsDotEnv || followsPrefix) && baseURLOf(s.first(isDotEnv)) == baseURL
	m.setKey(s, baseURL)
	if err := protocol.CheckEndpoint(baseURL, map[string]string{"Authorization": m.key}); err != nil {
		return nil, fault.New(fault.Usage, "the model's settings are at fault: %v", err).
			Suggest("correct LLM_BASE_URL, OLLAMA_HOST or LLM_API_KEY")
	}
	m.url = completionsURL(baseURL)
	return m, nil
}

// withoutOverruledDotEnv drops ./.env if the model is named as one on this machine, and the file leads elsewhere.
func (s Settings) withoutOverruledDotEnv() Settings {
	named, dotEnv := s.first(hasModel), s.first(isDotEnv)
	provider, _ := splitProvider(named.Model)
	isLocal := provider == ollama || provider == lmStudio
	if isLocal && !named.IsDotEnv && providerOf(dotEnv) != provider {
		return slices.DeleteFunc(slices.Clone(s), isDotEnv)
	}
	return s
}

// withProvidersOfModels gives each layer the provider in front of its model, so that its key goes to no other.
func (s Settings) withProvidersOfModels() Settings {
	s = slices.Clone(s)
	for i := range s {
		s[i].Provider, _ = splitProvider(s[i].Model)
	}
	return s
}

func unknownProvider(name string) error {
	known := slices.Sorted(maps.Keys(providerURLs()))
	known = slices.DeleteFunc(known, func(name string) bool { return name == closedProvider })
	return fault.New(fault.Usage, "there is no provider %q", name).
		Suggest("use one of %s, or set LLM_BASE_URL", strings.Join(known, ", "))
}

// setName takes the endpoint's own provider off the front of a name.
func (m *Model) setName(written, baseURL string) {
	m.Name = written
	provider, name := splitProvider(written)
	// With another URL, openai means any endpoint of that kind, and those have names such as openai/gpt-oss-120b.
	isProxy := provider == "openai" && baseURL != providerURLs()[provider]
	if provider == m.provider && !isProxy {
		m.Name, m.prefix = name, strings.TrimSuffix(written, name)
	}
}

// setKey ignores the key of a layer that names another endpoint. One that ./.env names gets only that file's key.
func (m *Model) setKey(layers Settings, baseURL string) {
	isWithheld := false
	for _, layer := range layers {
		key := strings.TrimSpace(layer.APIKey)
		switch {
		case baseURLOf(layer) != "" && baseURLOf(layer) != baseURL:
		case m.isFromDotEnv && !layer.IsDotEnv:
			isWithheld = isWithheld || key != ""
		default:
			m.key = cmp.Or(m.key, key)
		}
	}
	m.lacksKey = isWithheld && m.key == ""
}

// baseURLOf returns a layer's URL, or else its provider's, or else "".
func baseURLOf(layer config.Chat) string {
	own := strings.TrimRight(strings.TrimSpace(layer.BaseURL), "/")
	return cmp.Or(own, providerURLs()[providerOf(layer)])
}

func providerOf(layer config.Chat) string { return providerNamed(layer.Provider) }

// IsFromDotEnv reports whether ./.env names the endpoint.
func (m *Model) IsFromDotEnv() bool { return m.isFromDotEnv }

// WarnOfSettings warns of settings that will not do what they seem to.
func (m *Model) WarnOfSettings() {
	if m.provider == closedProvider {
		m.Warn("the provider github, GitHub Models, closed on 30 July 2026; set another LLM_PROVIDER or LLM_BASE_URL")
	}
	if m.lacksKey {
		m.Warn("your API key is not sent to an endpoint that ./.env names; " +
			"put LLM_API_KEY in that file, or export LLM_PROVIDER or LLM_BASE_URL")
	}
}

// completionsURL adds the path of chat completions to a valid URL, unless that ends in it.
func completionsURL(baseURL string) *url.URL {
	address, _ := url.Parse(baseURL)
	address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), completionsPath) + completionsPath
	return address
}
