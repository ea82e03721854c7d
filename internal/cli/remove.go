package cli

import (
	"context"
	"fmt"

	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

func (c *command) remove(ctx context.Context) error {
	path, err := c.configToEdit()
	if err != nil {
		return err
	}
	if len(c.words) != 1 {
		return fault.New(fault.Usage, "remove takes the name of one server").Suggest("mcp-cli remove NAME")
	}
	name := c.words[0]
	err = c.edit(ctx, path, func(document *configfile.Document) error {
		if !document.HasServer(name) {
			return c.nothingToRemove(path, name)
		}
		return document.RemoveServer(name)
	}, func(result *config.Config) error {
		if result.Has(name) {
			c.warn(fmt.Sprintf("%s is now the one that is imported from %s", name, result.Source(name)))
		}
		return nil
	})
	if err != nil {
		return err
	}
	c.answerOr(rawjson.Object{}.With("name", name).With("config", path).JSON(), fmt.Sprintf("Removed %s from %s", name, path))
	return nil
}

func (c *command) nothingToRemove(path, name string) error {
	servers, err := config.Load(path)
	if fault.Is(err, fault.ConfigNotFound) {
		return fault.From(err).Suggest("choose the config with -c, --user or --project")
	} else if err != nil {
		return err
	}
	if servers.Has(name) {
		return fault.New(fault.Usage, "server %q is imported from %s, which is not edited", name, servers.Source(name)).
			Suggest("%s", text.Command("mcp-cli", "-c", path, "add", name, `{"disabled": true}`))
	}
	failure := fault.New(fault.ServerNotFound, "there is no server %q in %s", name, path)
	if nearest := text.Nearest(name, servers.Names()); nearest != "" {
		return failure.Because(&typo{name, nearest})
	}
	return failure.Suggest("%s", text.Command("mcp-cli", "-c", path, "list"))
}
