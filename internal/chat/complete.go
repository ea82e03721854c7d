package chat

import (
	"context"
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// Completions returns what the last word of an unfinished line may become: an @resource, a /prompt, or an
// argument of that prompt.
func (c *Conversation) Completions(ctx context.Context, line string) []string {
	start := strings.LastIndexByte(line, ' ') + 1
	before, word := line[:start], line[start:]
	if rest, isPrompt := strings.CutPrefix(before, "/"); isPrompt {
		if prompt, _, arguments, found := c.findPrompt(ctx, rest); found {
			return c.completeArgument(ctx, prompt, splitWords(arguments), word)
		}
	}
	if strings.HasPrefix(word, "@") || strings.HasPrefix(word, "/") && start == 0 {
		return c.completeName(ctx, word)
	}
	return nil
}

// completeName returns the words that start like an unfinished @resource or /prompt.
func (c *Conversation) completeName(ctx context.Context, word string) (found []string) {
	sigil, prefix := word[:1], word[1:]
	kind := schema.Prompts
	if sigil == "@" {
		kind = schema.Resources
	}
	hasPrefix := func(name string) bool { return strings.HasPrefix(name, prefix) }
	for _, candidate := range c.targets(ctx, kind) {
		if i := slices.IndexFunc(candidate.names, hasPrefix); i >= 0 {
			found = append(found, sigil+candidate.names[i])
		}
	}
	return found
}

// completeArgument returns the server's values for name=PREFIX, or for the parameter that a bare word would fill.
// If the server has none for that, it returns the names of the parameters that are not set.
func (c *Conversation) completeArgument(ctx context.Context, prompt target, earlier []string, word string) []string {
	given := rawjson.Members(promptArguments(prompt.tool, earlier))
	name, prefix, hasName := strings.Cut(word, "=")
	if parameter, _ := prompt.tool.Parameters().Resolve(name); hasName && parameter.Declared {
		return c.values(ctx, prompt, given, parameter.Path[0].Key, prefix, name+"=")
	}
	unset := unsetParameters(prompt.tool, given)
	if len(unset) == 0 {
		return nil
	}
	if values := c.values(ctx, prompt, given, unset[0].Name, word, ""); len(values) > 0 {
		return values
	}
	var names []string
	for _, parameter := range unset {
		if strings.HasPrefix(parameter.Name, word) {
			names = append(names, parameter.Name+"=")
		}
	}
	return names
}

// values asks the server for a parameter's values, and returns each as one word after the label.
func (c *Conversation) values(
	ctx context.Context, prompt target, given rawjson.Object, parameter, prefix, label string,
) (words []string) {
	server, release, err := c.Tools.Box.Acquire(prompt.server)
	if err != nil {
		return nil
	}
	defer release()
	answer, err := server.Complete(ctx, prompt.tool, parameter, strings.TrimLeft(prefix, `'"`), given.JSON())
	if err != nil {
		return nil
	}
	for _, value := range rawjson.Strings(rawjson.Get(answer, "completion.values")) {
		words = append(words, label+text.Quote(value))
	}
	return words
}
