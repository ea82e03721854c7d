package session

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rawjson"
)

// Listener gets the notifications that a server sends during requests. If
// several requests share a Listener, it gets each notification once.
type Listener struct {
	// Notify must not block.
	Notify func(*jsonrpc.Request)
	// LogLevel asks for log messages, unless it is empty. Lower ones may come too.
	LogLevel string
	// WantsProgress asks for progress, and WantsChanges for changes to the server's lists.
	WantsProgress, WantsChanges bool
}

// Question is a server's request for elicitation or sampling.
type Question struct {
	// ID is the id of a legacy server's request. A modern question has none.
	ID     any             `json:"id,omitempty"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params,omitempty"`
}

// Caller is whoever waits for a request. All of it is optional.
type Caller struct {
	*Listener
	// Ask returns the result for a question, or a *jsonrpc.Error to refuse it.
	// Any other error ends the request, and becomes its error.
	Ask func(context.Context, Question) (json.RawMessage, error)
	// Delivered is called when the answers so far have gone to the server.
	Delivered func()
	// ExpectsQuestions delays the request until the HTTP stream that may carry
	// questions is open.
	ExpectsQuestions bool
	// Meta is added to the request's _meta.
	Meta rawjson.Object
	// Rounds is set by a caller that speaks for a modern client. A modern
	// server's input_required result is then returned as it is. Ask gets only
	// the questions that cannot be passed on in that way.
	Rounds *Rounds
}

// Rounds is what a modern client sent with a request, for a server that may
// answer with input_required.
type Rounds struct {
	// Capabilities are the client's own.
	Capabilities json.RawMessage
	// Answers holds inputResponses and requestState, if the client sent them.
	Answers rawjson.Object
}

// ErrDeferred from Ask says that the answer will come through Respond.
var ErrDeferred = errors.New("the answer comes later")

type callerKey struct{}

// WithCaller sets the caller of the requests that are made under ctx.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerIn returns the caller that ctx holds. Its Listener is never nil.
func CallerIn(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	if caller.Listener == nil {
		caller.Listener = &Listener{Notify: func(*jsonrpc.Request) {}}
	}
	return caller
}

// Request returns a legacy question as the server sent it.
func (q Question) Request() *jsonrpc.Request {
	id, _ := jsonrpc.MakeID(rawjson.Parse(rawjson.Marshal(q.ID)).Value())
	return &jsonrpc.Request{ID: id, Method: q.Method, Params: q.Params}
}
