package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"mcp-cli/internal/config"
	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
)

// configInUse returns the file that other commands read, or else the user's new one.
func (c *command) configInUse() string {
	return dialect.Resolve("", cmp.Or(c.config, os.Getenv("MCP_CONFIG_PATH"), configfile.First(configfile.Places())))
}

// configToEdit returns the absolute path that add, remove and import change.
func (c *command) configToEdit() (string, error) {
	path := c.configInUse()
	switch {
	case c.link != nil, c.demo, c.hasSingleServer() && c.verb.name != "add":
		return "", fault.New(fault.Usage, "%s edits a config, but one server is in view", c.verb.name).
			Suggest("for a tool of that name: %s", c.suggest("call", c.verb.name))
	case c.user && c.project, c.config != "" && (c.user || c.project):
		return "", fault.New(fault.Usage, "--config, --user and --project each choose the file").Suggest("keep one of them")
	case c.user:
		path = configfile.First(configfile.Places()[1:])
	case c.project:
		path = configfile.Absolute("", configfile.Name)
	}
	foreign := dialect.ByPath(path)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		foreign = cmp.Or(foreign, dialect.Named(dialect.Inspect(path).Tool))
	}
	if foreign != nil {
		return "", fault.New(fault.Usage, "%s is a config of %s, which mcp-cli only reads", path, foreign.Name).
			Suggest("choose a config of ours with --user or --project")
	}
	return path, nil
}

// edit changes a config only if the result loads and passes check, which may be nil.
func (c *command) edit(ctx context.Context, path string, change func(*configfile.Document) error, check func(*config.Config) error) error {
	before := c.configInUse()
	err := configfile.Edit(ctx, path, change, func(draft string) error {
		result, err := config.Load(draft)
		if err != nil || check == nil {
			return err
		}
		return check(result)
	})
	if err != nil {
		return err
	}
	if inUse := c.configInUse(); configfile.Target(inUse) != configfile.Target(path) {
		c.warn(fmt.Sprintf("commands here read %s, and not %s", inUse, path))
	} else if _, err := os.Stat(before); err == nil && before != inUse {
		c.warn(fmt.Sprintf("commands here no longer read %s; to keep its servers: %s", before, c.suggest("import", before)))
	}
	return nil
}
