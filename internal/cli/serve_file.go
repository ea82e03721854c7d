package cli

import (
	"cmp"
	"context"
	"os"
	"slices"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// openToServe opens the servers in view. If an operand is no server of theirs but a file, it opens that as a scan
// file, and returns the command with its server's name in place of the path.
func openToServe(ctx context.Context, cmd cmdline.Command, open opener) (cmdline.Command, *toolbox.Toolbox, error) {
	box, err := open(cmd)
	isChosen := cmp.Or(cmd.Servers.Config, os.Getenv("MCP_CONFIG_PATH")) != ""
	hasNoConfig := fault.Is(err, fault.ConfigNotFound) && !isChosen
	if !hasNoConfig && (err != nil || box.IsSingle()) {
		return cmd, box, err
	}
	isFile := func(word string) bool { return (hasNoConfig || !box.Config().Has(word)) && store.IsFile(word) }
	at := slices.IndexFunc(cmd.Operands, isFile)
	if at < 0 {
		return cmd, box, err
	}
	path := cmd.Operands[at]
	if len(cmd.Operands) > 1 {
		return cmd, nil, fault.New(fault.ServerNotFound, "%s is a file, which can only be served alone", path).
			Suggest("give it a name: %s", text.Command("mcp-cli", "add", config.ScanFileName(path), "--cli", path))
	}
	if cmd.Agent && !hasNoConfig {
		if name := serverOfScanFile(box.Config(), path); name != "" {
			return cmd.WithOperand(0, name), box, nil
		}
	}
	box, err = openScanFile(ctx, cmd, path, open)
	return cmd.WithOperand(0, config.ScanFileName(path)), box, err
}

// serverOfScanFile returns the first usable entry that names a scan file, or "". The file was trusted as a part
// of that entry, so an agent gets it with the entry's policy.
func serverOfScanFile(servers *config.Config, path string) string {
	target := configfile.Target(configfile.Absolute("", path))
	for _, name := range servers.Names() {
		if entry, err := servers.Server(name); err == nil && entry.CLI != "" && configfile.Target(entry.CLI) == target {
			return name
		}
	}
	return ""
}

// openScanFile opens a scan file as a config, and refuses any other file before a client waits for tools.
func openScanFile(ctx context.Context, cmd cmdline.Command, path string, open opener) (*toolbox.Toolbox, error) {
	cmd.Servers.Config = configfile.Absolute("", path)
	box, err := open(cmd)
	if fault.Is(err, fault.ConfigInvalid) || err == nil && !box.Config().IsScanFile() {
		return nil, fault.New(fault.ServerNotFound, "%s is neither a server's name nor a scan file", path).
			Detail(`a scan file has a "command" and a list of "tools"`).
			Suggest("to serve a config: %s", text.Command("mcp-cli", "-c", path, "serve"))
	}
	if err != nil {
		return nil, err
	}
	entry, err := box.Config().Server(config.ScanFileName(path))
	if err == nil {
		_, _, err = hub.ReviewDocument(ctx, entry)
	}
	return box, err
}
