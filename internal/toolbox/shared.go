package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"mcp-cli/internal/address"
	"mcp-cli/internal/audit"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/result"
	"mcp-cli/internal/schema"
)

const (
	// MaxCalls is the most open calls to one server, so that a hung one leaves room for the others.
	MaxCalls = 256
	// MaxListWait is how long a slow server may hold up the lists of the others.
	MaxListWait = 10 * time.Second
)

// Shared is a toolbox for many callers at once, in a process that runs for long. Its opener closes it.
type Shared struct {
	pool    *hub.Pool
	calls   *callCounter
	clients *clientRules
	audit   *audit.Log
	// options lack the rules of the client, who may have no name: see rules.
	options Options
	client  string

	hasStored atomic.Bool
}

// NewShared returns a toolbox. It starts nothing.
func NewShared(servers *hub.Hub, options Options) *Shared {
	s := &Shared{
		pool: hub.NewPool(servers), calls: &callCounter{servers: map[string]*serverCounts{}},
		clients: new(clientRules), audit: newAudit(servers, "stdio"), options: options,
	}
	s.options.Limit.Command = s.storedArguments
	return s
}

// Warn reports something that the process got past.
func (s *Shared) Warn(message string) { s.pool.Hub().Options().Warn(message) }

// Call resolves, prepares and sends one call, and returns its result within the limit.
func (s *Shared) Call(
	ctx context.Context, kind schema.Kind, at address.Address, arguments json.RawMessage,
) (json.RawMessage, error) {
	return s.CallAndSelect(ctx, kind, at, arguments, result.Query{})
}

// CallAndSelect is Call for the part of the result that a query selects. A bad query is refused before the call.
func (s *Shared) CallAndSelect(
	ctx context.Context, kind schema.Kind, at address.Address, arguments json.RawMessage, query result.Query,
) (shown json.RawMessage, err error) {
	if started := time.Now(); s.Has(at.Server) {
		defer func() { s.calls.end(at.Server, audit.Outcome(shown, err), IsRefusal(err), time.Since(started)) }()
	}
	selector, err := query.Compile()
	if err != nil {
		return nil, err
	}
	defer selector.Close()
	asked := audit.Call{Server: at.Server, Tool: at.String(), Arguments: arguments}
	server, release, err := s.Acquire(at.Server)
	if err != nil {
		s.audit.Refuse(asked, err)
		return nil, err
	}
	defer release()
	var call *Call
	err = server.Resolve(ctx, Named(kind, at.Tool), func(match Match) (_ hub.Need, err error) {
		call, err = server.Prepare(match.Tool, Arguments{JSON: arguments})
		return hub.ToCall, err
	})
	if err != nil {
		asked.Redact = server.Redact
		s.audit.Refuse(asked, err)
		return nil, withNearest(err)
	}
	outcome, err := call.Send(ctx)
	if err != nil {
		return nil, err
	}
	return s.forModel(ctx, outcome, selector)
}

// Inspect returns a tool's definition, and what Server.Returns says of it.
func (s *Shared) Inspect(ctx context.Context, at address.Address) (tool schema.Tool, returns string, _ error) {
	server, release, err := s.Acquire(at.Server)
	if err != nil {
		return tool, "", err
	}
	defer release()
	err = server.Resolve(ctx, Named(schema.Tools, at.Tool), func(match Match) (hub.Need, error) {
		tool = match.Tool
		return hub.ToShow, nil
	})
	return tool, server.Returns(tool), withNearest(err)
}

// withNearest suggests the tool that an unknown name probably means.
func withNearest(err error) error {
	if unknown, _ := errors.AsType[*UnknownTool](err); unknown != nil && unknown.Nearest != "" {
		return fault.From(err).Suggest("did you mean %s?", unknown.Nearest)
	}
	return err
}

// Acquire returns a server until release. That counts as one of its open calls.
func (s *Shared) Acquire(name string) (_ *Server, release func(), _ error) {
	server, giveBack, err := s.use(name)
	if err != nil {
		return nil, nil, err
	}
	uncount, err := s.calls.open(name, s.client, s.HasClients())
	if err != nil {
		giveBack()
		return nil, nil, err
	}
	return server, func() {
		uncount()
		giveBack()
	}, nil
}

// errNoRoom is the cause of a TOO_LARGE that refuses a call.
var errNoRoom = errors.New("too many calls are open")

func errTooManyCalls(format string, args ...any) error {
	return fault.New(fault.TooLarge, format+"; this one did not run", args...).
		Suggest("try again later").Because(errNoRoom)
}

// Watch is Server.Watch. A subscription keeps its server running, but is no open call.
func (s *Shared) Watch(ctx context.Context, at address.Address, show func() error) error {
	server, release, err := s.use(at.Server)
	if err != nil {
		return err
	}
	defer release()
	resource := schema.Tool{Name: at.Tool, Kind: schema.Resources}
	if err := cmp.Or(server.hub.ConfigRefusal(), server.Check(resource)); err != nil {
		return err
	}
	return server.Watch(ctx, at.Tool, show)
}

// Survey returns what may be shown of the servers that could be listed in time, and why the others could not.
func (s *Shared) Survey(ctx context.Context, survey hub.PoolSurvey) (listed []hub.Listing, failures []*fault.Error) {
	survey.Servers = slices.DeleteFunc(slices.Clone(survey.Servers), s.Hides)
	survey.Client = s.client
	policy := s.rules().Policy
	for _, report := range s.pool.Survey(ctx, survey) {
		if !report.IsDone() {
			late := fault.New(fault.Timeout, "%s has not listed its %v yet", report.Name, survey.Kind)
			failures = append(failures, late)
			continue
		}
		if listing, err := (Report{report, policy, s.Warn}).Wait(); err != nil {
			failures = append(failures, fault.From(err))
		} else {
			listed = append(listed, listing)
		}
	}
	return listed, failures
}

// Close ends every server, once the calls on them have returned.
func (s *Shared) Close() { s.pool.Close() }
