package wire

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// LocalServer is a server in this process that has only tools. Its methods may run
// concurrently. Their errors reach the caller as they are, so a fault keeps its
// code. A failed call is reported as "may have run" unless its error is Unsent.
type LocalServer interface {
	// Instructions is asked on every connection, and must be quick.
	Instructions(context.Context) (string, error)
	// Tools returns the definitions, and what was left out and why, in words
	// that can follow "left out".
	Tools(context.Context) (tools []json.RawMessage, leftOut []string, err error)
	// Call returns a tools/call result. It must end soon after its context.
	Call(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error)
}

// Local is the transport to a LocalServer. Unlike InProcess, it decodes nothing.
type Local struct{ LocalServer LocalServer }

// Connect starts a session that ends when the connection is closed.
func (t Local) Connect(context.Context) (mcp.Connection, error) {
	return &localConn{server: t.LocalServer, inbox: newInbox()}, nil
}

// IsLocal reports whether a connection leads to a LocalServer, and so cannot be lost.
func IsLocal(conn mcp.Connection) bool {
	_, isLocal := conn.(*localConn)
	return isLocal
}

type localConn struct {
	server LocalServer
	inbox
	// working is held for reading by each request under way.
	working sync.RWMutex
}

// Write starts on a request, which ctx cancels.
func (c *localConn) Write(ctx context.Context, message jsonrpc.Message) error {
	request, _ := message.(*jsonrpc.Request)
	if request == nil || !request.IsCall() {
		return nil
	}
	c.working.RLock()
	go func() {
		defer c.working.RUnlock()
		ctx, release := c.untilClosed(ctx)
		defer release()
		result, err := c.answer(ctx, request)
		freeCopies(result)
		c.deliver(c.alive, &jsonrpc.Response{ID: request.ID, Result: result, Error: err})
	}()
	return nil
}

func (c *localConn) answer(ctx context.Context, request *jsonrpc.Request) (json.RawMessage, error) {
	var result rawjson.Object
	switch request.Method {
	case "initialize":
		instructions, err := c.server.Instructions(ctx)
		result = result.With("protocolVersion", protocol.Legacy).
			With("capabilities", json.RawMessage(`{"tools":{}}`)).
			With("instructions", instructions)
		return result.JSON(), err
	case "ping":
		return result.JSON(), nil
	case "tools/list":
		tools, leftOut, err := c.server.Tools(ctx)
		return result.With("tools", rawjson.Array(tools)).With(protocol.LeftOut, leftOut).JSON(), err
	case "tools/call":
		params := rawjson.Parse(request.Params)
		return c.server.Call(ctx, params.Get("name").Str, rawjson.Bytes(params.Get("arguments")))
	}
	return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "it has only tools"}
}

// Close cancels the requests under way, and waits for them to clean up.
func (c *localConn) Close() error {
	c.shutDown()
	c.working.Lock()
	defer c.working.Unlock()
	return nil
}

func (c *localConn) SessionID() string { return "" }
