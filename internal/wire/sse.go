package wire

import (
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/fault"
)

// sseConn is a connection with the HTTP+SSE transport of 2024-11-05: one stream carries all that the server sends.
type sseConn struct {
	endpoint *Endpoint
	// postURL is where the server takes messages.
	postURL string
	events  *eventReader
	queued  []jsonrpc.Message // the rest of a batch
	// alive ends, and the stream with it, when shutDown is called.
	alive    context.Context
	shutDown context.CancelFunc
}

// SSE opens a connection with the HTTP+SSE transport. It outlives ctx.
func (e *Endpoint) SSE(ctx context.Context) (mcp.Connection, error) {
	c := &sseConn{endpoint: e}
	c.alive, c.shutDown = context.WithCancel(context.WithoutCancel(ctx))
	stopWatching := context.AfterFunc(ctx, c.shutDown)
	err := c.open()
	if !stopWatching() {
		err = context.Cause(ctx)
	}
	if err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

// open reads the stream up to its first event, which must name the address for messages.
func (c *sseConn) open() error {
	body, err := c.endpoint.getEvents(c.alive, "")
	if err != nil {
		return err
	}
	c.events = newMessageEvents(body, new(streamPosition))
	first, err := c.events.next()
	if fault.Is(err, fault.TooLarge) {
		return err
	}
	if err != nil || first.name != "endpoint" {
		return body.notAnAnswer()
	}
	address, err := c.endpoint.address.Parse(strings.TrimSpace(first.data.String()))
	if err != nil {
		return body.notAnAnswer()
	}
	c.postURL = address.String()
	return nil
}

// Read is for one goroutine at a time. Its first error ends the connection.
func (c *sseConn) Read(context.Context) (jsonrpc.Message, error) {
	if len(c.queued) == 0 {
		var err error
		if c.queued, err = c.events.nextMessages(); err != nil {
			c.shutDown()
			if errors.Is(err, errUnfinishedEvent) {
				return nil, errServerClosed
			}
			return nil, err
		}
	}
	return takeFirst(&c.queued), nil
}

func (c *sseConn) Write(ctx context.Context, message jsonrpc.Message) error {
	if c.alive.Err() != nil {
		return Unsent{Err: errServerClosed}
	}
	response, err := c.endpoint.post(ctx, c.postURL, message, "")
	if err == nil {
		_ = response.Body.Close()
	}
	return err
}

func (c *sseConn) Close() error {
	c.shutDown()
	c.endpoint.transport.CloseIdleConnections()
	return nil
}

func (c *sseConn) SessionID() string { return "" }
