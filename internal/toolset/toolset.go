// Package toolset presents a toolbox as the tools of one MCP server, for the gateway's clients and for chat's
// model: either three tools that find and call the rest, or some servers' own tools.
package toolset

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"sync"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/render"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/toolbox"
)

// Toolset is the tools that a client or a model is given.
type Toolset struct {
	Box *toolbox.Shared
	// Servers offer their own tools. Without any, the three tools stand for all.
	Servers []string
	// ForcesLazy offers the three tools even with Servers. They then reach only those.
	ForcesLazy bool
	// DefersReader offers the tool for stored results only once there is one. It is for a caller that then asks
	// for the tools again.
	DefersReader bool

	surveyQueues sync.Map // surveyKey → *surveyQueue
	gottenSkills gottenSkills
}

// IsLazy reports whether the three tools are offered.
func (t *Toolset) IsLazy() bool { return len(t.Servers) == 0 || t.ForcesLazy }

// Names returns the servers that the tools reach.
func (t *Toolset) Names() []string {
	if len(t.Servers) > 0 {
		return slices.DeleteFunc(slices.Clone(t.Servers), t.Box.Hides)
	}
	return t.Box.Names()
}

func (t *Toolset) reaches(server string) bool {
	return t.Box.Has(server) && (len(t.Servers) == 0 || slices.Contains(t.Servers, server))
}

// Tools returns the definitions on offer.
func (t *Toolset) Tools(ctx context.Context) ([]json.RawMessage, error) {
	if t.IsLazy() {
		return lazyTools(), nil
	}
	list, err := t.List(ctx, schema.Tools)
	return list.Entries, err
}

// Call runs one of those tools. It also returns what was called, as an address where there is one.
func (t *Toolset) Call(
	ctx context.Context, name string, arguments json.RawMessage,
) (result json.RawMessage, called string, _ error) {
	if t.IsLazy() {
		return t.callLazy(ctx, name, arguments)
	}
	if t.isReaderCall(name, arguments) {
		result, err := t.callReader(ctx, arguments)
		return result, name, err
	}
	at, err := t.Split(name, schema.Tools)
	if err != nil {
		return nil, name, err
	}
	result, err = t.Box.Call(ctx, schema.Tools, at, arguments)
	return result, at.String(), err
}

// Survey lists the named servers. It waits for a single one however long that takes.
func (t *Toolset) Survey(
	ctx context.Context, names []string, kind schema.Kind,
) (listed []hub.Listing, failures []*fault.Error) {
	survey := hub.PoolSurvey{Servers: names, Kind: kind, MaxWait: toolbox.MaxListWait}
	survey.KeepsServers = len(t.Servers) > 0
	if len(names) == 1 {
		survey.MaxWait = math.MaxInt64
	}
	return t.Box.Survey(ctx, survey)
}

// Instructions returns those of the only server that offers its own tools, if it is quick to list them.
func (t *Toolset) Instructions(ctx context.Context) string {
	if len(t.Servers) != 1 {
		return ""
	}
	listed, _ := t.Box.Survey(ctx, hub.PoolSurvey{Servers: t.Servers, MaxWait: toolbox.MaxListWait, KeepsServers: true})
	if len(listed) == 0 {
		return ""
	}
	return listed[0].Instructions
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
