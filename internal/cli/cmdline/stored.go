package cmdline

import (
	"mcp-cli/internal/result"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// BindToNoTool is Bind for an address that has no parameters, so that every flag after it is ours.
func (c Command) BindToNoTool() (Command, error) {
	return c.Bind(schema.Tool{Name: "result", Kind: schema.Resources}, 1)
}

// ReadStored returns the command that applies a query to a stored result. That needs no server, so it keeps only
// the start of this command, by which a host allows it.
func (c Command) ReadStored(name string, query result.Query) string {
	words := []string{c.Program()}
	if c.Agent && !c.isAgentByVariable {
		words = append(words, "--agent")
	}
	return text.Command(append(append(words, "read", name), query.Flags()...)...)
}
