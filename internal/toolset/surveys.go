package toolset

import (
	"context"
	"strings"
	"sync/atomic"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
)

// surveyQueue serves, one at a time, the requests that read the same lists whole. Each takes memory in
// proportion to those lists, so side by side they would take that many times over.
type surveyQueue struct {
	// lock is held by putting a value in. It guards the fields below started.
	lock chan struct{}
	// started counts the surveys that have begun.
	started atomic.Int64

	// number is the value of started for the survey that gave listed and failures.
	number   int64
	listed   []hub.Listing
	failures []*fault.Error
}

type surveyKey struct {
	names string
	kind  schema.Kind
}

// withSurvey calls use with the outcome of a survey that began after this call did. Requests that wait
// together share one, so use must not change it. It fails only if ctx ends first.
func (t *Toolset) withSurvey(
	ctx context.Context, names []string, kind schema.Kind, use func([]hub.Listing, []*fault.Error) error,
) error {
	key := surveyKey{strings.Join(names, "\x00"), kind}
	stored, _ := t.surveyQueues.LoadOrStore(key, &surveyQueue{lock: make(chan struct{}, 1)})
	queue := stored.(*surveyQueue)
	startedBefore := queue.started.Load()
	select {
	case queue.lock <- struct{}{}:
		defer func() { <-queue.lock }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if queue.number <= startedBefore {
		number := queue.started.Add(1)
		listed, failures := t.Survey(ctx, names, kind)
		if ctx.Err() != nil { // The survey was cut short, so it is of no use to others.
			return use(listed, failures)
		}
		queue.number = number
		queue.listed, queue.failures = listed, failures
	}
	return use(queue.listed, queue.failures)
}
