package cmdline

import (
	"math"
	"slices"
	"strings"

	"mcp-cli/internal/build"
	"mcp-cli/internal/config"
	"mcp-cli/internal/text"
)

// MaxWordLength is the most characters of one word that a printed command shows.
const MaxWordLength = 2000

// Program returns the name that commands start with.
func (c Command) Program() string {
	if c.Link != nil {
		return c.Link.Name
	}
	return build.Name
}

// String returns the line quoted for a shell, with its secrets masked and very long words cut.
func (c Command) String() string { return c.format(c.wordsWithAgentFirst(), MaxWordLength) }

// Whole is String with no word cut.
func (c Command) Whole() string { return c.format(c.wordsWithAgentFirst(), math.MaxInt) }

// Related returns another command for the same servers and under the same policy, quoted like String.
func (c Command) Related(words ...string) string {
	var args []string
	add := func(flag, value string) {
		if value != "" {
			args = append(args, flag, value)
		}
	}
	if c.Link == nil || c.Servers.Config != c.Link.Config {
		add("-c", c.Servers.Config)
	}
	add("--url", c.Servers.URL)
	add("--stdio", c.Servers.Stdio)
	add("--openapi", c.Servers.OpenAPI)
	add("--base-url", c.Servers.BaseURL)
	add("--session", c.Servers.Session)
	for _, header := range c.Servers.Headers {
		add("-H", header)
	}
	if c.Servers.Demo {
		args = append(args, "--demo")
	}
	if c.mayBeReadOnly() {
		args = append(args, "--read-only")
	}
	args = append(args, words...)
	return c.format(append(c.agentPrefixFor(args), args...), MaxWordLength)
}

// mayBeReadOnly also counts a --read-only after a tool's address, until Bind says whose that is.
func (c Command) mayBeReadOnly() bool {
	if c.ReadOnly || c.binding != nil || c.FlagsEnded {
		return c.ReadOnly
	}
	tail := c.Tail()
	if dashes := slices.Index(tail, "--"); dashes >= 0 {
		tail = tail[:dashes]
	}
	return slices.Contains(tail, "--read-only") || slices.Contains(tail, "--read-only=true")
}

// MaskedWords is Words with their secrets masked.
func (c Command) MaskedWords() []string { return maskWords(c.Words(), MaxWordLength) }

func (c Command) format(args []string, maxWordLength int) string {
	return text.Command(append([]string{c.Program()}, maskWords(args, maxWordLength)...)...)
}

func maskWords(args []string, maxWordLength int) (words []string) {
	for i, word := range args {
		// A word is masked by the flag that it is, or that it follows, even where that is a tool's or a program's.
		var set Options
		if i > 0 && IsFlag(args[i-1]) {
			_, _ = set.readFlag(args[i-1 : i+1])
		}
		if IsFlag(word) {
			_, _ = set.readFlag(args[i : i+1])
		}
		words = append(words, text.Clip(set.Servers.Mask(word), maxWordLength))
	}
	return words
}

// Mask hides the secrets of these options in a word.
func (o ServerOptions) Mask(word string) string {
	entry := &config.Server{URL: o.URL, OpenAPI: o.OpenAPI, BaseURL: o.BaseURL}
	if command, err := o.StdioEntry(); err == nil {
		entry = command
	}
	for _, header := range o.Headers {
		name, _, _ := strings.Cut(header, ":")
		word = strings.Replace(word, header, name+": ***", 1)
	}
	return entry.Redact(word)
}

// HasSecrets reports whether a command with these options is printed with masks.
func (o ServerOptions) HasSecrets() bool {
	isMasked := func(word string) bool { return o.Mask(word) != word }
	return len(o.Headers) > 0 || slices.ContainsFunc([]string{o.URL, o.Stdio, o.OpenAPI, o.BaseURL}, isMasked)
}
