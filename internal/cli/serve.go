package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/gateway"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
)

func (c *command) serve(ctx context.Context) error {
	own, err := c.ownServers(c.words)
	if err != nil {
		return err
	}
	httpServer := &gateway.HTTPServer{Token: strings.TrimSpace(os.Getenv("MCP_SERVE_TOKEN")), Hosts: c.allowedHosts}
	_ = os.Unsetenv("MCP_SERVE_TOKEN") // Servers inherit our variables.
	if err := c.markServing(own); err != nil {
		return err
	}
	var audit *gateway.Audit
	if c.audit != "" {
		if audit, err = gateway.OpenAudit(c.audit, c.warn); err != nil {
			return err
		}
	}
	served := gateway.New(ctx, c.hub, own, audit)
	defer served.Close()
	c.answered = true
	if c.httpAddress == "" {
		if c.person() != nil {
			c.notef("Serving MCP on stdin and stdout. For HTTP: %s", c.spell(append(c.args, "--http", "8080")))
		}
		return served.ServeStdio(ctx, c.streams.In, c.streams.Out)
	}
	address, err := httpServer.Listen(c.httpAddress)
	if err != nil {
		return err
	}
	c.notef("Serving MCP at http://%s/mcp", address)
	return httpServer.Serve(ctx, served)
}

// ownServers returns the servers that offer their own tools: those named, or
// the only one in view.
func (c *command) ownServers(named []string) (own []string, _ error) {
	if err := c.openHub(); err != nil {
		return nil, err
	} else if c.hub.IsSingle() {
		return c.hub.Names(), nil
	}
	for _, word := range named {
		name := strings.TrimSuffix(word, "/")
		_, err := c.hub.Server(name)
		if meant := text.Nearest(name, c.hub.Names()); !c.hub.Has(name) && meant != "" {
			return nil, fault.From(err).Because(&typo{word, meant})
		} else if err != nil && (len(named) == 1 || fault.Is(err, fault.ServerNotFound)) {
			return nil, err
		} else if !slices.Contains(own, name) {
			own = append(own, name)
		}
	}
	return own, (&gateway.Toolbox{Servers: own}).CheckNames()
}

// markServing tells the programs that we start what is being served, and
// refuses if we are such a program and would serve the same.
func (c *command) markServing(own []string) error {
	const variable = "MCP_SERVING"
	mark, chain := store.Digest(append([]string{c.hub.ConfigPath(), c.stdio}, own...)...), os.Getenv(variable)
	if strings.Contains(chain, mark) {
		return fault.New(fault.ConfigInvalid, "this gateway lists itself").Suggest("remove its own entry from %s", c.hub.ConfigPath())
	}
	return os.Setenv(variable, chain+mark)
}
