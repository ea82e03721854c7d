// Package events sends what servers report, as JSON lines, to the places that
// the user names. No destination can hold up or fail a call.
package events

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/rawjson"
)

const (
	// flushTime is how long Close waits for deliveries.
	flushTime = 500 * time.Millisecond
	// abortTime is how long it then waits for the cancelled sinks to stop.
	abortTime = 100 * time.Millisecond

	maxQueuedEvents = 16 << 10
	maxQueuedBytes  = 16 << 20
)

// A sink is one destination. Its methods are called by one goroutine.
type sink interface {
	// deliver takes one line, and should give up when ctx ends.
	deliver(ctx context.Context, line []byte) error
	close()
}

// Sinks is a set of destinations. A nil *Sinks has none.
type Sinks struct {
	queues []*queue
	warn   func(string)
	abort  context.CancelFunc

	mu     sync.Mutex
	closed bool
}

// Open starts the destinations, and returns nil if there are none. Only a
// malformed one is an error: a dead one loses its events.
func Open(destinations []string, stderr io.Writer, warn func(string)) (*Sinks, error) {
	var targets []target
	for i, destination := range destinations {
		if slices.Contains(destinations[:i], destination) {
			continue
		}
		parsed, err := parse(destination, stderr, warn)
		if err != nil {
			return nil, err
		}
		targets = append(targets, parsed)
	}
	if len(targets) == 0 {
		return nil, nil
	}
	ctx, abort := context.WithCancel(context.Background())
	s := &Sinks{warn: warn, abort: abort}
	for _, target := range targets {
		q := &queue{name: target.name, lines: make(chan []byte, maxQueuedEvents), done: make(chan struct{})}
		s.queues = append(s.queues, q)
		go q.run(ctx, target.open)
	}
	return s, nil
}

// Send queues one event for every destination. It never blocks.
func (s *Sinks) Send(kind, server string, fields rawjson.Object) {
	if s == nil {
		return
	}
	event := rawjson.Object{}.With("type", kind).With("server", server).
		With("time", time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	for _, field := range fields {
		if field.Value != nil && event.Get(field.Key) == nil {
			event = append(event, field)
		}
	}
	line := append(pretty.UglyInPlace(event.JSON()), '\n')
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		for _, q := range s.queues {
			q.push(line)
		}
	}
}

// Close gives the destinations a moment to take what is queued, and warns of
// each one that lost events.
func (s *Sinks) Close() {
	if s == nil {
		return
	}
	s.mu.Lock()
	closed := s.closed
	s.closed = true
	s.mu.Unlock()
	if closed {
		return
	}
	for _, q := range s.queues {
		close(q.lines)
	}
	s.await(flushTime)
	s.abort()
	s.await(abortTime)
	for _, q := range s.queues {
		if loss := q.loss(); loss != "" {
			s.warn(loss)
		}
	}
}

func (s *Sinks) await(limit time.Duration) {
	deadline := time.After(limit)
	for _, q := range s.queues {
		select {
		case <-q.done:
		case <-deadline:
			return
		}
	}
}
