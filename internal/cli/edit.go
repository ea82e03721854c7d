package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
)

// configInUse returns the file that other commands read, or else the user's new one.
func configInUse(cmd cmdline.Command) string {
	chosen := cmp.Or(cmd.Servers.Config, os.Getenv("MCP_CONFIG_PATH"), trustedProjectConfig(cmd))
	return dialect.Resolve("", cmp.Or(chosen, configfile.First(configfile.SearchPaths())))
}

// trustedProjectConfig returns the config that commands here lay over the user's, or "".
func trustedProjectConfig(cmd cmdline.Command) string {
	if cmp.Or(cmd.Servers.Config, os.Getenv("MCP_CONFIG_PATH")) != "" {
		return ""
	}
	path, isTrusted, _ := config.TrustedInUse("")
	if _, isUsers := config.TrustKey(path); !isTrusted || isUsers {
		return ""
	}
	return path
}

// configToEdit returns the absolute path that add, remove and import change.
func configToEdit(cmd cmdline.Command) (string, error) {
	// For add, --url, --stdio and --openapi describe the new entry.
	if cmd.Link != nil || cmd.Servers.Demo || cmd.HasSingleServer() && cmd.Verb.Name != "add" {
		return "", fault.New(fault.Usage, "%s edits a config, but one server is in view", cmd.Verb.Name).
			Suggest("for a tool of that name: %s", cmd.Related("call", cmd.Verb.Name))
	}
	path := configInUse(cmd)
	switch user, project := cmd.Edit.User, cmd.Edit.Project; {
	case user && project, cmd.Servers.Config != "" && (user || project):
		return "", fault.New(fault.Usage, "--config, --user and --project each choose the file").
			Suggest("keep one of them")
	case user:
		path = configfile.First(configfile.UserPaths())
	case project:
		path = cmp.Or(trustedProjectConfig(cmd), configfile.Absolute("", configfile.Name))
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

// isProjectConfig reports whether a config is a folder's own, which others may get with a clone.
func isProjectConfig(path string) bool {
	_, isUsers := config.TrustKey(path)
	return !isUsers && filepath.Base(path) == configfile.Name
}

// configEdit is a change to one config file.
type configEdit struct {
	path   string
	change func(*configfile.Document) error
	// check may refuse the config that the change would make. It may be nil.
	check func(*config.Config) error
	// namedFiles returns the digests of the files that the person has named, once the edit is made. It may be nil.
	namedFiles func() map[string]string
}

// apply changes the file, if the result loads and passes the check. It warns if other commands read another file.
func (e configEdit) apply(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	before := configInUse(cmd)
	revision, err := configfile.Edit(ctx, e.path, e.change, func(draft string) error {
		edited, err := config.Load(draft)
		if err != nil || e.check == nil {
			return err
		}
		return e.check(edited)
	})
	if err != nil {
		return err
	}
	e.keepTrust(ctx, cmd, console, revision)
	inUse := configInUse(cmd)
	if _, isUsers := config.TrustKey(e.path); isUsers && trustedProjectConfig(cmd) != "" {
		return nil // The project's config is laid over it.
	}
	if configfile.Target(inUse) != configfile.Target(e.path) {
		console.Warn(fmt.Sprintf("commands here read %s, and not %s", inUse, e.path))
	} else if _, err := os.Stat(before); err == nil && before != inUse {
		keep := cmd.Related("import", before)
		if _, isUsers := config.TrustKey(before); isUsers { // A trusted config is laid over it.
			keep = cmd.Related("auth", "trust")
		}
		console.Warn(fmt.Sprintf("commands here no longer read %s; to keep its servers: %s", before, keep))
	}
	return nil
}
