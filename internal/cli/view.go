package cli

import (
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/toolbox"
)

// viewOf returns the servers of a config that a command has in view.
func viewOf(cmd cmdline.Command, servers *config.Config, settings hub.Options) *hub.Hub {
	if name := cmd.OnlyServer(); name != "" {
		return hub.Only(servers, name, settings)
	}
	return hub.New(servers, settings)
}

// checkInView refuses an operand that names another server than MCP_CLI_SERVER does. Otherwise what was meant for
// that server would be done to the one in view.
func checkInView(cmd cmdline.Command, operand string) error {
	only, name := cmd.ServerByVariable(), strings.TrimSuffix(operand, "/")
	if only == "" || name == only {
		return nil
	}
	failure := fault.New(fault.ServerNotFound, "server %q is not in view", name)
	if cmd.Agent { // A refusal does not say how to get round it.
		return failure.Suggest("%s", cmd.Related())
	}
	return failure.Suggest("%s= %s", config.ServerVariable, cmd)
}

// checkAddressInView is checkInView for an address that starts with the name of a configured server.
func checkAddressInView(cmd cmdline.Command, box *toolbox.Toolbox) error {
	if cmd.ServerByVariable() == "" || !cmd.HasAddress {
		return nil
	}
	if server, _, hasSlash := strings.Cut(cmd.Operands[0], "/"); hasSlash && box.Config().Has(server) {
		return checkInView(cmd, server)
	}
	return nil
}

// explainView names MCP_CLI_SERVER in an error that it may have caused, since the command line does not show it.
func explainView(cmd cmdline.Command, failure *fault.Error) {
	only := cmd.ServerByVariable()
	if only != "" && (failure.Code == fault.ServerNotFound || failure.Code == fault.ToolNotFound) {
		note := config.ServerVariable + " puts only " + only + " in view"
		failure.Details = strings.TrimSpace(failure.Details + "\n" + note)
	}
}
