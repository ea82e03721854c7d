package gateway

import (
	"context"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// answer returns the response to a request, in the request's own revision.
func (g *Gateway) answer(ctx context.Context, req *clientRequest) *jsonrpc.Response {
	if req.isModern() {
		if refusal := req.checkModern(); refusal != nil {
			return &jsonrpc.Response{ID: req.ID, Error: refusal}
		}
	}
	result, err := g.dispatch(ctx, req)
	if err != nil {
		return &jsonrpc.Response{ID: req.ID, Error: protocolError(err, req.isModern())}
	}
	if req.isModern() {
		result = withModernFields(result, req.Method)
	}
	return &jsonrpc.Response{ID: req.ID, Result: result}
}

func (g *Gateway) dispatch(ctx context.Context, req *clientRequest) (json.RawMessage, error) {
	isLegacy := !req.isModern()
	offersAll := !req.tools().IsLazy()
	switch {
	case req.Method == "tools/call":
		return g.runForClient(ctx, req, func(ctx context.Context) (json.RawMessage, error) {
			return g.callTool(ctx, req)
		})
	case req.Method == "tools/list":
		return listTools(ctx, req)
	case req.Method == "server/discover":
		return describeServer(ctx, req).With("supportedVersions", protocol.Revisions).JSON(), nil
	case req.Method == "subscriptions/listen" && !isLegacy:
		return g.listen(ctx, req)
	case req.Method == "initialize" && isLegacy:
		return initialize(ctx, req), nil
	case req.Method == "ping" && isLegacy:
		return emptyObject(), nil
	case req.Method == "logging/setLevel" && isLegacy:
		return emptyObject(), req.client.setLogLevel(req.param("level"))
	case req.Method == "resources/subscribe" && isLegacy && offersAll:
		return emptyObject(), g.subscribe(ctx, req)
	case req.Method == "resources/unsubscribe" && isLegacy && offersAll:
		req.client.unsubscribe(req.param("uri"))
		return emptyObject(), nil
	case offersAll:
		return g.forward(ctx, req)
	}
	return nil, errMethodNotFound(req)
}

func initialize(ctx context.Context, req *clientRequest) json.RawMessage {
	revision := req.param("protocolVersion")
	if !protocol.IsLegacy(revision) {
		revision = protocol.Legacy
	}
	return describeServer(ctx, req).
		With("protocolVersion", revision).
		With("serverInfo", protocol.Implementation()).JSON()
}

// describeServer returns the capabilities, and the instructions of a server that is served alone.
func describeServer(ctx context.Context, req *clientRequest) rawjson.Object {
	instructions := req.tools().Instructions(ctx)
	offered := rawjson.Members([]byte(capabilities(req)))
	if settings := req.tools().SkillSettings(ctx); settings != nil {
		offered = offered.With("extensions", rawjson.Object{}.With(protocol.SkillsExtension, settings).JSON())
	}
	result := rawjson.Object{}.With("capabilities", offered.JSON())
	if instructions != "" {
		result = result.With("instructions", instructions)
	}
	return result
}

// capabilities returns those of MCP's core. They do not depend on the servers' own, so none need be waited for.
func capabilities(req *clientRequest) string {
	if req.tools().IsLazy() {
		return `{"tools":{},"logging":{}}`
	}
	if !req.isModern() && req.client == nil { // No stream could carry a change to this client.
		return `{"tools":{},"prompts":{},"resources":{},"completions":{},"logging":{}}`
	}
	return `{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
		`"resources":{"listChanged":true,"subscribe":true},"completions":{},"logging":{}}`
}

// withModernFields adds what the modern revision demands of a result, if it lacks that.
func withModernFields(result json.RawMessage, method string) json.RawMessage {
	members := rawjson.Members(result)
	if members.Get("resultType") == nil {
		members = members.With("resultType", json.RawMessage(`"complete"`))
	}
	ttl, isCacheable := defaultTTL(method)
	if isCacheable && string(members.Get("resultType")) == `"complete"` {
		if len(members.Get("ttlMs")) == 0 {
			members = members.With("ttlMs", ttl.Milliseconds())
		}
		members = members.With("cacheScope", "private")
	}
	if rawjson.Members(members.Get("_meta")).Get(mcp.MetaKeyServerInfo) == nil {
		members = protocol.WithMeta(members, mcp.MetaKeyServerInfo, protocol.Implementation())
	}
	return members.JSON()
}

// defaultTTL returns how long a client may cache a result whose server does not say.
func defaultTTL(method string) (_ time.Duration, isCacheable bool) {
	switch method {
	case "server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list", "skills/list":
		return maxListTTL, true
	case "resources/read", "resources/directory/read", "skills/get":
		return 0, true
	}
	return 0, false
}
