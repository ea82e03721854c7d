package session

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// newTaskVisit returns a visit that news of its task wakes between polls.
func newTaskVisit() *visit {
	v := &visit{takesQuestions: true, wake: make(chan struct{}, 1)}
	v.overhear = func(notification *jsonrpc.Request) {
		if isTaskNews(notification) {
			v.rouse()
		}
	}
	return v
}

func (v *visit) rouse() {
	select {
	case v.wake <- struct{}{}:
	default:
	}
}

// Await waits for a job's task within the server's Timeout, and keeps it up to
// date. Whatever ends the wait, the task goes on.
func (s *Session) Await(ctx context.Context, task *Task) error {
	ctx, cancel := limit(ctx, s.server.Timeout, "the job goes on; "+moreTime)
	defer cancel()
	v := newTaskVisit()
	v.token, task.IsJob = task.Token, true
	ctx, leave := s.enter(ctx, v)
	s.prepare(v)
	err := s.Refresh(ctx, task)
	if err == nil {
		_, err = s.await(v, task)
	}
	leave()
	v.asking.Wait()
	if err = cmp.Or(s.unanswered(v), err); err != nil && !task.IsSettled() {
		return s.requestFault(err, "waiting for "+s.server.Name)
	}
	return nil
}

func (s *Session) await(v *visit, task *Task) (json.RawMessage, error) {
	if task.ID == "" {
		return task.Result, nil
	}
	pending := task.Pending
	task.Pending = nil
	s.attendTask(v, task)
	for _, question := range pending {
		s.put(v, question.Request())
	}
	if len(pending) > 0 && v.ctx.Err() != nil {
		return nil, context.Cause(v.ctx)
	}
	answered, reported := map[string]bool{}, ""
	for {
		if state := task.Status + task.Message; state != reported {
			reported = state
			news := task.params().With("status", task.Status).With("statusMessage", task.Message)
			v.Notify(&jsonrpc.Request{Method: TaskNotification, Params: news.JSON()})
		}
		if task.IsSettled() {
			return task.Outcome("the task of " + s.server.Name)
		}
		if err := s.advance(v, task, answered); err != nil {
			return nil, err
		}
	}
}

// advance gives a task the input that it needs, and polls it once.
func (s *Session) advance(v *visit, task *Task, answered map[string]bool) (err error) {
	if task.Status == taskNeedsInput && s.Handshake().IsModern() {
		err = s.supply(v, task, answered)
	} else if task.Status == taskNeedsInput {
		err = s.fetchOutcome(v.ctx, task)
	}
	if err == nil && !task.isOver() {
		select {
		case <-time.After(task.interval):
		case <-v.wake:
		case <-v.ctx.Done():
			return context.Cause(v.ctx)
		}
	}
	if err != nil {
		return err
	}
	if err = s.Refresh(v.ctx, task); err != nil && v.ctx.Err() != nil {
		return context.Cause(v.ctx)
	}
	return err
}

// supply answers each request of a modern task once, though polls repeat it.
func (s *Session) supply(v *visit, task *Task, answered map[string]bool) error {
	responses, err := s.answerAll(v, task.requests, answered)
	if err != nil || len(responses) == 0 {
		return err
	}
	for _, response := range responses {
		answered[response.Key] = true
	}
	_, err = s.request(v.ctx, "tasks/update", task.params().With("inputResponses", responses.JSON()))
	if err == nil {
		v.delivered()
	}
	return err
}
