package session

import (
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// The methods of the questions that a caller answers.
const (
	Elicitation = "elicitation/create"
	Sampling    = "sampling/createMessage"
)

// RefusalNotification is the method under which a Listener is told that a
// question was refused, because it may have been for another call.
const RefusalNotification = "notifications/mcp-cli/refused"

const (
	// maxQuestions bounds the open questions of one call, and also the questions
	// about tasks that no call waits for.
	maxQuestions = 256
	// maxQuestionBytes is the size from which either of those takes no more.
	maxQuestionBytes = 16 << 20
)

// The reasons for which a legacy question is refused.
var (
	errUnknownCall = &jsonrpc.Error{
		Code:    jsonrpc.CodeInternalError,
		Message: "mcp-cli cannot tell which call this request is for; make the call alone",
	}
	errTooManyQuestions = &jsonrpc.Error{
		Code:    jsonrpc.CodeInternalError,
		Message: "too many requests wait for an answer",
	}
)

// hasRoom reports whether one more question may join these.
func hasRoom(questions []*jsonrpc.Request) bool {
	if len(questions) >= maxQuestions {
		return false
	}
	size := 0
	for _, question := range questions {
		size += len(wire.Key(question.ID)) + len(question.Params)
	}
	return size < maxQuestionBytes
}

func isQuestion(method string) bool { return method == Elicitation || method == Sampling }

// UnansweredEffect is the end of an INPUT_REQUIRED message. It says what has
// become of the call or the job that asked.
func UnansweredEffect(isJob bool) string {
	if isJob {
		return "the job waits for the answer"
	}
	return "the call may have partly run"
}

// capabilities returns what we offer the server. It does not depend on the caller,
// because a server's lists may depend on it.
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

// automaticAnswer returns the result of a server's request that needs no caller, or nil.
func (s *Session) automaticAnswer(method string) json.RawMessage {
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

// routeRequest handles a request from a legacy server. It does not block.
func (s *Session) routeRequest(from *peer, request *jsonrpc.Request) {
	request = wire.CloneRequest(request)
	response := &jsonrpc.Response{ID: request.ID, Result: s.automaticAnswer(request.Method)}
	var refusal *jsonrpc.Error
	switch {
	case response.Result != nil:
	case !isQuestion(request.Method) || !s.options.AcceptsQuestions:
		response.Error = &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found"}
	default:
		if refusal = s.routeQuestion(from, request); refusal == nil {
			return
		}
		response.Error = refusal
	}
	isQueued := from.replies.add(response, nil)
	if !isQueued || refusal == errTooManyQuestions {
		s.countUnanswered()
	}
}

// routeQuestion passes a legacy question to its call, or holds it until a call
// waits for its task. If it can do neither, it returns the error for the server.
//
// A question that names no call goes to one only if there is no other, since a
// wrong guess would have one caller consent for another.
func (s *Session) routeQuestion(from *peer, request *jsonrpc.Request) *jsonrpc.Error {
	streamID, _ := request.Extra.(jsonrpc.ID)
	owner := from.callOf(streamID)
	taskID := RelatedTask(request.Params)

	s.calls.Lock()
	defer s.calls.Unlock()
	var candidates []*activeCall
	for call := range s.calls.open {
		if call.mayTake(owner, taskID) {
			candidates = append(candidates, call)
		}
	}
	isAddressed := owner != nil || taskID != ""
	switch {
	case len(candidates) > 0 && isAddressed, len(candidates) == 1 && s.isAlone():
		if !hasRoom(candidates[0].questions) {
			return errTooManyQuestions
		}
		s.startAsking(candidates[0], request)
		return nil
	case taskID != "":
		if !hasRoom(s.calls.heldQuestions) {
			return errTooManyQuestions
		}
		s.calls.heldQuestions = append(s.calls.heldQuestions, request)
		return nil
	}
	for _, call := range candidates {
		call.Notify(&jsonrpc.Request{Method: RefusalNotification})
	}
	return errUnknownCall
}

// startAsking gives a question to a call. It needs the lock of s.calls.
func (s *Session) startAsking(call *activeCall, request *jsonrpc.Request) {
	call.questions = append(call.questions, request)
	call.asking.Go(func() { s.answerLegacy(call, request) })
}

// closeQuestion makes room for another question in the call that has this one.
func (s *Session) closeQuestion(id jsonrpc.ID) {
	key := wire.Key(id)
	hasID := func(question *jsonrpc.Request) bool { return wire.Key(question.ID) == key }
	s.calls.Lock()
	defer s.calls.Unlock()
	for call := range s.calls.open {
		if i := slices.IndexFunc(call.questions, hasID); i >= 0 {
			call.questions = slices.Delete(call.questions, i, i+1)
			return
		}
	}
}

// mayTake reports whether a question may be for this call. The owner is the call
// on whose HTTP stream it came, or nil, and taskID is the task that it names, or "".
func (c *activeCall) mayTake(owner *activeCall, taskID string) bool {
	switch {
	case owner != nil:
		return c == owner
	case taskID != "":
		return c.takesQuestions && c.task != nil && c.task.ID == taskID
	}
	return c.takesQuestions
}

func (s *Session) isAlone() bool { return s.options.IsAlone == nil || s.options.IsAlone() }

// bindTask routes the questions about a task to a call, including those held so far.
func (s *Session) bindTask(call *activeCall, task *Task) {
	s.calls.Lock()
	defer s.calls.Unlock()
	call.task = task
	s.calls.heldQuestions = slices.DeleteFunc(s.calls.heldQuestions, func(request *jsonrpc.Request) bool {
		isOurs := RelatedTask(request.Params) == task.ID
		if isOurs {
			s.startAsking(call, request)
		}
		return isOurs
	})
}

// dropHeldQuestions forgets the questions about a lost session's tasks, whose
// ids a new session may use again.
func (s *Session) dropHeldQuestions() {
	s.calls.Lock()
	defer s.calls.Unlock()
	s.calls.heldQuestions = nil
}

// answerLegacy asks the caller a legacy question, and sends the answer. Without
// one the call ends, and the question is withdrawn unless a job can keep it.
func (s *Session) answerLegacy(call *activeCall, request *jsonrpc.Request) {
	question := Question{ID: request.ID.Raw(), Method: request.Method, Params: request.Params}
	result, err := call.ask(question)
	if errors.Is(err, ErrDeferred) {
		return
	}
	if _, refused := errors.AsType[*jsonrpc.Error](err); err == nil || refused {
		call.answersDelivered()
		s.Respond(&jsonrpc.Response{ID: request.ID, Result: withRelatedTask(result, request.Params), Error: err})
		return
	}
	defer call.stop(err)
	s.calls.Lock()
	call.askErr = err
	isJob := call.isJob()
	if isJob {
		call.task.Pending = append(call.task.Pending, question)
	}
	s.calls.Unlock()
	if !isJob {
		s.Withdraw(question)
	}
}

// askError returns the caller's error for a question that it could not answer.
// It says more than the server's reaction to the missing answer.
func (s *Session) askError(call *activeCall) error {
	s.calls.Lock()
	defer s.calls.Unlock()
	return call.askErr
}

// withRelatedTask copies the task that a question's params name into its result.
func withRelatedTask(result, params json.RawMessage) json.RawMessage {
	related := protocol.Meta(params, "related-task")
	if !related.Exists() || result == nil {
		return result
	}
	return protocol.WithMeta(rawjson.Members(result), protocol.MetaPrefix+"related-task", rawjson.Bytes(related)).JSON()
}

func (c *activeCall) isJob() bool { return c.task != nil && c.task.IsJob }

func (c *activeCall) ask(question Question) (json.RawMessage, error) {
	if c.Ask == nil {
		return nil, fault.New(fault.InputRequired,
			"the server sent %s, and there is nobody to answer it", question.Method)
	}
	return c.Ask(c.ctx, question)
}

func (c *activeCall) answersDelivered() {
	if c.Delivered != nil {
		c.Delivered()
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
	defer s.closeQuestion(response.ID)
	if !s.current.Load().replies.send(response) {
		s.countUnanswered()
	}
}

// answerModern returns the inputResponses for a modern server's inputRequests,
// except those whose keys are in skipped. It asks every question even after a
// failure, so that the caller's last error can name them all.
func (s *Session) answerModern(
	call *activeCall, requests gjson.Result, skipped map[string]bool,
) (responses rawjson.Object, failure error) {
	for key, request := range requests.All() {
		if skipped[key.Str] {
			continue
		}
		if len(responses) == maxQuestions {
			return nil, fault.New(fault.TooLarge,
				"%s asks for more than the limit of %d inputs at once", s.server.Name, maxQuestions)
		}
		method := request.Get("method").Str
		if result := s.automaticAnswer(method); result != nil {
			responses = responses.With(key.Str, result)
			continue
		}
		if !isQuestion(method) {
			return nil, fault.New(fault.ServerError,
				"%s asks for %q, which is no request that a client can answer", s.server.Name, method)
		}
		result, err := call.ask(Question{Method: method, Params: rawjson.Bytes(request.Get("params"))})
		if refusal, refused := errors.AsType[*jsonrpc.Error](err); refused { // inputResponses cannot carry an error.
			err = fault.New(fault.InputRequired,
				"%s cannot go on: %s; %s", s.server.Name, refusal.Message, UnansweredEffect(call.isJob()))
		}
		responses = responses.With(key.Str, result)
		if err != nil {
			failure = err
		}
	}
	return responses, failure
}
