// Package gateway serves a toolset as one MCP server, on stdio or over HTTP, to clients of any revision.
package gateway

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"mcp-cli/internal/config"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/toolbox"
)

// drainTimeout is how long calls get to finish once the gateway is told to end.
const drainTimeout = 30 * time.Second

// shutdownTimeout is when the gateway then ends, even if a client has yet to read.
const shutdownTimeout = drainTimeout + 2*time.Second

// Gateway answers MCP requests of any revision.
type Gateway struct {
	// box is the toolbox of no caller: a request uses that of its account.
	box *toolbox.Shared
	// offered is Options.Servers.
	offered []string
	audit   *Audit
	policy  toolbox.Policy
	// budget bounds what is open, over all clients.
	budget   *rpcserve.Budget
	losses   losses
	refusals *refusals

	// unnamed is the account of stdio, of the shared token, and of everyone while no token is needed.
	unnamed *account
	// accounts is nil while no token is needed.
	accounts    atomic.Pointer[accountsByDigest]
	usesClients bool
	// config is the one in force, or nil. Once the gateway serves, only its reloader uses it.
	config         *config.Config
	generation     atomic.Pointer[generation]
	hasStaleConfig atomic.Bool

	// draining ends when the gateway stops taking work. Streams end with it.
	draining context.Context
	drain    context.CancelFunc

	listObservers sync.Map // a set of *listObserver
	announcers    [len(schema.Kinds)]announcer
	suspended     sync.Map // requestState → *suspension
	// running counts the calls and watches that may outlive their request.
	running sync.WaitGroup
}

// Options say what a gateway offers.
type Options struct {
	// Servers offer their own tools, resources and prompts. Without any, three tools stand for all.
	Servers []string
	// Rules hold for every call.
	Rules toolbox.Options
	// Audit may be nil.
	Audit *Audit
}

// New returns a gateway that takes no more work once ctx ends.
func New(ctx context.Context, servers *hub.Hub, options Options) *Gateway {
	g := &Gateway{
		offered: options.Servers, audit: options.Audit, policy: options.Rules.Policy, config: servers.Config(),
		budget: rpcserve.NewBudget(maxRequests), refusals: newRefusals(),
	}
	g.nextGeneration()
	g.draining, g.drain = context.WithCancel(ctx)
	if g.policy.Agent {
		options.Rules.Approve = askForApproval
	}
	settings := servers.Options()
	settings.OwnsServers = true // Its servers end with it, and share nothing with another replica.
	if len(options.Servers) > 0 {
		settings.OnChange = g.notifyListChanged
		options.Rules.ListsAppTools = true
	}
	g.box = toolbox.NewShared(servers.With(settings), options.Rules)
	g.unnamed = g.newAccount("")
	g.losses.warn = g.box.Warn
	return g
}

// Close cancels the calls that wait for an answer, and ends the servers. Call
// it after serving.
func (g *Gateway) Close() {
	g.drain()
	for _, stored := range g.suspended.Range {
		stored.(*suspension).call.cancel()
	}
	g.running.Wait()
	g.box.Close()
	g.audit.close()
	g.losses.report()
}
