package session

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/wire"
)

const (
	// The pause after a failed poll of a task doubles from the first of these to the second.
	minPollRetryDelay = 100 * time.Millisecond
	maxPollRetryDelay = 5 * time.Second
	// maxFailedConnections is how often a poll is repeated without any response. Then the server has likely ended.
	maxFailedConnections = 4
)

// newTaskCall returns a call that may wait for a task. A notification about any
// task makes it poll at once.
func newTaskCall() *activeCall {
	call := &activeCall{takesQuestions: true, wakeups: make(chan struct{}, 1)}
	call.onNotification = func(notification *jsonrpc.Request) {
		if isAboutTask(notification) {
			call.wake()
		}
	}
	return call
}

// Await waits for a job's task within the server's Timeout, and keeps it up to
// date. Whatever ends the wait, the task goes on.
func (s *Session) Await(ctx context.Context, task *Task) error {
	ctx, cancel := withTimeout(ctx, s.server.Timeout, "the job goes on; "+moreTimeAdvice)
	defer cancel()
	task.IsJob = true
	call := newTaskCall()
	call.progressToken = task.Token
	ctx, end := s.begin(ctx, call)
	s.enableNotifications(call)
	err := s.refreshThroughOutages(ctx, task)
	if err == nil {
		_, err = s.awaitTask(call, task)
	}
	end()
	call.asking.Wait()
	err = cmp.Or(s.askError(call), err)
	if err != nil && !task.IsSettled() {
		return s.requestFault(err, "waiting for "+s.server.Name)
	}
	return nil
}

// awaitTask polls a task until it is settled, and returns its outcome. It tells
// the call's Listener of each change.
func (s *Session) awaitTask(call *activeCall, task *Task) (json.RawMessage, error) {
	if task.ID == "" {
		return task.Result, nil
	}
	pending := task.Pending
	task.Pending = nil
	s.bindTask(call, task)
	for _, question := range pending {
		s.answerLegacy(call, question.Request())
	}
	if len(pending) > 0 && call.ctx.Err() != nil {
		return nil, context.Cause(call.ctx)
	}
	answered := map[string]bool{}
	var reported string
	for {
		if state := task.Status + task.Message; state != reported {
			reported = state
			params := task.params().With("status", task.Status).With("statusMessage", task.Message)
			call.Notify(&jsonrpc.Request{Method: TaskNotification, Params: params.JSON()})
		}
		if task.IsSettled() {
			return task.Outcome("the task of " + s.server.Name)
		}
		if err := s.provideInput(call, task, answered); err != nil {
			return nil, err
		}
		if err := s.poll(call, task); err != nil {
			return nil, err
		}
	}
}

// poll refreshes a task after the interval that its server asks for.
func (s *Session) poll(call *activeCall, task *Task) error {
	if !task.hasEnded() {
		select {
		case <-time.After(task.pollInterval):
		case <-call.wakeups:
		case <-call.ctx.Done():
			return context.Cause(call.ctx)
		}
	}
	return s.refreshThroughOutages(call.ctx, task)
}

// refreshThroughOutages is Refresh, but asks again after a failure that may pass, until ctx ends.
func (s *Session) refreshThroughOutages(ctx context.Context, task *Task) error {
	delay := minPollRetryDelay
	for failedConnections := 0; ; {
		err := s.Refresh(ctx, task)
		switch {
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case isOutage(err):
		case s.current.Load().isStreamable() && wire.IsDisconnection(err) && failedConnections < maxFailedConnections:
			failedConnections++
		default:
			return err
		}
		pause := max(delay, task.pollInterval, wire.RetryAfter(err))
		s.debugf("%v; asking again in %v", err, pause)
		if err := wire.Sleep(ctx, pause); err != nil {
			return err
		}
		delay = min(2*delay, maxPollRetryDelay)
	}
}

// provideInput answers a task's questions, if it has any. A modern server
// repeats them in each poll, so answered collects the keys to skip.
func (s *Session) provideInput(call *activeCall, task *Task, answered map[string]bool) error {
	if task.Status != taskNeedsInput {
		return nil
	}
	if !s.Handshake().IsModern() {
		if err := s.fetchOutcome(call.ctx, task); !isOutage(err) {
			return err
		}
		return nil // The next poll leads here again.
	}
	responses, err := s.answerModern(call, task.inputRequests, answered)
	if err != nil || len(responses) == 0 {
		return err
	}
	for _, response := range responses {
		answered[response.Key] = true
	}
	_, err = s.request(call.ctx, "tasks/update", task.params().With("inputResponses", responses.JSON()))
	if err == nil {
		call.answersDelivered()
	}
	return err
}
