package events

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// queue holds the events for one sink. When it is full, new ones count as lost.
type queue struct {
	name  string
	lines chan []byte
	done  chan struct{}

	mu          sync.Mutex
	bytes       int
	undelivered int
	failure     error
}

func (q *queue) push(line []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.undelivered++
	if q.bytes < maxQueuedBytes && len(q.lines) < cap(q.lines) {
		q.bytes += len(line)
		q.lines <- line
	}
}

func (q *queue) run(ctx context.Context, open func() sink) {
	defer close(q.done)
	destination := open()
	defer destination.close()
	for line := range q.lines {
		if ctx.Err() != nil {
			return
		}
		err := destination.deliver(ctx, line)
		q.mu.Lock()
		q.bytes -= len(line)
		if err == nil {
			q.undelivered--
		} else if ctx.Err() == nil {
			q.failure = err
		}
		q.mu.Unlock()
	}
}

// loss describes the events that did not arrive, if there are any.
func (q *queue) loss() string {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.undelivered == 0 {
		return ""
	}
	count := fmt.Sprintf("%d events", q.undelivered)
	if q.undelivered == 1 {
		count = "1 event"
	}
	reason := "it was too slow"
	// Only the innermost cause is shown, since the outer ones repeat the address.
	for cause := q.failure; cause != nil; cause = errors.Unwrap(cause) {
		reason = cause.Error()
	}
	return fmt.Sprintf("lost %s for %s: %s", count, q.name, reason)
}
