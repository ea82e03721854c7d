package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/render"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/search"
	"mcp-cli/internal/text"
)

var errNotOneOfThree = errors.New("not search, inspect or call")

func lazyTools() []json.RawMessage {
	return []json.RawMessage{
		json.RawMessage(`{"name":"search","description":"Find the best of many available tools for a task. Returns addresses with signatures. An empty query lists the servers.",` +
			`"inputSchema":{"type":"object","properties":{"query":{"type":"string","description":"the task, in plain words"}},"required":["query"]},"annotations":{"readOnlyHint":true}}`),
		json.RawMessage(`{"name":"inspect","description":"Show a tool's whole description and input schema, or all of a server's tools.",` +
			`"inputSchema":{"type":"object","properties":{"tool":{"type":"string","description":"SERVER/TOOL or SERVER"}},"required":["tool"]},"annotations":{"readOnlyHint":true}}`),
		json.RawMessage(`{"name":"call","description":"Run a tool that search found.",` +
			`"inputSchema":{"type":"object","properties":{"tool":{"type":"string","description":"SERVER/TOOL"},"arguments":{"type":"object","additionalProperties":true}},"required":["tool"],"additionalProperties":false}}`),
	}
}

func (t *Toolbox) callLazy(ctx context.Context, name string, arguments json.RawMessage) (result json.RawMessage, address string, err error) {
	var own []schema.Tool
	for _, definition := range lazyTools() {
		own = append(own, schema.NewTool(definition))
	}
	tool, found := schema.Find(own, []string{name})
	if found == 0 {
		return nil, name, fault.New(fault.ToolNotFound, "there is no tool %q", name).Because(errNotOneOfThree).Suggest("use search, and then call with the address that it finds")
	}
	given := rawjson.Members(arguments)
	// Models often quote the inner object.
	if inner := rawjson.Parse(given.Get("arguments")).Str; rawjson.Check("", []byte(inner)) == nil {
		arguments = given.With("arguments", json.RawMessage(inner)).JSON()
	}
	if err := check(tool, arguments); err != nil {
		return nil, name, err
	}
	address = rawjson.Parse(given.Get("tool")).Str
	server, entry := t.locate(address)
	switch {
	case tool.Name == "search":
		return t.search(ctx, rawjson.Parse(given.Get("query")).Str), name, nil
	case !t.Pool.Has(server):
		err = fault.New(fault.ServerNotFound, "there is no server %q", server).
			Detail("servers: %s", text.JoinFirst(t.Pool.Names())).Suggest("give the address as search prints it: SERVER/TOOL")
	case tool.Name == "inspect":
		result, err = t.inspect(ctx, server, entry)
		return result, name, err
	case entry == "":
		err = fault.New(fault.Usage, "%s is a server, and no tool", server).Suggest("inspect it to see its tools")
	default:
		result, err = t.Use(ctx, server, schema.Tools, entry, orEmpty(given.Get("arguments")))
	}
	return result, address, err
}

// locate takes SERVER/TOOL, SERVER TOOL and SERVER.TOOL.
func (t *Toolbox) locate(address string) (server, tool string) {
	server, tool, _ = strings.Cut(address, "/")
	for at := len(server) - 1; at > 0 && tool == "" && !t.Pool.Has(server); at-- {
		if (address[at] == '.' || address[at] == ' ') && t.Pool.Has(address[:at]) {
			return address[:at], address[at+1:]
		}
	}
	return server, tool
}

func (t *Toolbox) search(ctx context.Context, query string) json.RawMessage {
	listed, failures := t.Survey(ctx, t.Pool.Names(), schema.Tools)
	var servers []search.Server
	for _, report := range listed {
		servers = append(servers, search.Server{Name: report.Name, Description: report.Entry.Description, Tools: report.Tools})
	}
	return textResult(func(out *render.Stream) {
		hits := search.Rank(query, servers, search.DefaultLimit)
		for _, hit := range hits {
			out.Hit(hit.Server+"/"+hit.Tool.Name, hit.Tool)
		}
		if len(hits) == 0 {
			out.Line("No tool matches. Try other words, or inspect one of these servers:")
			for _, server := range servers {
				out.Entry(fmt.Sprintf("%s (%d)", server.Name, len(server.Tools)), text.OneLine(server.Description))
			}
		}
		for _, failure := range failures {
			out.ErrorLine(failure)
		}
	}).JSON()
}

func (t *Toolbox) inspect(ctx context.Context, name, entry string) (json.RawMessage, error) {
	if entry == "" {
		listed, failures := t.Survey(ctx, []string{name}, schema.Tools)
		if failures != nil {
			return nil, failures[0]
		}
		return textResult(func(out *render.Stream) {
			out.Line(listed[0].Instructions)
			for _, tool := range listed[0].Tools {
				out.Signature(name+"/"+tool.Name, tool, schema.DefaultDetail, "")
			}
		}).JSON(), nil
	}
	server, release, err := t.borrow(name)
	if err != nil {
		return nil, err
	}
	defer release()
	tool, err := find(ctx, server, schema.Tools, entry, nil)
	if err != nil {
		return nil, err
	}
	return textResult(func(out *render.Stream) { out.Tool(server.Address(tool), tool) }).JSON(), nil
}
