package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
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
	hub     *hub.Hub
	pool    *hub.Pool
	options Options
	audit   *audit.Log

	hasStored atomic.Bool

	mu        sync.Mutex
	openCalls map[string]int
}

// NewShared returns a toolbox. It starts nothing.
func NewShared(servers *hub.Hub, options Options) *Shared {
	s := &Shared{hub: servers, pool: hub.NewPool(servers), audit: newAudit(servers, "stdio"), options: options, openCalls: map[string]int{}}
	s.options.Limit.Command = s.storedArguments
	return s
}

// Names returns the servers in view, in the config's order.
func (s *Shared) Names() []string { return s.hub.Names() }

// Has reports whether a server has exactly that name.
func (s *Shared) Has(name string) bool { return s.hub.Has(name) }

// Warn reports something that the process got past.
func (s *Shared) Warn(message string) { s.hub.Options().Warn(message) }

// Call resolves, prepares and sends one call, and returns its result within the limit.
func (s *Shared) Call(
	ctx context.Context, kind schema.Kind, at address.Address, arguments json.RawMessage,
) (json.RawMessage, error) {
	return s.CallAndSelect(ctx, kind, at, arguments, result.Query{})
}

// CallAndSelect is Call for the part of the result that a query selects. A bad query is refused before the call.
func (s *Shared) CallAndSelect(
	ctx context.Context, kind schema.Kind, at address.Address, arguments json.RawMessage, query result.Query,
) (json.RawMessage, error) {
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
	server, giveBack, err := s.pool.Acquire(name)
	if err != nil {
		return nil, nil, err
	}
	release = func() {
		s.countCall(name, -1)
		giveBack()
	}
	if s.countCall(name, +1) > MaxCalls {
		release()
		return nil, nil, fault.New(fault.TooLarge, "%s is at the limit of %d open calls; this one did not run",
			name, MaxCalls).Suggest("try again later")
	}
	return &Server{Entry: server.Entry, hub: server, options: s.options, warn: s.Warn, audit: s.audit}, release, nil
}

func (s *Shared) countCall(name string, change int) (open int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.openCalls[name] += change
	return s.openCalls[name]
}

// Watch is Server.Watch. A subscription keeps its server running, but is no open call.
func (s *Shared) Watch(ctx context.Context, at address.Address, show func() error) error {
	server, release, err := s.pool.Acquire(at.Server)
	if err != nil {
		return err
	}
	defer release()
	if err := server.ConfigRefusal(); err != nil {
		return err
	}
	return server.Watch(ctx, at.Tool, show)
}

// Survey returns what may be shown of the servers that could be listed in time, and why the others could not.
func (s *Shared) Survey(ctx context.Context, survey hub.PoolSurvey) (listed []hub.Listing, failures []*fault.Error) {
	for _, report := range s.pool.Survey(ctx, survey) {
		if !report.IsDone() {
			late := fault.New(fault.Timeout, "%s has not listed its %v yet", report.Name, survey.Kind)
			failures = append(failures, late)
			continue
		}
		if listing, err := (Report{report, s.options.Policy, s.Warn}).Wait(); err != nil {
			failures = append(failures, fault.From(err))
		} else {
			listed = append(listed, listing)
		}
	}
	return listed, failures
}

// Close ends every server, once the calls on them have returned.
func (s *Shared) Close() { s.pool.Close() }
