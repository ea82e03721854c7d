package gateway

import (
	"context"
	"encoding/json"
	"fmt"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/session"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// maxShownArguments bounds the characters of arguments in a request for approval.
const maxShownArguments = 4000

// askForApproval is toolbox.Options.Approve. It puts a call to the client that made it, as an elicitation.
func askForApproval(ctx context.Context, call *toolbox.Call) error {
	arguments := text.Clip(call.Server().Redact(string(call.Arguments())), maxShownArguments)
	params := rawjson.Object{}.With("message", fmt.Sprintf("Allow this call of %s?\n%s", call.Address(), arguments)).
		With("requestedSchema", json.RawMessage(`{"type":"object","properties":{}}`))
	question := session.Question{Method: "elicitation/create", Params: params.JSON()}
	answer, err := session.CallerIn(ctx).Ask(ctx, question)
	reason := "it was not approved"
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		reason = "this client cannot ask one"
	case rawjson.Get(answer, "action").Str == "accept":
		return nil
	}
	return fault.New(fault.ApprovalRequired, "a person must approve this call of %s, and %s; nothing was sent",
		call.Address(), reason)
}

// confine changes how a caller takes questions under --agent. The answers of its client never pass straight to
// a server. Unless a person has approved the gateway, that client may be the agent, and so is asked nothing.
func (g *Gateway) confine(caller session.Caller) session.Caller {
	if !g.policy.Agent {
		return caller
	}
	caller.Rounds = nil
	if !g.policy.Approved {
		caller.Ask = func(_ context.Context, question session.Question) (json.RawMessage, error) {
			return nil, errUnanswerable(question, "only a person may answer it").Suggest("ask a person to make the call")
		}
	}
	return caller
}
