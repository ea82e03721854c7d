package wire

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/rawjson"
)

// SSE opens a connection with the HTTP+SSE transport of 2024-11-05.
func (e *Endpoint) SSE(ctx context.Context) (mcp.Connection, error) {
	stream := &requestTrace{wantsAnswer: true}
	transport := &mcp.SSEClientTransport{
		Endpoint:     e.server.URL,
		HTTPClient:   e.client,
		MaxEventSize: 2 * rawjson.MaxMessage,
	}
	conn, err := transport.Connect(stream.attach(ctx))
	if err != nil {
		e.transport.CloseIdleConnections()
		return nil, stream.explainHandshake(err)
	}
	return &sseConn{Connection: conn, endpoint: e, stream: stream}, nil
}

type sseConn struct {
	mcp.Connection
	endpoint *Endpoint
	stream   *requestTrace
}

func (c *sseConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	freeCopies(message)
	return message, c.stream.explain(err)
}

func (c *sseConn) Write(ctx context.Context, message jsonrpc.Message) error {
	trace := new(requestTrace)
	return trace.explain(c.Connection.Write(trace.attach(ctx), message))
}

func (c *sseConn) Close() error {
	defer c.endpoint.transport.CloseIdleConnections()
	return c.Connection.Close()
}
