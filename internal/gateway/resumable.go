package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/session"
)

const (
	// statePrefix starts our own requestState. If a server's starts with it too,
	// as another gateway's does, the client gets that with the prefix twice.
	statePrefix = "mcp-cli:"
	// maxSuspension is how long a call waits for its client to come back.
	maxSuspension = 10 * time.Minute
	// questionKey names our one entry in inputRequests and inputResponses.
	questionKey = "question"
)

// resumableCall is a modern client's call. A legacy server, or a task, holds a
// call open while it asks a question, but a modern client takes the question as
// a result and answers in a new request. So the call may span several requests.
type resumableCall struct {
	origin  origin
	subject string
	// size is the bytes of the first request, which the call holds to its end.
	size      int
	cancel    context.CancelFunc
	request   atomic.Pointer[clientRequest] // nil while the call is suspended
	questions chan openQuestion
	done      chan struct{} // closed once result and err are set
	result    json.RawMessage
	err       error
}

// suspension is a call that waits for the answer to one question.
type suspension struct {
	call     *resumableCall
	question openQuestion
	expiry   *time.Timer
}

type openQuestion struct {
	session.Question
	answer chan json.RawMessage
}

// subject is what a request must have in common with the call that it resumes.
func (req *clientRequest) subject() string {
	return req.Method + " " + req.param("name") + req.param("uri")
}

func isOwnState(state string) bool {
	return strings.HasPrefix(state, statePrefix) && !strings.HasPrefix(state, statePrefix+statePrefix)
}

// answersForServer returns the parameters that answer a modern server's own
// questions, with the requestState as that server sent it.
func (req *clientRequest) answersForServer() (answers rawjson.Object) {
	for _, member := range req.params {
		switch member.Key {
		case "inputResponses":
			answers = append(answers, member)
		case "requestState":
			if state, found := strings.CutPrefix(rawjson.Parse(member.Value).Str, statePrefix); found {
				member.Value = rawjson.Marshal(state)
			}
			answers = append(answers, member)
		}
	}
	return answers
}

// startCall runs a call in the background, where the end of ctx does not reach it.
func (g *Gateway) startCall(ctx context.Context, req *clientRequest, run callFunc) *resumableCall {
	call := &resumableCall{subject: req.subject(), questions: make(chan openQuestion), done: make(chan struct{})}
	call.origin, call.size = req.origin, len(req.Params)
	ctx, call.cancel = context.WithCancel(context.WithoutCancel(ctx))
	call.request.Store(req)
	capabilities := req.meta.Get(mcp.MetaKeyClientCapabilities)
	caller := g.callerFor(req, call.notify)
	caller.Rounds = &session.Rounds{Capabilities: capabilities, Answers: req.answersForServer()}
	caller.Ask = func(ctx context.Context, question session.Question) (json.RawMessage, error) {
		if err := checkCanAnswer(capabilities, question); err != nil {
			return nil, err
		}
		return call.ask(ctx, question)
	}
	g.running.Go(func() {
		defer call.cancel()
		defer close(call.done)
		defer context.AfterFunc(req.account.valid, call.cancel)()
		call.result, call.err = run(session.WithCaller(ctx, g.confine(caller)))
	})
	return call
}

func (call *resumableCall) notify(notification *jsonrpc.Request) {
	if req := call.request.Load(); req != nil {
		req.forwardNotification(notification)
	}
}

// ask hands a question to awaitOutcome, and waits for resume to bring the answer.
func (call *resumableCall) ask(ctx context.Context, question session.Question) (json.RawMessage, error) {
	open := openQuestion{question, make(chan json.RawMessage, 1)}
	select {
	case call.questions <- open:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	select {
	case answer := <-open.answer:
		return answer, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// awaitOutcome returns a call's result, or its next question. Meanwhile, the end of ctx cancels the call.
func (g *Gateway) awaitOutcome(ctx context.Context, req *clientRequest, call *resumableCall) (json.RawMessage, error) {
	defer call.request.CompareAndSwap(req, nil)
	defer context.AfterFunc(ctx, call.cancel)()
	select {
	case <-call.done:
		if state := rawjson.Get(call.result, "requestState").Str; strings.HasPrefix(state, statePrefix) {
			return rawjson.Members(call.result).With("requestState", statePrefix+state).JSON(), nil
		}
		return call.result, call.err
	case question := <-call.questions:
		return g.suspend(call, question)
	}
}

// suspend returns a question as an input_required result. The call still counts
// toward its server's limit of open calls, and its bytes toward the budget.
// Without room for those, it is cancelled.
func (g *Gateway) suspend(call *resumableCall, question openQuestion) (json.RawMessage, error) {
	if !call.origin.budget.RequestBytes.Take(call.size) {
		call.cancel()
		return nil, errUnanswerable(question.Question, "too many requests are open for the call to wait")
	}
	state := statePrefix + rand.Text()
	expiry := time.AfterFunc(maxSuspension, func() {
		if _, isUnclaimed := g.suspended.LoadAndDelete(state); isUnclaimed {
			call.origin.budget.RequestBytes.Release(call.size)
			call.cancel()
		}
	})
	g.suspended.Store(state, &suspension{call, question, expiry})
	request := rawjson.Object{}.With("method", question.Method).With("params", orEmpty(question.Params))
	return rawjson.Object{}.
		With("resultType", "input_required").
		With("inputRequests", rawjson.Object{}.With(questionKey, request.JSON()).JSON()).
		With("requestState", state).JSON(), nil
}

// resume gives a suspended call its answer, or asks again if req has none.
func (g *Gateway) resume(ctx context.Context, req *clientRequest, state string) (json.RawMessage, error) {
	suspended := g.claim(state, req)
	if suspended == nil {
		return nil, errInvalidParams("this requestState is unknown, used or expired, or another replica has its call")
	}
	suspended.expiry.Stop()
	suspended.call.origin.budget.RequestBytes.Release(suspended.call.size)
	answer := rawjson.Members(req.params.Get("inputResponses")).Get(questionKey)
	if answer == nil {
		return g.suspend(suspended.call, suspended.question)
	}
	suspended.call.request.Store(req) // This comes first, since a notification may follow the answer at once.
	suspended.question.answer <- answer
	return g.awaitOutcome(ctx, req, suspended.call)
}

// claim returns a suspension at most once, and only to the account and for the subject of its call.
func (g *Gateway) claim(state string, req *clientRequest) *suspension {
	stored, found := g.suspended.Load(state)
	if !found {
		return nil
	}
	suspended := stored.(*suspension)
	if suspended.call.origin.account != req.account || suspended.call.subject != req.subject() {
		return nil
	}
	if !g.suspended.CompareAndDelete(state, suspended) {
		return nil
	}
	return suspended
}
