package gateway

import (
	"context"
	"maps"
	"slices"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/toolset"
)

// account is what a request may use: that of a named client, or the one of all callers without a name.
type account struct {
	name  string
	tools *toolset.Toolset
	share *rpcserve.Budget
	// valid ends when its token no longer counts, and all that it has open ends with it.
	valid   context.Context
	shutOut context.CancelFunc
}

// accountsByDigest holds accounts by the digests of their tokens. It is replaced, and never changed.
type accountsByDigest map[string]*account

func (g *Gateway) newAccount(name string) *account {
	a := &account{
		name: name, share: g.budget.FairShare(),
		tools: &toolset.Toolset{Box: g.box.For(name), Servers: g.offered},
	}
	a.valid, a.shutOut = context.WithCancel(context.Background())
	return a
}

// budgetOf returns the whole budget to an account that is the only one.
func (g *Gateway) budgetOf(a *account) *rpcserve.Budget {
	if g.box.HasClients() {
		return a.share
	}
	return g.budget
}

// UseTokens makes HTTP requests need the token of one of the config's clients, or the shared one unless that is
// empty. Without either they need none. Call it before serving.
func (g *Gateway) UseTokens(shared string) error {
	g.usesClients = true
	if shared != "" {
		g.accounts.Store(&accountsByDigest{config.TokenDigest(shared): g.unnamed})
	}
	if g.config == nil {
		return nil
	}
	return g.apply(g.config)
}

// NeedsToken reports whether a request needs a token. Once true, it stays so.
func (g *Gateway) NeedsToken() bool { return g.accounts.Load() != nil }

// removeAccounts shuts out whoever has no place beside these clients.
func (g *Gateway) removeAccounts(clients []*config.Client) {
	if !g.NeedsToken() {
		if len(clients) > 0 {
			g.accounts.Store(&accountsByDigest{})
			g.unnamed.shutOut()
		}
		return
	}
	kept := accountsByDigest{}
	for digest, a := range *g.accounts.Load() {
		isItsClient := func(c *config.Client) bool { return c.Name == a.name && c.TokenSHA256 == digest }
		if a == g.unnamed || slices.ContainsFunc(clients, isItsClient) {
			kept[digest] = a
		} else {
			defer a.shutOut() // By then, its next request is refused.
		}
	}
	g.accounts.Store(&kept)
}

// addAccounts lets in the clients that are new, after removeAccounts.
func (g *Gateway) addAccounts(clients []*config.Client) {
	if !g.NeedsToken() {
		return
	}
	accounts := maps.Clone(*g.accounts.Load())
	for _, client := range clients {
		if client.TokenSHA256 != "" && accounts[client.TokenSHA256] == nil {
			accounts[client.TokenSHA256] = g.newAccount(client.Name)
		}
	}
	g.accounts.Store(&accounts)
}

// readClients refuses a client whose token would give it every tool.
func (g *Gateway) readClients(from *config.Config) ([]*config.Client, error) {
	if !g.usesClients {
		return nil, nil
	}
	clients, err := from.Clients()
	if err != nil || !g.NeedsToken() {
		return clients, err
	}
	for _, client := range clients {
		if (*g.accounts.Load())[client.TokenSHA256] == g.unnamed {
			return nil, fault.New(fault.ConfigInvalid, "the token of client %q is MCP_SERVE_TOKEN too", client.Name).
				Suggest("unset that variable, or give the client another token")
		}
	}
	return clients, nil
}

// accountFor returns nil for a token that does not let its holder in.
func (g *Gateway) accountFor(token string) *account {
	accounts := g.accounts.Load()
	switch {
	case accounts == nil:
		return g.unnamed
	case token == "":
		return nil
	}
	return (*accounts)[config.TokenDigest(token)] // The time of this look-up tells of a digest, and not of a token.
}
