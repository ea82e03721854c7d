// Package gateway offers a hub as one MCP server: through three tools that find
// and call the rest, or with the servers' own tools, resources and prompts.
package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"sync"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/render"
	"mcp-cli/internal/schema"
)

// patience is how long a slow server may hold up the lists of the others.
const patience = 10 * time.Second

// Toolbox is the tools that a client or a model is given.
type Toolbox struct {
	Pool *hub.Pool
	// Servers offer their own tools. Without any, the three tools stand for all.
	Servers []string
	// Around, if set, makes each call in place of the server's Call, once it has been checked.
	Around func(ctx context.Context, server *hub.Server, tool schema.Tool, arguments json.RawMessage) (json.RawMessage, error)

	shares sync.Map // server → a token for each open call
}

func (t *Toolbox) isLazy() bool { return len(t.Servers) == 0 }

// Tools returns the definitions on offer.
func (t *Toolbox) Tools(ctx context.Context) ([]json.RawMessage, error) {
	if t.isLazy() {
		return lazyTools(), nil
	}
	return t.list(ctx, schema.Tools)
}

// Call runs one of those tools, and also returns the address that it came to.
func (t *Toolbox) Call(ctx context.Context, name string, arguments json.RawMessage) (result json.RawMessage, address string, err error) {
	if t.isLazy() {
		return t.callLazy(ctx, name, arguments)
	}
	server, own, err := t.split(name, schema.Tools)
	if err != nil {
		return nil, name, err
	}
	result, err = t.Use(ctx, server, schema.Tools, own, arguments)
	return result, server + "/" + own, err
}

// Use is the command line's way to a call: find, check, and send once.
func (t *Toolbox) Use(ctx context.Context, name string, kind schema.Kind, entry string, arguments json.RawMessage) (json.RawMessage, error) {
	server, release, err := t.borrow(name)
	if err != nil {
		return nil, err
	}
	defer release()
	tool, err := find(ctx, server, kind, entry, func(tool schema.Tool) error { return check(tool, tool.ResolveFlags(arguments)) })
	if err != nil {
		return nil, err
	}
	arguments = tool.ResolveFlags(arguments)
	if t.Around != nil {
		return t.Around(ctx, server, tool, arguments)
	}
	return server.Call(ctx, tool, arguments)
}

// find asks the server before it refuses for what the catalog says.
func find(ctx context.Context, server *hub.Server, kind schema.Kind, name string, accept func(schema.Tool) error) (schema.Tool, error) {
	plan := func() (schema.Tool, error) {
		tool, _, err := server.Tool(ctx, kind, []string{name})
		if unknown, _ := errors.AsType[*hub.UnknownTool](err); unknown != nil && unknown.Nearest != "" {
			err = fault.From(err).Suggest("did you mean %s?", unknown.Nearest)
		} else if err == nil && accept != nil {
			err = accept(tool)
		}
		return tool, err
	}
	tool, err := plan()
	need := hub.ToShow
	if err != nil {
		if !hub.RestsOnCatalog(err) {
			return tool, err
		}
		need = hub.ToRefuse
	}
	if asked, askErr := server.Recheck(ctx, kind, need); askErr != nil {
		return tool, askErr
	} else if asked {
		return plan()
	}
	return tool, err
}

func check(tool schema.Tool, arguments json.RawMessage) error {
	if !rawjson.Parse(arguments).IsObject() {
		return fault.New(fault.InvalidJSONArguments, "the arguments must be a JSON object").Detail("%s", tool.Signature())
	}
	if problem := tool.Parameters().Validate(arguments); problem != nil {
		return problem.Fault(tool, nil)
	}
	return nil
}

// Survey returns the servers that could be listed, and why the others could not.
func (t *Toolbox) Survey(ctx context.Context, names []string, kind schema.Kind) (listed []*hub.Report, failures []*fault.Error) {
	wait := patience
	if len(names) == 1 {
		wait = math.MaxInt64
	}
	for _, report := range t.Pool.Survey(ctx, names, kind, wait, !t.isLazy()) {
		switch {
		case !report.IsDone():
			failures = append(failures, fault.New(fault.Timeout, "%s has not listed its %v yet", report.Name, kind))
		case report.Err != nil:
			failures = append(failures, fault.From(report.Err))
		default:
			listed = append(listed, report)
		}
	}
	return listed, failures
}

func textResult(write func(*render.Stream)) rawjson.Object {
	var out strings.Builder
	write(&render.Stream{Writer: &out})
	return protocol.TextResult(strings.TrimSpace(out.String()))
}

// ErrorResult returns a failure as a result with isError, for a model to act on.
func ErrorResult(err error) json.RawMessage {
	return textResult(func(s *render.Stream) { s.Error(fault.From(err)) }).With("isError", true).JSON()
}
