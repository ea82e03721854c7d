package session

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// The methods of the questions that a caller answers.
const (
	Elicitation = "elicitation/create"
	Sampling    = "sampling/createMessage"
)

// RefusalNotification is the method under which a Listener hears that a question, which
// may have been for its call, was refused.
const RefusalNotification = "notifications/mcp-cli/refused"

// mostHeld bounds the questions that wait for someone to attend their task.
const mostHeld = 256

// UnansweredEffect is the end of an INPUT_REQUIRED message. It says what has
// become of the call or the job that asked.
func UnansweredEffect(isJob bool) string {
	if isJob {
		return "the job waits for the answer"
	}
	return "the call may have partly run"
}

// capabilities are the same whoever calls, since servers list by them.
func (s *Session) capabilities(revision string) json.RawMessage {
	var offered []string
	if s.options.AcceptsQuestions {
		offered = append(offered, `"elicitation":{"form":{},"url":{}},"sampling":{}`)
	}
	if len(s.server.Roots) > 0 {
		offered = append(offered, `"roots":{}`)
	}
	if revision >= protocol.Modern {
		offered = append(offered, `"extensions":`+ourExtensions)
	}
	return json.RawMessage("{" + strings.Join(offered, ",") + "}")
}

// ownAnswer returns the result of a request that needs no caller, or nil.
func (s *Session) ownAnswer(method string) json.RawMessage {
	switch method {
	case "ping":
		return json.RawMessage("{}")
	case "roots/list":
		var roots []json.RawMessage
		for _, folder := range s.server.Roots {
			uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(folder), "/")}
			roots = append(roots, rawjson.Object{}.With("uri", uri.String()).With("name", filepath.Base(folder)).JSON())
		}
		return rawjson.Object{}.With("roots", rawjson.Array(roots)).JSON()
	}
	return nil
}

// RelatedTask returns the id of the task that a legacy question is about, or "".
func RelatedTask(params json.RawMessage) string {
	return protocol.Meta(params, "related-task").Get("taskId").Str
}

// takeQuestion finds who answers a legacy server's request. One that names no
// call goes to a caller only if that is the only one, since a wrong guess would
// have one caller consent for another.
func (s *Session) takeQuestion(from *peer, request *jsonrpc.Request) {
	response := &jsonrpc.Response{ID: request.ID, Result: s.ownAnswer(request.Method)}
	origin, _ := request.Extra.(jsonrpc.ID)
	asker, task := from.visitOf(origin), RelatedTask(request.Params)
	s.visits.Lock()
	defer s.visits.Unlock()
	var candidates []*visit
	for v := range s.visits.open {
		if v == asker || asker == nil && v.takesQuestions && (task == "" || v.task != nil && v.task.ID == task) {
			candidates = append(candidates, v)
		}
	}
	switch {
	case response.Result != nil:
	case request.Method != Elicitation && request.Method != Sampling || !s.options.AcceptsQuestions:
		response.Error = &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found"}
	case len(candidates) > 0 && task != "", len(candidates) == 1 && (asker != nil || s.options.IsAlone == nil || s.options.IsAlone()):
		candidates[0].asking.Go(func() { s.put(candidates[0], request) })
		return
	case task != "" && len(s.visits.held) < mostHeld:
		s.visits.held = append(s.visits.held, request)
		return
	default:
		response.Error = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "mcp-cli cannot tell which call this request is for; make the call alone"}
		for _, v := range candidates {
			v.Notify(&jsonrpc.Request{Method: RefusalNotification})
		}
	}
	go func() { _ = from.send(context.Background(), response) }()
}

// attendTask has v take the questions about a task, also those that came early.
func (s *Session) attendTask(v *visit, task *Task) {
	s.visits.Lock()
	defer s.visits.Unlock()
	v.task = task
	s.visits.held = slices.DeleteFunc(s.visits.held, func(request *jsonrpc.Request) bool {
		isOurs := RelatedTask(request.Params) == task.ID
		if isOurs {
			v.asking.Go(func() { s.put(v, request) })
		}
		return isOurs
	})
}

// dropHeldQuestions forgets the questions about a lost session's tasks, whose
// ids a new session may use again.
func (s *Session) dropHeldQuestions() {
	s.visits.Lock()
	defer s.visits.Unlock()
	s.visits.held = nil
}

// put asks v's caller a legacy question. Without an answer the visit ends, and
// the question is withdrawn, unless a job can keep it for later.
func (s *Session) put(v *visit, request *jsonrpc.Request) {
	question := Question{request.ID.Raw(), request.Method, request.Params}
	result, err := v.ask(question)
	if errors.Is(err, ErrDeferred) {
		return
	}
	if _, isAnswer := errors.AsType[*jsonrpc.Error](err); err == nil || isAnswer {
		v.delivered()
		s.Respond(&jsonrpc.Response{ID: request.ID, Result: withRelatedTask(result, request.Params), Error: err})
		return
	}
	defer v.stop(err)
	s.visits.Lock()
	v.unanswered = err
	isKept := v.task != nil && v.task.IsJob
	if isKept {
		v.task.Pending = append(v.task.Pending, question)
	}
	s.visits.Unlock()
	if !isKept {
		s.Withdraw(question)
	}
}

func withRelatedTask(result, params json.RawMessage) json.RawMessage {
	if related := protocol.Meta(params, "related-task"); related.Exists() && result != nil {
		return protocol.WithMeta(rawjson.Members(result), protocol.MetaPrefix+"related-task", rawjson.Bytes(related)).JSON()
	}
	return result
}

func (v *visit) ask(question Question) (json.RawMessage, error) {
	if v.Ask == nil {
		return nil, fault.New(fault.InputRequired, "the server sent %s, and there is nobody to answer it", question.Method)
	}
	return v.Ask(v.ctx, question)
}

func (v *visit) delivered() {
	if v.Delivered != nil {
		v.Delivered()
	}
}

// Withdraw tells the server that a legacy question will get no answer.
func (s *Session) Withdraw(question Question) {
	id := question.Request().ID
	response := &jsonrpc.Response{ID: id, Result: json.RawMessage(`{"action":"cancel"}`)}
	if question.Method != Elicitation {
		response = &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: -1, Message: "Nobody is there to answer"}}
	}
	s.Respond(response)
}

// Respond sends the answer to a legacy question.
func (s *Session) Respond(response *jsonrpc.Response) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_ = s.link.Load().send(ctx, response)
}

// answerAll answers a modern server's inputRequests. It puts every question
// even after a failure, so that the caller hears of them all at once.
func (s *Session) answerAll(v *visit, requests gjson.Result, skipped map[string]bool) (responses rawjson.Object, failure error) {
	for key, request := range requests.All() {
		if skipped[key.Str] {
			continue
		}
		question := Question{Method: request.Get("method").Str, Params: rawjson.Bytes(request.Get("params"))}
		result, err := s.ownAnswer(question.Method), error(nil)
		if result == nil && question.Method != Elicitation && question.Method != Sampling {
			return nil, fault.New(fault.ServerError, "%s asks for %q, which is no request that a client can answer", s.server.Name, question.Method)
		} else if result == nil {
			result, err = v.ask(question)
		}
		if refusal, refused := errors.AsType[*jsonrpc.Error](err); refused { // A result cannot carry it.
			effect := UnansweredEffect(v.task != nil && v.task.IsJob)
			err = fault.New(fault.InputRequired, "%s cannot go on: %s; %s", s.server.Name, refusal.Message, effect)
		}
		responses = responses.With(key.Str, result)
		if err != nil {
			failure = err
		}
	}
	return responses, failure
}
