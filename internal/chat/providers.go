package chat

import (
	"cmp"
	"net"
	"os"
	"strings"
)

const (
	ollama   = "ollama"
	lmStudio = "lmstudio"
	// closedProvider is still accepted, but no longer offered.
	closedProvider = "github"
)

// providerURLs returns the base URL that each provider's name stands for.
func providerURLs() map[string]string {
	return map[string]string{
		ollama:   ollamaURL(os.Getenv("OLLAMA_HOST")) + "/v1",
		lmStudio: "http://localhost:1234/v1",
		"openai": "https://api.openai.com/v1",
		"groq":   "https://api.groq.com/openai/v1",

		closedProvider: "https://models.github.ai/inference",
	}
}

// ollamaURL reads OLLAMA_HOST as Ollama's own client does. The port is 11434 only if there is no scheme.
func ollamaURL(setting string) string {
	scheme, address, hasScheme := strings.Cut(strings.Trim(setting, `"' `), "://")
	defaultPort := map[string]string{"http": "80", "https": "443"}[scheme]
	switch {
	case hasScheme:
	case scheme == "ollama.com":
		return "https://ollama.com"
	default:
		scheme, address, defaultPort = "http", scheme, "11434"
	}
	address, path, _ := strings.Cut(address, "/")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	if host == "" || net.ParseIP(host).IsUnspecified() { // The server listens on every address.
		host = "localhost"
	}
	return strings.TrimRight(scheme+"://"+net.JoinHostPort(host, cmp.Or(port, defaultPort))+"/"+path, "/")
}

// providerNamed returns our name for a provider, given that or LiteLLM's.
func providerNamed(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	return cmp.Or(map[string]string{"ollama_chat": ollama, "lm_studio": lmStudio}[name], name)
}

// splitProvider returns the provider in front of a model's name, as LiteLLM writes it, and the name that this
// provider knows. Without one of ours in front, it returns "" and the name as it is.
func splitProvider(model string) (provider, name string) {
	model = strings.TrimSpace(model)
	prefix, name, _ := strings.Cut(model, "/")
	provider = providerNamed(prefix)
	switch {
	case name == "", provider == closedProvider, providerURLs()[provider] == "":
		return "", model
	case provider == "groq" && strings.HasPrefix(name, "compound"): // Groq's own models have its name in front.
		return provider, model
	}
	return provider, name
}
