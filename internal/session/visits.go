package session

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// visit is a caller's business with the server, from its first request to its
// last: a call with its rounds and its task, or a subscription.
type visit struct {
	Caller
	ctx  context.Context
	stop context.CancelCauseFunc
	// token is the progress token, or "".
	token string
	// isForwarded visits hear only what is addressed to them.
	isForwarded bool
	// takesQuestions is set if an unaddressed question may be for this visit.
	takesQuestions bool
	// overhear, if set, gets what the Listener gets.
	overhear func(*jsonrpc.Request)
	wake     chan struct{}
	// asking counts the questions that are with the caller.
	asking sync.WaitGroup

	// The session's visits guard the rest.
	task       *Task
	unanswered error
}

type visitKey struct{}

func visitIn(ctx context.Context) *visit {
	v, _ := ctx.Value(visitKey{}).(*visit)
	return v
}

// visits finds whom a server's own message is for.
type visits struct {
	sync.Mutex
	open map[*visit]bool
	// held are questions about tasks that nobody waits for at present.
	held []*jsonrpc.Request
}

// enter opens v for the caller of ctx.
func (s *Session) enter(ctx context.Context, v *visit) (_ context.Context, leave func()) {
	v.Caller = CallerIn(ctx)
	v.ctx, v.stop = context.WithCancelCause(context.WithValue(ctx, visitKey{}, v))
	s.visits.Lock()
	defer s.visits.Unlock()
	s.visits.open[v] = true
	return v.ctx, func() {
		s.visits.Lock()
		defer s.visits.Unlock()
		delete(s.visits.open, v)
		v.stop(nil)
	}
}

func (all *visits) where(holds func(*visit) bool) (found []*visit) {
	all.Lock()
	defer all.Unlock()
	for v := range all.open {
		if holds(v) {
			found = append(found, v)
		}
	}
	return found
}

// receive handles the server's own requests and notifications.
func (s *Session) receive(from *peer, message *jsonrpc.Request) {
	s.debugf("received %s", message.Method)
	if message.IsCall() {
		s.takeQuestion(from, message)
		return
	}
	hearers := s.addressees(from, message)
	if s.options.Notify != nil && !slices.ContainsFunc(hearers, func(v *visit) bool { return v.isForwarded }) {
		s.options.Notify(message)
	}
	if hearers == nil && message.Method != "notifications/progress" && message.Method != "notifications/subscriptions/acknowledged" {
		hearers = s.visits.where(func(v *visit) bool { return !v.isForwarded })
	}
	told := map[*Listener]bool{}
	for _, v := range hearers {
		if v.overhear != nil {
			v.overhear(message)
		}
		if !told[v.Listener] && !isTaskNews(message) { // Await reports each change itself.
			told[v.Listener] = true
			v.Notify(message)
		}
	}
}

func (s *Session) addressees(from *peer, notification *jsonrpc.Request) []*visit {
	if token := rawjson.Get(notification.Params, "progressToken").String(); token != "" {
		return s.visits.where(func(v *visit) bool { return v.token == token })
	}
	id, cameOnStream := notification.Extra.(jsonrpc.ID)
	if !cameOnStream {
		id, _ = jsonrpc.MakeID(protocol.Meta(notification.Params, "subscriptionId").Value())
	}
	if v := from.visitOf(id); v != nil {
		return []*visit{v}
	}
	return nil
}

// Forward sends a request of another session as it is, and does not explain
// its error.
func (s *Session) Forward(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	v := &visit{token: rawjson.Get(params, "_meta.progressToken").String(), isForwarded: true}
	v.takesQuestions = slices.Contains([]string{"tools/call", "prompts/get", "resources/read", "tasks/result"}, method)
	ctx, leave := s.enter(ctx, v)
	defer leave()
	if method == "tasks/result" {
		s.attendTask(v, &Task{ID: rawjson.Get(params, "taskId").Str})
	}
	current := s.acquire()
	defer s.release(current)
	return s.exchange(ctx, current, method, params)
}
