package gateway

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/toolbox"
)

// checkHeaders refuses a modern request whose headers differ from its body,
// since a load balancer may have acted on them.
func checkHeaders(r *http.Request, req *clientRequest) *jsonrpc.Error {
	named := r.Header.Get(protocol.RevisionHeader)
	if !req.isModern() && named != protocol.Modern {
		if named != "" && !slices.Contains(protocol.Revisions, named) {
			return errRevision(named)
		}
		return nil
	}
	expected := http.Header{protocol.RevisionHeader: {req.revision()}, "Mcp-Method": {req.Method}}
	maps.Copy(expected, session.NameHeader(req.Method, req.Params))
	if req.Method == "tools/call" {
		maps.Copy(expected, parameterHeaders(r.Context(), req))
	}
	if name := session.Mismatch(expected, r.Header); name != "" && req.revision() != "" {
		message := "Header mismatch: " + name + " is missing, or differs from the body"
		return &jsonrpc.Error{Code: mcp.CodeHeaderMismatch, Message: message}
	}
	return req.checkModern()
}

// parameterHeaders returns the headers that must repeat a call's arguments. It
// returns none if the tool cannot be found, which the call itself then reports.
func parameterHeaders(ctx context.Context, req *clientRequest) http.Header {
	at, err := req.tools().Split(req.param("name"), schema.Tools)
	if err != nil {
		return nil
	}
	server, release, err := req.tools().Box.Acquire(at.Server)
	if err != nil {
		return nil
	}
	defer release()
	match, err := server.Find(ctx, toolbox.Named(schema.Tools, at.Tool))
	if err != nil {
		return nil
	}
	return session.ParameterHeaders(match.Tool, req.params.Get("arguments"))
}
