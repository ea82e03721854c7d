package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/address"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/toolset"
	"mcp-cli/internal/wire"
)

// callTool returns most failures as a result with isError, so that the model sees them.
func (g *Gateway) callTool(ctx context.Context, req *clientRequest) (json.RawMessage, error) {
	started := time.Now()
	result, called, err := req.tools().Call(ctx, req.param("name"), orEmpty(req.params.Get("arguments")))
	g.audit.record(started, req, called, result, err)
	g.refusals.addIfRefused(err)
	if err != nil && !isProtocolError(req, err) {
		return toolset.ErrorResult(err), nil
	}
	if err == nil && !req.isModern() {
		result = withLegacyStructuredContent(result)
	}
	return result, err
}

// isProtocolError reports whether a failed call is answered with a JSON-RPC
// error: the tool that the client named is unknown, or its server sent one.
func isProtocolError(req *clientRequest, err error) bool {
	if req.tools().IsLazy() {
		return errors.Is(err, toolset.ErrNotLazyTool)
	}
	return fault.Is(err, fault.ToolNotFound) || rpcErrorIn(err) != nil
}

// forward serves resources, prompts, completions and skills.
func (g *Gateway) forward(ctx context.Context, req *clientRequest) (json.RawMessage, error) {
	switch req.Method {
	case "prompts/list":
		prompts, err := req.tools().List(ctx, schema.Prompts)
		return listResult(req, "prompts", prompts), err
	case "resources/list":
		return listResources(ctx, req, "resources", "uri")
	case "resources/templates/list":
		return listResources(ctx, req, "resourceTemplates", "uriTemplate")
	case "prompts/get":
		return g.fetch(ctx, req, schema.Prompts, req.param("name"))
	case "resources/read":
		return g.fetch(ctx, req, schema.Resources, req.param("uri"))
	case "completion/complete":
		return complete(ctx, req)
	case "skills/list":
		skills, err := req.tools().List(ctx, schema.Skills)
		return listResult(req, "skills", skills), err
	case "skills/get":
		return req.tools().GetSkill(ctx, req.param("uri"))
	case "resources/directory/read":
		return req.tools().ReadDirectory(ctx, req.param("uri"), req.params.Get("cursor"))
	}
	return nil, errMethodNotFound(req)
}

// route returns the server of a prompt or a resource, and the name that it has there.
func route(ctx context.Context, req *clientRequest, kind schema.Kind, name string) (address.Address, error) {
	if kind != schema.Resources {
		return req.tools().Split(name, kind)
	}
	at, found := req.tools().Locate(ctx, name)
	if !found {
		data := rawjson.Object{}.With("uri", name).JSON()
		return at, &jsonrpc.Error{Code: codeNoResource, Message: "Resource not found", Data: data}
	}
	return at, nil
}

// fetch gets a prompt, or reads a resource.
func (g *Gateway) fetch(
	ctx context.Context, req *clientRequest, kind schema.Kind, name string,
) (json.RawMessage, error) {
	at, err := route(ctx, req, kind, name)
	if err != nil {
		return nil, err
	}
	return g.runForClient(ctx, req, func(ctx context.Context) (result json.RawMessage, err error) {
		if tools := req.tools(); kind == schema.Resources && tools.IsSkillFile(ctx, at) {
			result, err = tools.Box.ReadExactly(ctx, at)
		} else {
			result, err = tools.Box.Call(ctx, kind, at, orEmpty(req.params.Get("arguments")))
		}
		g.refusals.addIfRefused(err)
		return result, err
	})
}

func complete(ctx context.Context, req *clientRequest) (json.RawMessage, error) {
	params := rawjson.Parse(req.Params)
	kind, key := schema.Prompts, "name"
	if params.Get("ref.type").Str == "ref/resource" {
		kind, key = schema.Resources, "uri"
	}
	at, err := route(ctx, req, kind, params.Get("ref."+key).Str)
	if err != nil {
		return nil, err
	}
	server, release, err := req.tools().Box.Acquire(at.Server)
	if err != nil {
		return nil, err
	}
	defer release()
	result, err := server.Complete(ctx, schema.Tool{Name: at.Tool, Kind: kind},
		params.Get("argument.name").Str, params.Get("argument.value").Str,
		rawjson.Bytes(params.Get("context.arguments")))
	if wire.HasCode(err, jsonrpc.CodeMethodNotFound) { // The gateway declares completions for every server.
		return json.RawMessage(`{"completion":{"values":[]}}`), nil
	}
	return result, err
}
