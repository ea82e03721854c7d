package rpcserve

import (
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/wire"
)

// question is a request of ours that the client has yet to answer.
type question struct {
	request  *jsonrpc.Request
	onAnswer func(*jsonrpc.Response)
}

// Ask sends a request to the client. The response goes to onAnswer, at most
// once, and nothing is read until that returns.
func (c *Conn) Ask(request *jsonrpc.Request, onAnswer func(*jsonrpc.Response)) {
	c.questions.Store(wire.Key(request.ID), question{request, onAnswer})
	c.Send(request)
}

// Forget gives up on a question. A late response to it is unmatched.
func (c *Conn) Forget(id jsonrpc.ID) { c.questions.Delete(wire.Key(id)) }

// Unanswered returns the questions that are still open.
func (c *Conn) Unanswered() (requests []*jsonrpc.Request) {
	for _, open := range c.questions.Range {
		requests = append(requests, open.(question).request)
	}
	return requests
}

func (c *Conn) route(response *jsonrpc.Response) {
	open, found := c.questions.LoadAndDelete(wire.Key(response.ID))
	if !found {
		c.options.Unmatched(response)
		return
	}
	open.(question).onAnswer(response)
}
