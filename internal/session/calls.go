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

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

// mostRounds ends a server that never stops asking.
const mostRounds = 32

// CheckAllowed returns TOOL_DISABLED for a tool that the config rules out.
func CheckAllowed(server *config.Server, tool schema.Tool) error {
	if tool.Kind != schema.Tools || server.Allows(tool.OwnName()) {
		return nil
	}
	return fault.New(fault.ToolDisabled, "%s/%s is disabled by the config", server.Name, tool.OwnName()).
		Suggest(`see "allowedTools" and "disabledTools" in the entry of %s`, server.Name)
}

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
// Timeout. It waits for a task. A result with isError is a result, not an error.
func (s *Session) Call(ctx context.Context, tool schema.Tool, arguments json.RawMessage) (json.RawMessage, error) {
	var result json.RawMessage
	err := s.use(ctx, tool, arguments, false, func(v *visit, task *Task) (err error) {
		if result, err = s.await(v, task); err != nil && !task.isOver() {
			s.abandon(v.ctx, task)
		}
		return err
	})
	return result, err
}

// use makes a request, and hands its outcome to then as a task, which may be over.
func (s *Session) use(ctx context.Context, tool schema.Tool, arguments json.RawMessage, asJob bool, then func(*visit, *Task) error) error {
	method, params, err := Request(tool, arguments)
	if err = cmp.Or(err, CheckAllowed(s.server, tool)); err != nil {
		return err
	}
	what, advice, explain := s.server.Name+"/"+tool.Name, "check whether it took effect; "+moreTime, s.callFault
	if tool.Kind != schema.Tools {
		what, advice, explain = s.server.Name+" "+tool.Name, moreTime, s.requestFault
	}
	ctx, cancel := limit(ctx, s.server.Timeout, advice)
	defer cancel()
	v := newTaskVisit()
	if meta := CallerIn(ctx).Meta; meta != nil {
		params = params.With("_meta", meta.JSON())
	}
	if CallerIn(ctx).WantsProgress {
		v.token = rand.Text() // Processes share sessions.
		params = protocol.WithMeta(params, "progressToken", v.token)
	}
	if s.mustAskForTask(tool, asJob) {
		params = params.With("task", rawjson.Object{}.With("ttl", taskLife.Milliseconds()).JSON())
	}
	ctx, leave := s.enter(ctx, v)
	defer leave()
	s.prepare(v)
	if s.mirrorsParameters() && tool.Kind == schema.Tools {
		ctx = wire.WithHeaders(ctx, ParameterHeaders(tool, arguments))
	}
	result, err := s.converse(ctx, v, method, params)
	if err == nil {
		err = then(v, s.taskOf(result, v.token))
	}
	if err = cmp.Or(s.unanswered(v), s.visitRequired(err)); err != nil {
		return explain(err, what)
	}
	return nil
}

// unanswered returns the error of a question that v's caller left open. It
// outweighs whatever the server made of that.
func (s *Session) unanswered(v *visit) error {
	s.visits.Lock()
	defer s.visits.Unlock()
	return v.unanswered
}

// converse sends a request, and again with answers for as long as a modern
// server says that it needs them to go on.
func (s *Session) converse(ctx context.Context, v *visit, method string, params rawjson.Object) (json.RawMessage, error) {
	if v.LogLevel != "" && s.Handshake().IsModern() {
		params = protocol.WithMeta(params, protocol.MetaPrefix+"logLevel", v.LogLevel)
	}
	if v.Rounds != nil && s.Handshake().IsModern() && len(s.server.Roots) == 0 {
		// We wait for tasks ourselves, and know no other extension.
		capabilities := rawjson.Members(v.Rounds.Capabilities).With("extensions", json.RawMessage(ourExtensions))
		params = protocol.WithMeta(params, mcp.MetaKeyClientCapabilities, capabilities.JSON())
		return s.request(ctx, method, append(params, v.Rounds.Answers...))
	}
	next := params
	for round := range mostRounds {
		result, err := s.request(ctx, method, next)
		if err != nil || !s.Handshake().IsModern() || rawjson.Get(result, "resultType").Str != "input_required" {
			return result, err
		}
		responses, err := s.answerAll(v, rawjson.Get(result, "inputRequests"), nil)
		next = slices.Clone(params)
		if len(responses) > 0 {
			next = next.With("inputResponses", responses.JSON())
		} else if err == nil { // It only wants us to come back.
			err = wire.Sleep(ctx, time.Duration(round)*20*time.Millisecond)
		}
		if err != nil {
			return nil, err
		}
		if state := rawjson.Get(result, "requestState"); state.Exists() {
			next = next.With("requestState", rawjson.Bytes(state))
		}
	}
	return nil, fault.New(fault.ServerError, "%s still asks for input after %d rounds", s.server.Name, mostRounds)
}

// visitRequired turns a legacy server's demand that a page be visited first
// into INPUT_REQUIRED. It returns other errors as they are.
func (s *Session) visitRequired(err error) error {
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	if !refused || refusal.Code != mcp.CodeURLElicitationRequired {
		return err
	}
	var pages []string
	for page := range rawjson.Get(refusal.Data, "elicitations").Values() {
		pages = append(pages, page.Get("message").Str+" "+page.Get("url").Str)
	}
	return fault.New(fault.InputRequired, "%s needs you to visit a page first: %s; %s", s.server.Name, refusal.Message, UnansweredEffect(false)).
		Detail("%s", strings.Join(pages, "\n")).Suggest("visit it if you trust it, then run the command again")
}

// Complete asks for the values that an argument of a prompt or a template may take.
func (s *Session) Complete(ctx context.Context, tool schema.Tool, name, prefix string, others json.RawMessage) (json.RawMessage, error) {
	ref := rawjson.Object{}.With("type", "ref/prompt").With("name", tool.Name)
	if tool.Kind == schema.Resources {
		ref = rawjson.Object{}.With("type", "ref/resource").With("uri", tool.Name)
	}
	params := rawjson.Object{}.With("ref", ref.JSON()).With("argument", rawjson.Object{}.With("name", name).With("value", prefix).JSON())
	if len(rawjson.Members(others)) > 0 {
		params = params.With("context", rawjson.Object{}.With("arguments", others).JSON())
	}
	return s.inquire(ctx, "completion/complete", params)
}

// Ping makes the cheapest round trip. The modern revision has no ping.
func (s *Session) Ping(ctx context.Context) error {
	method := "ping"
	if s.Handshake().IsModern() {
		method = "server/discover"
	}
	_, err := s.inquire(ctx, method, nil)
	return err
}

// inquire makes a request that should be quick, and that changes nothing.
func (s *Session) inquire(ctx context.Context, method string, params rawjson.Object) (json.RawMessage, error) {
	ctx, cancel := s.startLimit(ctx, "answer")
	defer cancel()
	result, err := s.request(ctx, method, params)
	if err != nil {
		return nil, s.requestFault(err, s.server.Name+": "+method)
	}
	return result, nil
}
