package cmdline

import (
	"strings"

	"mcp-cli/internal/address"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/toolbox"
)

// ServerSet is the servers in view.
type ServerSet interface {
	Names() []string
	Has(name string) bool
}

// Address returns the server, and the first word of the tool's name, that the operands point at.
// With several servers in view it needs an operand.
func (c Command) Address(servers ServerSet) address.Address {
	if c.HasSingleServer() {
		at := address.Address{Server: servers.Names()[0]}
		if len(c.Operands) > 0 {
			at.Tool = c.Operands[0]
		}
		if c.ServerByVariable() != "" { // A script or a skill that names the server works in such a shell too.
			at.Tool = strings.TrimPrefix(at.Tool, at.Server+"/")
		}
		return at
	}
	at := address.Parse(c.Operands[0], servers.Has)
	if at.Tool == "" && len(c.Operands) > 1 {
		at.Tool = c.Operands[1]
	}
	return at
}

// ForServers reads the line again if what Parse took for SERVER.TOOL is the whole name of a server.
func (c Command) ForServers(servers ServerSet) (Command, error) {
	if !c.HasAddress || c.HasSingleServer() || len(c.Operands) > 1 || !servers.Has(c.Operands[0]) {
		return c, nil
	}
	if strings.Contains(c.Operands[0], "/") { // That is no valid name, as the server will say.
		return c, nil
	}
	return c.WithOperand(0, c.Operands[0]+"/").Reparse()
}

// Query returns how to find what an address names. The words after it may be the rest of a name such as
// "draft create".
func (c Command) Query(at address.Address) toolbox.Query {
	query := toolbox.Query{Kinds: []schema.Kind{c.Verb.Kind}, Words: []string{at.Tool}}
	switch {
	case c.Verb.Name == "complete" && strings.Contains(at.Tool, "{"):
		query.Kinds = []schema.Kind{schema.Resources}
	case c.Verb.Name == "complete": // It also takes a template's name.
		query.Kinds = append(query.Kinds, schema.Resources)
	case c.Verb.Kind == schema.Tools && c.HasSingleServer(): // A prompt is then a command too.
		query.Kinds = append(query.Kinds, schema.Prompts)
	}
	for _, word := range c.Tail() {
		if IsFlag(word) || IsArgument(word) {
			break
		}
		query.Words = append(query.Words, word)
	}
	return query
}

// AddressOf returns the address of a server's tool, prompt or resource, as it is typed with the servers in view.
func (c Command) AddressOf(server string, tool schema.Tool) string {
	switch {
	case c.HasSingleServer():
		return tool.Name
	case tool.Kind == schema.Resources:
		return server + " " + tool.Name
	}
	return server + "/" + tool.Name
}
