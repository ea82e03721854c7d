// Package toolbox finds, inspects and calls tools for every front end: the command line, jobs, the gateway
// and chat. Whatever holds for a call is here, once. A call goes through three steps:
//
//	Server.Resolve  finds the tool, applies the policy, and asks the server if the catalog may be out of date
//	Server.Prepare  builds the arguments, validates them, and refuses an agent's call that lacks approval
//	Call.Send       asks any approver, audits, invokes the tool once, and returns a Result that knows its limit
//
// A Toolbox serves one command, and a Shared one the many clients of a process that runs for long.
package toolbox

import (
	"context"
	"maps"

	"mcp-cli/internal/audit"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/result"
	"mcp-cli/internal/schema"
)

// Options are the rules that hold for every call.
type Options struct {
	Policy
	// Limit bounds the text of results.
	Limit result.Limit
	// Approve, if set, must agree to each call of a tool that is not read-only. For an agent, it must agree to
	// those that "askTools" names.
	Approve func(context.Context, *Call) error
	// Listen, if set, returns the context in which a call runs, with whoever hears the server's reports and
	// answers its questions. Without it, that is the caller of Send: see session.WithCaller.
	Listen func(context.Context, *Call) (_ context.Context, done func(), _ error)
}

// Toolbox is the servers in view of one command. It is for one goroutine, which closes it.
type Toolbox struct {
	*hub.Hub
	options Options
	// isOffline is set if lists come only from what is known already.
	isOffline bool
	servers   map[string]*hub.Server
	audit     *audit.Log
}

// New returns a toolbox. It starts nothing.
func New(servers *hub.Hub, options Options) *Toolbox {
	return &Toolbox{Hub: servers, options: options, servers: map[string]*hub.Server{}, audit: newAudit(servers, "cli")}
}

// newAudit returns nil, which records nothing, unless the caller is an agent.
func newAudit(servers *hub.Hub, peer string) *audit.Log {
	settings := servers.Options()
	if !settings.Agent {
		return nil
	}
	return &audit.Log{Peer: peer, Session: settings.Session, Warn: settings.Warn}
}

// Server returns the named server without connecting. Each call for a name gives the same connection.
func (t *Toolbox) Server(name string) (*Server, error) {
	if t.servers[name] == nil {
		server, err := t.Hub.Server(name)
		if err != nil {
			return nil, err
		}
		t.servers[name] = server
	}
	return t.wrap(t.servers[name]), nil
}

func (t *Toolbox) wrap(server *hub.Server) *Server {
	return &Server{
		Entry: server.Entry, hub: server, options: t.options, warn: t.Options().Warn, audit: t.audit,
		isOffline: t.isOffline,
	}
}

// Offline returns the same servers as far as they are known. It contacts none, warns of nothing, and needs no
// closing. It is for suggestions and completion.
func (t *Toolbox) Offline() *Toolbox {
	quiet := t.Options()
	quiet.Refresh, quiet.Warn = false, func(string) {}
	return &Toolbox{Hub: t.With(quiet), options: t.options, isOffline: true, servers: maps.Clone(t.servers)}
}

// Among returns the same toolbox with only some of its servers in surveys. It needs no closing of its own.
func (t *Toolbox) Among(names []string) *Toolbox {
	other := *t
	other.Hub = t.Hub.Among(names)
	return &other
}

// Survey lists every server in view. It returns at once, with reports in the config's order and a function
// that waits for the servers to end.
func (t *Toolbox) Survey(ctx context.Context, kind schema.Kind) (reports []Report, wait func()) {
	listed, wait := t.Hub.Survey(ctx, kind)
	return t.underPolicy(listed), wait
}

func (t *Toolbox) underPolicy(listed []*hub.Report[hub.Listing]) []Report {
	reports := make([]Report, len(listed))
	for i, report := range listed {
		reports[i] = Report{report, t.options.Policy, t.Options().Warn}
	}
	return reports
}

// Report is one server's part of a survey.
type Report struct {
	*hub.Report[hub.Listing]
	policy Policy
	warn   func(message string)
}

// Wait returns what the policy lets the server show, once that is known.
func (r Report) Wait() (hub.Listing, error) {
	listing, err := r.Report.Wait()
	if err != nil {
		return hub.Listing{}, err
	}
	return r.policy.report(listing, r.warn), nil
}

// Close ends the connections. Warm servers keep running.
func (t *Toolbox) Close(ctx context.Context) {
	for _, server := range t.servers {
		server.Close(ctx)
	}
}
