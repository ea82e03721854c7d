package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/session"
	"mcp-cli/internal/text"
)

// callFunc makes one call to a server.
type callFunc func(context.Context) (json.RawMessage, error)

// runForClient makes a call whose notifications and questions go to the client.
func (g *Gateway) runForClient(ctx context.Context, req *clientRequest, run callFunc) (json.RawMessage, error) {
	if !req.isModern() {
		caller := g.callerFor(req, req.forwardNotification)
		caller.Ask = req.client.ask
		return run(session.WithCaller(ctx, g.confine(caller)))
	}
	if state := req.param("requestState"); isOwnState(state) {
		return g.resume(ctx, req, state)
	}
	return g.awaitOutcome(ctx, req, g.startCall(ctx, req, run))
}

// checkCanAnswer refuses a question that the client has not declared itself ready for.
func checkCanAnswer(capabilities json.RawMessage, question session.Question) error {
	name, _, _ := strings.Cut(question.Method, "/")
	declared := rawjson.Get(capabilities, name)
	accepts := declared.Get("url").Exists()
	if rawjson.Get(question.Params, "mode").Str != "url" {
		accepts = acceptsForms(declared)
	}
	if accepts {
		return nil
	}
	return errUnanswerable(question, "this client has not declared that it can answer").
		Suggest("use a client with the %s capability", name)
}

// acceptsForms is also true of a capability that names no mode.
func acceptsForms(capability gjson.Result) bool {
	if capability.Get("form").Exists() {
		return true
	}
	return capability.Exists() && !capability.Get("url").Exists()
}

func errUnanswerable(question session.Question, reason string) *fault.Error {
	const format = "the server sent %s, and %s; the call may have partly run"
	return fault.New(fault.InputRequired, format, question.Method, reason).
		Detail("%s", text.Clip(rawjson.Get(question.Params, "message").Str, 1000))
}

// ask puts a question to a legacy client, which is nil on the stateless endpoint.
func (c *client) ask(ctx context.Context, question session.Question) (json.RawMessage, error) {
	if c == nil {
		reason := "the stateless /mcp cannot put it to a client older than " + protocol.Modern
		return nil, errUnanswerable(question, reason).
			Suggest("connect by stdio or at /sse, or use a client of revision %s", protocol.Modern)
	}
	var capabilities json.RawMessage
	if declared := c.capabilities.Load(); declared != nil {
		capabilities = *declared
	}
	if err := checkCanAnswer(capabilities, question); err != nil {
		return nil, err
	}
	id, _ := jsonrpc.MakeID(fmt.Sprint("question-", c.lastQuestionID.Add(1)))
	request := &jsonrpc.Request{ID: id, Method: question.Method, Params: withElicitationID(question.Params, id)}
	answer := make(chan *jsonrpc.Response, 1)
	c.rpc.Ask(request, func(response *jsonrpc.Response) { answer <- response })
	defer c.rpc.Forget(id)
	select {
	case response := <-answer:
		return response.Result, response.Error
	case <-c.rpc.InputEnded():
		return nil, errUnanswerable(question, "the connection is ending")
	case <-ctx.Done():
		params := rawjson.Object{}.With("requestId", id.Raw())
		c.rpc.Notify(&jsonrpc.Request{Method: rpcserve.CancelledMethod, Params: params.JSON()})
		return nil, context.Cause(ctx)
	}
}

// withElicitationID adds the id that a legacy client demands of a URL
// elicitation, and that a modern server does not send.
func withElicitationID(params json.RawMessage, id jsonrpc.ID) json.RawMessage {
	members := rawjson.Members(params)
	if string(members.Get("mode")) == `"url"` && members.Get("elicitationId") == nil {
		return members.With("elicitationId", id.Raw()).JSON()
	}
	return params
}
