package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/session"
	"mcp-cli/internal/text"
)

type work func(context.Context) (json.RawMessage, error)

// converse runs work with the client as the server's caller.
func (g *Gateway) converse(ctx context.Context, x *exchange, run work) (json.RawMessage, error) {
	if !x.isModern() {
		caller := x.caller(x.passOn)
		caller.Ask = x.client.ask
		return run(session.WithCaller(ctx, caller))
	}
	if state := x.param("requestState"); strings.HasPrefix(state, parkedPrefix) && !strings.HasPrefix(state, parkedPrefix+parkedPrefix) {
		return g.resume(ctx, x, state)
	}
	return g.attend(ctx, x, g.startCall(ctx, x, run))
}

// canAnswer refuses a question that the client has not declared itself ready for.
func canAnswer(capabilities json.RawMessage, question session.Question) error {
	name, _, _ := strings.Cut(question.Method, "/")
	declared := rawjson.Get(capabilities, name)
	takesPages := declared.Get("url").Exists()
	takesForms := declared.Get("form").Exists() || declared.Exists() && !takesPages
	if isPage := rawjson.Get(question.Params, "mode").Str == "url"; isPage && takesPages || !isPage && takesForms {
		return nil
	}
	return unanswerable(question, "this client has not declared that it can answer").Suggest("use a client with the %s capability", name)
}

func unanswerable(question session.Question, reason string) *fault.Error {
	return fault.New(fault.InputRequired, "the server sent %s, and %s; the call may have partly run", question.Method, reason).
		Detail("%s", text.Clip(rawjson.Get(question.Params, "message").Str, 1000))
}

// ask puts a question to a legacy client, which is nil on the stateless endpoint.
func (c *client) ask(ctx context.Context, question session.Question) (json.RawMessage, error) {
	if c == nil {
		return nil, unanswerable(question, "the stateless /mcp cannot put it to a client older than "+protocol.Modern).
			Suggest("connect by stdio or at /sse, or use a client of revision %s", protocol.Modern)
	}
	if err := canAnswer(*cmp.Or(c.capabilities.Load(), new(empty())), question); err != nil {
		return nil, err
	}
	id, _ := jsonrpc.MakeID(fmt.Sprint("question-", c.lastID.Add(1)))
	if params := rawjson.Members(question.Params); string(params.Get("mode")) == `"url"` && params.Get("elicitationId") == nil {
		question.Params = params.With("elicitationId", id.Raw()).JSON() // Only the legacy era has it, and demands it.
	}
	answer := make(chan *jsonrpc.Response, 1)
	c.rpc.Ask(&jsonrpc.Request{ID: id, Method: question.Method, Params: question.Params}, func(response *jsonrpc.Response) { answer <- response })
	defer c.rpc.Forget(id)
	select {
	case response := <-answer:
		return response.Result, response.Error
	case <-c.rpc.InputEnded():
		return nil, unanswerable(question, "the connection is ending")
	case <-ctx.Done():
		c.rpc.Notify(&jsonrpc.Request{Method: rpcserve.CancelledMethod, Params: rawjson.Object{}.With("requestId", id.Raw()).JSON()})
		return nil, context.Cause(ctx)
	}
}
