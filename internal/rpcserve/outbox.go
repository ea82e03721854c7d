package rpcserve

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// keepAliveInterval is the longest silence on a stream, since proxies cut idle ones.
const keepAliveInterval = 15 * time.Second

// Limits bound the notifications that wait for a client. At either, Notify drops. Zero is no bound.
type Limits struct {
	Notifications int
	// NotificationBytes bounds those behind the batch that is being written.
	NotificationBytes int
}

// Outbox queues messages, in order, for one writer. So a client that does not
// read holds up nobody else.
type Outbox struct {
	limits  Limits
	dropped func(jsonrpc.Message)
	wake    chan struct{} // tells Drain to look again
	shrunk  chan struct{} // tells awaitBacklog to look again

	mu    sync.Mutex
	queue []queued
	// notifications and backlog count the messages whose writing has not begun.
	notifications     int
	backlog           backlog
	notificationBytes int
	// movedAt is when the latest write began, or the backlog did.
	movedAt time.Time
	closed  bool
}

// backlog measures the queued messages that must arrive.
type backlog struct{ messages, bytes int }

func (b backlog) reaches(limit backlog) bool {
	return b.messages >= limit.messages || b.bytes >= limit.bytes
}

type queued struct {
	message jsonrpc.Message
	// release is called once the outbox is done with the message. It is nil for one that Notify queued.
	release func()
}

// NewOutbox returns an empty outbox. It calls dropped, which must not block,
// for each message that it has no room for or fails to write.
func NewOutbox(limits Limits, dropped func(jsonrpc.Message)) *Outbox {
	return &Outbox{limits: limits, dropped: dropped, wake: make(chan struct{}, 1), shrunk: make(chan struct{}, 1)}
}

// send queues a message that must arrive, and calls release once it is written
// or given up. It never blocks: the sender bounds these messages by the backlog.
func (o *Outbox) send(message jsonrpc.Message, release func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		release()
		return
	}
	if o.backlog.messages == 0 {
		o.movedAt = time.Now()
	}
	o.backlog.messages++
	o.backlog.bytes += sizeOf(message)
	o.queue = append(o.queue, queued{message, release})
	signal(o.wake)
}

// Notify queues a notification, or drops it if there is no room. It never blocks.
func (o *Outbox) Notify(notification *jsonrpc.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return
	}
	hasTooMany := isAtLimit(o.notifications, o.limits.Notifications)
	if hasTooMany || isAtLimit(o.notificationBytes, o.limits.NotificationBytes) {
		o.dropped(notification)
		return
	}
	o.notifications++
	o.notificationBytes += sizeOf(notification)
	o.queue = append(o.queue, queued{message: notification})
	signal(o.wake)
}

func isAtLimit(amount, limit int) bool { return limit > 0 && amount >= limit }

func signal(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

func (o *Outbox) hasBacklog(limit backlog) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.backlog.reaches(limit)
}

func (o *Outbox) sinceMoved() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	return time.Since(o.movedAt)
}

// awaitBacklog returns once the backlog is under a limit, or ctx has ended. It is for one goroutine at a time.
func (o *Outbox) awaitBacklog(ctx context.Context, limit backlog) {
	for o.hasBacklog(limit) {
		select {
		case <-o.shrunk:
		case <-ctx.Done():
			return
		}
	}
}

// Close ignores all later messages. Those that are queued are still written.
func (o *Outbox) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	signal(o.wake)
}

// Drain writes messages until the outbox is closed and empty. If a write fails or
// ctx ends, it closes the outbox and drops the rest. While it waits it calls
// keepAlive, unless that is nil, every 15 seconds.
func (o *Outbox) Drain(ctx context.Context, write func(jsonrpc.Message) error, keepAlive func()) {
	var ticks <-chan time.Time
	if keepAlive != nil {
		ticker := time.NewTicker(keepAliveInterval)
		defer ticker.Stop()
		ticks = ticker.C
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	for {
		select {
		case <-o.wake:
		case <-ticks:
			keepAlive()
			continue
		case <-ctx.Done():
			o.Close()
		}
		batch, closed := o.takeBatch()
		for i, next := range batch {
			batch[i] = queued{} // A large message must not stay reachable from here.
			o.uncount(next)
			if ctx.Err() != nil || write(next.message) != nil {
				giveUp()
				o.dropped(next.message)
			}
			if next.release != nil {
				next.release()
			}
		}
		if closed {
			return
		}
	}
}

// takeBatch empties the queue. Its messages still count until uncount.
func (o *Outbox) takeBatch() (batch []queued, closed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	batch = o.queue
	o.queue = nil
	o.notificationBytes = 0
	return batch, o.closed
}

func (o *Outbox) uncount(next queued) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.movedAt = time.Now()
	if next.release == nil {
		o.notifications--
		return
	}
	o.backlog.messages--
	o.backlog.bytes -= sizeOf(next.message)
	signal(o.shrunk)
}
