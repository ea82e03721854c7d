package hub

import (
	"cmp"
	"sync"
	"time"
)

// Starting more than a few programs at once only makes each slower. Work gives up its slot after a while,
// so that hung servers cannot hold up the rest.
const (
	defaultConcurrency = 16
	maxSlotTime        = 3 * time.Second
)

// Workers bounds and tracks the goroutines of fan-outs.
type Workers struct {
	slots chan struct{}
	// isStrict is set if the user chose the bound, which then holds however long the work takes.
	isStrict bool
	running  sync.WaitGroup
}

// NewWorkers returns workers for that many servers at once, or with zero for the default.
func NewWorkers(concurrency int) *Workers {
	return &Workers{slots: make(chan struct{}, cmp.Or(concurrency, defaultConcurrency)), isStrict: concurrency != 0}
}

// Wait returns once all work has ended, which may be later than its report.
func (w *Workers) Wait() { w.running.Wait() }

func (w *Workers) run(work func()) {
	w.running.Go(func() {
		w.slots <- struct{}{}
		release := sync.OnceFunc(func() { <-w.slots })
		defer release()
		if !w.isStrict {
			defer time.AfterFunc(maxSlotTime, release).Stop()
		}
		work()
	})
}

// Report is the outcome of one server's part of a fan-out.
type Report[T any] struct {
	Name string

	done       chan struct{}
	value      T
	err        error
	start, end time.Time
}

// Finish sets the outcome. It is called once.
func (r *Report[T]) Finish(value T, err error) {
	r.value, r.err, r.end = value, err, time.Now()
	close(r.done)
}

// Done is closed once the outcome is set.
func (r *Report[T]) Done() <-chan struct{} { return r.done }

// IsDone reports whether the outcome is set.
func (r *Report[T]) IsDone() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// Wait returns the outcome, once it is set.
func (r *Report[T]) Wait() (T, error) {
	<-r.done
	return r.value, r.err
}

// FanOut returns a report for each name, without waiting for slow work. It calls start for each in turn.
// That either finishes the report and returns nil, or returns the work that will, for a worker to run.
func FanOut[T any](workers *Workers, names []string, start func(*Report[T]) (work func())) []*Report[T] {
	reports := make([]*Report[T], len(names))
	for i, name := range names {
		reports[i] = &Report[T]{Name: name, done: make(chan struct{}), start: time.Now()}
		if work := start(reports[i]); work != nil {
			workers.run(work)
		}
	}
	return reports
}
