package cmdline

import (
	"os"
	"strings"

	"mcp-cli/internal/config"
)

// HasSingleServer reports whether one server is in view, so that addresses leave it out.
func (c Command) HasSingleServer() bool { return c.OnlyServer() != "" || c.Servers.IsSingle() }

// OnlyServer returns the one server of a config that a link or MCP_CLI_SERVER puts in view, or "".
func (c Command) OnlyServer() string {
	if c.Link != nil {
		return c.Link.Server
	}
	return c.ServerByVariable()
}

// ServerByVariable returns the server that MCP_CLI_SERVER puts in view for this command, or "". A link and the
// flags that name a server win over it.
func (c Command) ServerByVariable() string {
	if c.Link != nil || c.Servers.IsSingle() || c.ignoresServerVariable() {
		return ""
	}
	return c.serverVariable
}

// ignoresServerVariable reports whether a command is about the config or the registry, or writes something for use
// in other shells.
func (c Command) ignoresServerVariable() bool {
	if c.Registry {
		return true
	}
	switch c.Verb.Name {
	case "add", "remove", "import", "scan":
		return true
	case "link":
		return len(c.Operands) > 0
	case "skill":
		return len(c.Operands) > 0 && strings.HasPrefix(c.Operands[0]+"/", c.serverVariable+"/")
	case "auth":
		return len(c.Operands) > 0 && (c.Operands[0] == "trust" || c.Operands[0] == "token")
	}
	return false
}

func readServerVariable() string {
	return strings.TrimSuffix(strings.TrimSpace(os.Getenv(config.ServerVariable)), "/")
}

// CallsByName reports whether a tool's name alone calls it, as on a link that was made with --call.
func (c Command) CallsByName() bool { return c.Link != nil && c.Link.Call && c.Verb.Name == "" }
