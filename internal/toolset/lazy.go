package toolset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/address"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/render"
	results "mcp-cli/internal/result"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/search"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// ErrNotLazyTool is the cause of TOOL_NOT_FOUND for a name other than search, inspect and call.
var ErrNotLazyTool = errors.New("not search, inspect or call")

const (
	searchTool = `{"name":"search","description":"Find the best of many available tools for a task. ` +
		`Returns addresses with signatures. An empty query lists the servers.",` +
		`"inputSchema":{"type":"object","properties":{` +
		`"query":{"type":"string","description":"the task, in plain words"}},"required":["query"]},` +
		`"annotations":{"readOnlyHint":true}}`
	inspectTool = `{"name":"inspect","description":"Show a tool's whole description and input schema, ` +
		`or all of a server's tools.",` +
		`"inputSchema":{"type":"object","properties":{` +
		`"tool":{"type":"string","description":"SERVER/TOOL or SERVER"}},"required":["tool"]},` +
		`"annotations":{"readOnlyHint":true}}`
	callTool = `{"name":"call","description":"Run a tool that search found.",` +
		`"inputSchema":{"type":"object","properties":{` +
		`"tool":{"type":"string","description":"SERVER/TOOL or result:ID"},` +
		`"arguments":{"type":"object","additionalProperties":true},` + queryProperties +
		`},"required":["tool"],"additionalProperties":false}}`
)

func lazyTools() []json.RawMessage {
	return []json.RawMessage{json.RawMessage(searchTool), json.RawMessage(inspectTool), json.RawMessage(callTool)}
}

func (t *Toolset) callLazy(
	ctx context.Context, name string, arguments json.RawMessage,
) (result json.RawMessage, called string, _ error) {
	tool, given, err := checkLazyCall(name, arguments)
	if err != nil {
		return nil, name, err
	}
	if tool == "search" {
		result, err = t.search(ctx, given.Get("query").Str)
		return result, name, err
	}
	called = given.Get("tool").Str
	at := address.ParseText(called, t.reaches)
	switch {
	case tool == "call" && !t.reaches(at.Server) && strings.HasPrefix(called, results.Scheme):
		result, err = t.Box.ReadStored(ctx, called, queryIn(given))
		called = results.Scheme // A log of calls must not give away an id.
	case !t.reaches(at.Server):
		err = fault.New(fault.ServerNotFound, "there is no server %q", at.Server).
			Detail("servers: %s", text.JoinFirst(t.Names())).
			Suggest("give the address as search prints it: SERVER/TOOL")
	case tool == "inspect":
		called = name
		result, err = t.inspect(ctx, at)
	case at.Tool == "":
		err = fault.New(fault.Usage, "%s is a server, and no tool", at.Server).Suggest("inspect it to see its tools")
	case given.Get("arguments").IsObject():
		result, err = t.Box.CallAndSelect(ctx, schema.Tools, at, rawjson.Bytes(given.Get("arguments")), queryIn(given))
	default:
		result, err = t.Box.CallAndSelect(ctx, schema.Tools, at, json.RawMessage("{}"), queryIn(given))
	}
	return result, called, err
}

// checkLazyCall returns which of the three tools a name means, and its valid arguments.
func checkLazyCall(name string, arguments json.RawMessage) (string, gjson.Result, error) {
	var tools []schema.Tool
	for _, definition := range lazyTools() {
		tools = append(tools, schema.NewTool(definition))
	}
	tool, found := schema.Find(tools, []string{name})
	if found == 0 {
		return "", gjson.Result{}, fault.New(fault.ToolNotFound, "there is no tool %q", name).Because(ErrNotLazyTool).
			Suggest("use search, and then call with the address that it finds")
	}
	// Models often put the inner object in a string.
	if inner := rawjson.Get(arguments, "arguments").Str; rawjson.Check("", []byte(inner)) == nil {
		arguments = rawjson.Members(arguments).With("arguments", json.RawMessage(inner)).JSON()
	}
	arguments, err := toolbox.Assemble(tool, toolbox.Arguments{JSON: arguments})
	return tool.Name, rawjson.Parse(arguments), err
}

func (t *Toolset) search(ctx context.Context, query string) (result json.RawMessage, _ error) {
	err := t.withSurvey(ctx, t.Names(), schema.Tools, func(listed []hub.Listing, failures []*fault.Error) error {
		result = searchResult(query, listed, t.Box.WithSkills(ctx, listed), failures)
		return nil
	})
	return result, err
}

func searchResult(query string, listed, withSkills []hub.Listing, failures []*fault.Error) json.RawMessage {
	found := toolbox.Search(query, withSkills, search.DefaultLimit)
	return textResult(func(out *render.Stream) {
		for _, hit := range found.Hits {
			out.Hit(hitAddress(hit.Server, hit.Tool), hit.Tool, hit.IsDestructive)
		}
		if len(found.Hits) > 0 && found.IsWeak {
			out.Line("None of these fits well.")
		}
		if len(found.Hits) == 0 {
			out.Line("No tool matches. Try other words, or inspect one of these servers:")
			for _, listing := range listed {
				entry := listing.Entry
				out.Entry(fmt.Sprintf("%s (%d)", entry.Name, len(listing.Tools)), text.OneLine(entry.Description))
			}
		}
		for _, failure := range failures {
			out.ErrorLine(failure)
		}
	}).JSON()
}

func (t *Toolset) inspect(ctx context.Context, at address.Address) (json.RawMessage, error) {
	if at.Tool == "" {
		return t.inspectServer(ctx, at.Server)
	}
	tool, returns, err := t.Box.Inspect(ctx, at)
	if fault.Is(err, fault.ToolNotFound) && strings.HasPrefix(at.Tool, skillMark) {
		return t.inspectSkill(ctx, at)
	}
	if err != nil {
		return nil, err
	}
	return textResult(func(out *render.Stream) { out.Tool(at.Server+"/"+tool.Name, tool, returns) }).JSON(), nil
}

func (t *Toolset) inspectServer(ctx context.Context, name string) (result json.RawMessage, _ error) {
	err := t.withSurvey(ctx, []string{name}, schema.Tools, func(listed []hub.Listing, failures []*fault.Error) error {
		if failures != nil {
			return failures[0]
		}
		if listed == nil { // A reload has just removed it.
			return fault.New(fault.ServerNotFound, "there is no server %q", name)
		}
		result = textResult(func(out *render.Stream) {
			out.Line(listed[0].Instructions)
			for _, tool := range listed[0].Tools {
				out.Signature(name+"/"+tool.Name, tool, schema.DefaultDetail, "")
			}
		}).JSON()
		return nil
	})
	return result, err
}
