package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

// maxRounds ends a call whose server never stops asking for input.
const maxRounds = 32

// roundBackoff is added to the pause after each round in which the server asks
// nothing, and only wants the request again.
const roundBackoff = 20 * time.Millisecond

// Request returns the method and params that use a tool, a prompt or a resource.
func Request(tool schema.Tool, arguments json.RawMessage) (method string, params rawjson.Object, err error) {
	method = [...]string{"tools/call", "prompts/get", "resources/read"}[tool.Kind]
	if tool.Kind == schema.Resources {
		uri, err := tool.URI(arguments)
		return method, params.With("uri", uri), err
	}
	return method, params.With("name", tool.OwnName()).With("arguments", arguments), nil
}

// Call runs a tool once, gets a prompt or reads a resource, within the server's
// Timeout. It waits for a task. A result with isError is a result, not an error,
// and has its secrets masked.
func (s *Session) Call(ctx context.Context, tool schema.Tool, arguments json.RawMessage) (json.RawMessage, error) {
	var result json.RawMessage
	err := s.invoke(ctx, tool, arguments, false, func(call *activeCall, task *Task) (err error) {
		result, err = s.awaitTask(call, task)
		if err != nil && !task.hasEnded() {
			s.cancelAbandoned(call.ctx, task)
		}
		return err
	})
	return result, err
}

// invoke makes the request for a tool, and passes the answer to finish as a
// task. A plain result is a task that is already completed.
func (s *Session) invoke(
	ctx context.Context, tool schema.Tool, arguments json.RawMessage, asJob bool, finish func(*activeCall, *Task) error,
) error {
	method, params, err := Request(tool, arguments)
	if err != nil {
		return err
	}
	isTool := tool.Kind == schema.Tools
	ctx, cancel := withTimeout(ctx, s.server.Timeout, moreTimeAdvice)
	defer cancel()

	call, caller := newTaskCall(), CallerIn(ctx)
	call.method, call.tool = method, tool
	if caller.Meta != nil {
		params = params.With("_meta", caller.Meta.JSON())
	}
	if caller.WantsProgress {
		call.progressToken = rand.Text() // It is random because processes share sessions.
		params = protocol.WithMeta(params, "progressToken", call.progressToken)
	}
	if s.mustAskForTask(tool, asJob) {
		params = params.With("task", rawjson.Object{}.With("ttl", taskTTL.Milliseconds()).JSON())
	}
	ctx, end := s.begin(ctx, call)
	defer end()
	s.enableNotifications(call)
	if isTool && s.mirrorsParameters() {
		ctx = wire.WithHeaders(ctx, ParameterHeaders(tool, arguments))
	}

	result, err := s.requestInRounds(ctx, call, method, params)
	if err == nil {
		err = followUpError(ctx, finish(call, s.taskOf(result, call.progressToken)))
	}
	err = cmp.Or(s.askError(call), s.explainURLElicitation(err))
	switch {
	case err == nil:
		return nil
	case isTool:
		return s.toolFault(err, s.server.Name+"/"+tool.Name)
	}
	return s.requestFault(err, s.server.Name+" "+tool.Name)
}

// toolFault is callFault, but after a timeout it also says whether the call was sent.
func (s *Session) toolFault(err error, what string) *fault.Error {
	failure := s.callFault(err, what)
	if failure.Suggestion != moreTimeAdvice {
		return failure
	}
	if wire.IsUnsent(err) {
		failure.Message += "; the call was not sent"
	} else {
		failure.Suggestion = "check whether it took effect; " + moreTimeAdvice
	}
	return failure
}

// followUpError returns the error of a call for that of a request after its
// first. If ctx ended before that request was sent, the call has still begun.
func followUpError(ctx context.Context, err error) error {
	if ctx.Err() != nil && wire.IsUnsent(err) {
		return context.Cause(ctx)
	}
	return err
}

// requestInRounds sends a request. While a modern server answers input_required,
// it gets the answers from the caller and sends the request again with them.
func (s *Session) requestInRounds(
	ctx context.Context, call *activeCall, method string, params rawjson.Object,
) (json.RawMessage, error) {
	if call.LogLevel != "" && s.Handshake().IsModern() {
		params = protocol.WithMeta(params, protocol.MetaPrefix+"logLevel", call.LogLevel)
	}
	if call.Rounds != nil && s.Handshake().IsModern() && len(s.server.Roots) == 0 {
		// The caller's client makes the rounds. Its extensions are replaced, since
		// we wait for tasks ourselves and know no other extension.
		capabilities := rawjson.Members(call.Rounds.Capabilities).With("extensions", json.RawMessage(ourExtensions))
		params = protocol.WithMeta(params, mcp.MetaKeyClientCapabilities, capabilities.JSON())
		return s.request(ctx, method, append(params, call.Rounds.Answers...))
	}
	next := params
	for round := range maxRounds {
		result, err := s.request(ctx, method, next)
		if round > 0 {
			err = followUpError(ctx, err)
		}
		if err != nil || !s.needsInput(result) {
			return result, err
		}
		responses, err := s.answerModern(call, rawjson.Get(result, "inputRequests"), nil)
		if err != nil {
			return nil, err
		}
		next = slices.Clone(params)
		if len(responses) > 0 {
			next = next.With("inputResponses", responses.JSON())
		} else if err := wire.Sleep(ctx, time.Duration(round)*roundBackoff); err != nil {
			return nil, err
		}
		if state := rawjson.Get(result, "requestState"); state.Exists() {
			next = next.With("requestState", rawjson.Bytes(state))
		}
	}
	return nil, fault.New(fault.ServerError, "%s still asks for input after %d rounds", s.server.Name, maxRounds)
}

func (s *Session) needsInput(result json.RawMessage) bool {
	return s.Handshake().IsModern() && rawjson.Get(result, "resultType").Str == "input_required"
}

// explainURLElicitation turns a legacy server's demand that the user open a page
// first into INPUT_REQUIRED. It returns other errors as they are.
func (s *Session) explainURLElicitation(err error) error {
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	if !refused || refusal.Code != mcp.CodeURLElicitationRequired {
		return err
	}
	var pages []string
	for page := range rawjson.Get(refusal.Data, "elicitations").Values() {
		pages = append(pages, page.Get("message").Str+" "+page.Get("url").Str)
	}
	const format = "%s needs you to visit a page first: %s; %s"
	return fault.New(fault.InputRequired, format, s.server.Name, refusal.Message, UnansweredEffect(false)).
		Detail("%s", strings.Join(pages, "\n")).
		Suggest("visit it if you trust it, then run the command again")
}

// Complete asks for the values that an argument of a prompt or a template may take.
// The object others holds the arguments that are already known.
func (s *Session) Complete(
	ctx context.Context, tool schema.Tool, name, prefix string, others json.RawMessage,
) (json.RawMessage, error) {
	ref := rawjson.Object{}.With("type", "ref/prompt").With("name", tool.Name)
	if tool.Kind == schema.Resources {
		ref = rawjson.Object{}.With("type", "ref/resource").With("uri", tool.Name)
	}
	argument := rawjson.Object{}.With("name", name).With("value", prefix)
	params := rawjson.Object{}.With("ref", ref.JSON()).With("argument", argument.JSON())
	if len(rawjson.Members(others)) > 0 {
		params = params.With("context", rawjson.Object{}.With("arguments", others).JSON())
	}
	return s.quickRequest(ctx, "completion/complete", params)
}

// Ping makes the cheapest round trip.
func (s *Session) Ping(ctx context.Context) error {
	_, err := s.quickRequest(ctx, s.current.Load().pingMethod(), nil)
	return err
}
