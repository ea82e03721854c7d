package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

const addForms = "mcp-cli add NAME URL, mcp-cli add NAME -- COMMAND…, or mcp-cli add NAME 'JSON'"

func (c *command) add(ctx context.Context) error {
	path, err := c.configToEdit()
	if err != nil {
		return err
	}
	if len(c.words) == 0 || !isServerName(c.words[0]) || len(c.words) == len(c.afterDashes()) {
		return fault.New(fault.Usage, "add needs a name for the server first").Suggest(addForms)
	}
	name := c.words[0]
	entry, err := c.newEntry(ctx, path)
	if err == nil {
		entry, err = c.withSettings(entry)
	}
	if err != nil {
		return err
	}
	isReplaced := false
	err = c.edit(ctx, path, func(document *configfile.Document) error {
		if isReplaced = document.HasServer(name); isReplaced && !c.force {
			return fault.New(fault.Usage, "%s already has a server %q", path, name).Suggest("to replace it, put --force after add")
		}
		document.SetServer(name, entry.JSON())
		return nil
	}, func(result *config.Config) error { return c.checkAdded(result, name) })
	if err != nil {
		return err
	}
	done := fmt.Sprintf("Added %s to %s", name, path)
	if isReplaced {
		done = fmt.Sprintf("Replaced %s in %s", name, path)
	}
	c.answerOr(rawjson.Object{}.With("name", name).With("config", path).With("replaced", isReplaced).JSON(), done)
	return nil
}

// checkAdded lets a variable be missing, as it may be set later.
func (c *command) checkAdded(result *config.Config, name string) error {
	switch _, err := result.Server(name); {
	case err == nil, fault.Is(err, fault.ServerNotFound): // It is disabled.
	case fault.Is(err, fault.MissingEnvVar):
		c.warn(err.Error())
	default:
		return fault.From(err).Suggest("mcp-cli help add")
	}
	for _, key := range result.UnknownKeys(name) {
		c.warn(fmt.Sprintf("the key %q has no effect", key.Key))
	}
	return nil
}

// afterDashes returns the words that follow --.
func (l *line) afterDashes() []string {
	if i := slices.Index(l.args, "--"); i >= 0 && l.wordsOnly {
		return l.words[max(0, len(l.words)-len(l.args[i+1:])):]
	}
	return nil
}

// isServerName is false for a word that is rather an entry, or a tool's argument.
func isServerName(word string) bool {
	return !isAddress(word) && !isArgument(word) && !strings.ContainsAny(word, "{\n")
}
