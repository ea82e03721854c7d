package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// getPrompt returns the messages of the prompt that a line names, with its
// arguments, after the leading slash. It returns nil for a line that starts with a path.
func (c *Conversation) getPrompt(ctx context.Context, line string) ([]json.RawMessage, error) {
	prompt, name, rest, found := c.findPrompt(ctx, line)
	if !found && strings.Contains(name, "/") {
		return nil, nil
	}
	if !found {
		known := cmp.Or(text.JoinFirst(c.completeName(ctx, "/")), "none")
		return nil, fault.New(fault.ToolNotFound, "there is no prompt %q", name).Detail("prompts: %s", known)
	}
	arguments := promptArguments(prompt.tool, splitWords(rest))
	result, err := c.Tools.Box.Call(ctx, schema.Prompts, prompt.address(), arguments)
	if err != nil {
		return nil, err
	}
	var messages []json.RawMessage
	for message := range rawjson.Get(result, "messages").Values() {
		content := rawjson.Object{}.With("content", rawjson.Bytes(message.Get("content")))
		messages = appendText(messages, roleOf(message), c.Printer.Text(content.JSON()))
	}
	return messages, nil
}

// findPrompt splits a line, after its leading slash, into a prompt's name and the rest.
func (c *Conversation) findPrompt(ctx context.Context, line string) (prompt target, name, rest string, found bool) {
	prompts := c.targets(ctx, schema.Prompts)
	name, rest, _ = strings.Cut(line, " ")
	prompt, found = findTarget(prompts, name)
	if !found && name == "prompt" { // "/prompt NAME" is the same as "/NAME".
		name, rest, _ = strings.Cut(strings.TrimLeft(rest, " "), " ")
		prompt, found = findTarget(prompts, name)
	}
	return prompt, name, rest, found
}

// Prompts returns the prompts that can be run, each under its shortest name.
func (c *Conversation) Prompts(ctx context.Context) (prompts []schema.Tool) {
	for _, prompt := range c.targets(ctx, schema.Prompts) {
		prompt.tool.Name = prompt.names[0]
		prompts = append(prompts, prompt.tool)
	}
	return prompts
}

// splitWords splits a line as a shell would. Prose that a shell would not take, such as
// "it's" or "a; b", is split at blanks.
func splitWords(line string) []string {
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	hasOperator := parser.Position >= 0
	if err != nil || hasOperator {
		return strings.Fields(line)
	}
	return words
}

// promptArguments reads words that are name=value. The other words fill the
// remaining parameters in order, and the last of those gets all that are left.
func promptArguments(prompt schema.Tool, words []string) json.RawMessage {
	var arguments rawjson.Object
	var positional []string
	for _, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		parameter, _ := prompt.Parameters().Resolve(name)
		if hasValue && parameter.Declared {
			arguments = arguments.With(parameter.Path[0].Key, value)
		} else {
			positional = append(positional, word)
		}
	}
	unset := unsetParameters(prompt, arguments)
	for i := range min(len(unset), len(positional)) {
		value := positional[i]
		if i == len(unset)-1 {
			value = strings.Join(positional[i:], " ")
		}
		arguments = arguments.With(unset[i].Name, value)
	}
	return arguments.JSON()
}

func unsetParameters(prompt schema.Tool, given rawjson.Object) []schema.Property {
	isSet := func(parameter schema.Property) bool { return given.Get(parameter.Name) != nil }
	return slices.DeleteFunc(prompt.Parameters().Properties(), isSet)
}
