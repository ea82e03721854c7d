package gateway

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/session"
	"mcp-cli/internal/toolset"
	"mcp-cli/internal/wire"
)

// clientRequest is one request of a client, with the way back to that client.
type clientRequest struct {
	*jsonrpc.Request
	params, meta rawjson.Object
	origin
	// notify sends the client a notification. It must not block.
	notify func(*jsonrpc.Request)
	// client is nil on the stateless endpoint.
	client *client
}

// origin is who sent a request.
type origin struct {
	// peer is the client's address, or "stdio".
	peer    string
	account *account
	// budget is what the client's requests count toward.
	budget *rpcserve.Budget
}

func newClientRequest(request *jsonrpc.Request, from origin) *clientRequest {
	params := rawjson.Members(request.Params)
	return &clientRequest{Request: request, params: params, meta: rawjson.Members(params.Get("_meta")), origin: from}
}

// tools returns what the client may use.
func (req *clientRequest) tools() *toolset.Toolset { return req.account.tools }

// param returns a parameter that is a string, or else "".
func (req *clientRequest) param(key string) string { return rawjson.Parse(req.params.Get(key)).Str }

func (req *clientRequest) revision() string {
	return rawjson.Parse(req.meta.Get(mcp.MetaKeyProtocolVersion)).Str
}

func (req *clientRequest) isModern() bool {
	if req.Method == "server/discover" {
		return true
	}
	revision := req.revision()
	return revision != "" && !protocol.IsLegacy(revision)
}

// checkModern refuses a modern request whose _meta lacks a known revision or the client's capabilities.
func (req *clientRequest) checkModern() *jsonrpc.Error {
	revision := req.revision()
	if revision != "" && !slices.Contains(protocol.Revisions, revision) {
		return errRevision(revision)
	}
	hasCapabilities := rawjson.Parse(req.meta.Get(mcp.MetaKeyClientCapabilities)).IsObject()
	if revision == "" || !hasCapabilities {
		return errInvalidParams(
			"_meta must hold " + mcp.MetaKeyProtocolVersion + " and " + mcp.MetaKeyClientCapabilities)
	}
	return nil
}

// callerFor describes a client to a server's session. Of its _meta, only the keys
// that are not MCP's own go on to the server.
func (g *Gateway) callerFor(req *clientRequest, notify func(*jsonrpc.Request)) session.Caller {
	var custom rawjson.Object
	for _, member := range req.meta {
		if member.Key != "progressToken" && !strings.HasPrefix(member.Key, protocol.MetaPrefix) {
			custom = append(custom, member)
		}
	}
	listener := &session.Listener{
		Notify: func(notification *jsonrpc.Request) {
			if notification.Method == session.UnansweredNotification {
				g.losses.warn(session.UnansweredWarning("a server", notification))
			}
			notify(notification)
		},
		LogLevel:      req.logLevel(),
		WantsProgress: req.meta.Get("progressToken") != nil,
	}
	return session.Caller{Listener: listener, Meta: custom}
}

func (req *clientRequest) logLevel() string {
	if req.isModern() {
		return rawjson.Parse(req.meta.Get(protocol.MetaPrefix + "logLevel")).Str
	}
	return req.client.logLevel()
}

// forwardNotification gives the client the progress and log messages that it asked for.
func (req *clientRequest) forwardNotification(notification *jsonrpc.Request) {
	params := rawjson.Members(notification.Params)
	switch notification.Method {
	case "notifications/progress":
		if token := req.meta.Get("progressToken"); token != nil {
			params = params.With("progressToken", token)
			req.notify(&jsonrpc.Request{Method: notification.Method, Params: params.JSON()})
		}
	case "notifications/message":
		if req.wantsLog(rawjson.Parse(params.Get("level")).Str) {
			req.notify(notification)
		}
	}
}

func (req *clientRequest) wantsLog(level string) bool {
	lowest := req.logLevel()
	return lowest != "" && protocol.Severity(level) >= protocol.Severity(lowest)
}

// decode returns a client's messages, or else why there are none.
func decode(data []byte) ([]jsonrpc.Message, *jsonrpc.Error) {
	messages := wire.Decode(data)
	if messages != nil {
		// Decode makes no request of invalid JSON, so there is nothing more to check.
		if _, isRequest := messages[0].(*jsonrpc.Request); isRequest {
			return messages, nil
		}
	}
	if err := rawjson.Check("the message", data); err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "Parse error: " + err.Error()}
	}
	if messages == nil {
		const message = "Invalid request: this is no JSON-RPC 2.0 message"
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: message}
	}
	return messages, nil
}

func emptyObject() json.RawMessage { return json.RawMessage("{}") }

func orEmpty(arguments json.RawMessage) json.RawMessage {
	if arguments == nil || string(arguments) == "null" {
		return emptyObject()
	}
	return arguments
}
