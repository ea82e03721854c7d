package session

import (
	"context"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// activeCall ties the server's notifications and questions to the caller that
// they are for. It lasts from the first request of a call to the last, through
// rounds of input and the polls of a task. A subscription has one too.
type activeCall struct {
	Caller
	// ctx is the context of the call's requests, and stop ends it.
	ctx  context.Context
	stop context.CancelCauseFunc

	// method is the request that uses tool. Both are empty for a subscription, a wait or a forwarded request.
	method string
	tool   schema.Tool

	// progressToken is "" unless the call asked for progress.
	progressToken string
	// isForwarded limits the call to the notifications that are addressed to it.
	isForwarded bool
	// takesQuestions is set if a question that names no call may be for this one.
	takesQuestions bool
	// onNotification, if set, gets each notification before the Listener does.
	onNotification func(*jsonrpc.Request)
	// wakeups has room for one signal from wake.
	wakeups chan struct{}
	// asking counts the questions that the caller has not answered yet.
	asking sync.WaitGroup

	// The lock of the session's activeCalls guards these.
	task *Task
	// askErr is the caller's error for a question that it could not answer.
	askErr error
	// questions are those that the call has got, and that have no response yet.
	questions []*jsonrpc.Request
	// unanswered counts the server's requests that were dropped during the call.
	unanswered int
}

// wake ends the call's present or next wait on wakeups. It never blocks.
func (c *activeCall) wake() {
	select {
	case c.wakeups <- struct{}{}:
	default:
	}
}

type activeCallKey struct{}

// activeCallIn returns the call that a request under ctx is part of, or nil.
func activeCallIn(ctx context.Context) *activeCall {
	call, _ := ctx.Value(activeCallKey{}).(*activeCall)
	return call
}

// activeCalls are the calls of a session that have begun and not ended.
type activeCalls struct {
	sync.Mutex
	open map[*activeCall]bool
	// heldQuestions are about tasks that no call waits for at present.
	heldQuestions []*jsonrpc.Request
}

func (all *activeCalls) where(matches func(*activeCall) bool) (found []*activeCall) {
	all.Lock()
	defer all.Unlock()
	for call := range all.open {
		if matches(call) {
			found = append(found, call)
		}
	}
	return found
}

// begin registers a call for the Caller in ctx, and returns the context for its requests.
func (s *Session) begin(ctx context.Context, call *activeCall) (_ context.Context, end func()) {
	call.Caller = CallerIn(ctx)
	call.ctx, call.stop = context.WithCancelCause(context.WithValue(ctx, activeCallKey{}, call))
	s.calls.Lock()
	defer s.calls.Unlock()
	s.calls.open[call] = true
	return call.ctx, func() {
		s.calls.Lock()
		delete(s.calls.open, call)
		s.calls.Unlock()
		call.reportUnanswered()
		call.stop(nil)
	}
}

// receive handles the server's own requests and notifications.
func (s *Session) receive(from *peer, message *jsonrpc.Request) {
	s.debugf("received %s", message.Method)
	message.Params = s.maskCommandOutputs(message.Params)
	if message.IsCall() {
		s.routeRequest(from, message)
	} else {
		s.routeNotification(from, message)
	}
}

// routeNotification gives a notification to the calls that it is addressed to,
// or else to all that are not forwarded.
func (s *Session) routeNotification(from *peer, notification *jsonrpc.Request) {
	recipients := s.addressees(from, notification)
	isForwarded := slices.ContainsFunc(recipients, func(call *activeCall) bool { return call.isForwarded })
	if s.options.Notify != nil && !isForwarded {
		s.options.Notify(notification)
	}
	if recipients == nil && !isForOneCall(notification) {
		recipients = s.calls.where(func(call *activeCall) bool { return !call.isForwarded })
	}
	notified := map[*Listener]bool{}
	for _, call := range recipients {
		if call.onNotification != nil {
			call.onNotification(notification)
		}
		if !notified[call.Listener] && !isAboutTask(notification) { // awaitTask reports each change itself.
			notified[call.Listener] = true
			call.Notify(notification)
		}
	}
}

// isForOneCall reports whether a notification means nothing to other calls than its own.
func isForOneCall(notification *jsonrpc.Request) bool {
	return notification.Method == "notifications/progress" || notification.Method == subscriptionAcknowledged
}

// addressees returns the calls that a notification names: by a progress token,
// by the HTTP stream that it came on, or by a subscription's id.
func (s *Session) addressees(from *peer, notification *jsonrpc.Request) []*activeCall {
	if token := rawjson.Get(notification.Params, "progressToken").String(); token != "" {
		return s.calls.where(func(call *activeCall) bool { return call.progressToken == token })
	}
	id, cameOnStream := notification.Extra.(jsonrpc.ID)
	if !cameOnStream {
		id, _ = jsonrpc.MakeID(protocol.Meta(notification.Params, "subscriptionId").Value())
	}
	if call := from.callOf(id); call != nil {
		return []*activeCall{call}
	}
	return nil
}
