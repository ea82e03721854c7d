package rpcserve

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// keepAliveInterval is the longest silence on a stream, since proxies cut idle ones.
const keepAliveInterval = 15 * time.Second

// Limits bound what waits for a client that is slow to read. Zero is no bound.
type Limits struct {
	// Messages bounds the queue. At the bound, Notify drops and Send waits.
	Messages int
	// NotificationBytes bounds what Notify has queued. At the bound, it drops.
	NotificationBytes int
}

// Outbox queues messages, in order, for one writer. So a client that does not
// read holds up nobody else.
type Outbox struct {
	limits Limits
	slots  chan struct{} // holds a token for each queued message, if those are bounded
	wake   chan struct{} // tells Drain to look again

	mu                sync.Mutex
	queue             []queued
	notificationBytes int
	closed            bool
}

type queued struct {
	message jsonrpc.Message
	size    int // what it adds to notificationBytes
}

// NewOutbox returns an empty outbox.
func NewOutbox(limits Limits) *Outbox {
	o := &Outbox{limits: limits, wake: make(chan struct{}, 1)}
	if limits.Messages > 0 {
		o.slots = make(chan struct{}, limits.Messages)
	}
	return o
}

// Send queues a message that must arrive. It waits for room until ctx ends.
func (o *Outbox) Send(ctx context.Context, message jsonrpc.Message) {
	if o.slots != nil {
		select {
		case o.slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.push(queued{message: message})
}

// Notify queues a notification, or drops it if there is no room. It never blocks.
func (o *Outbox) Notify(notification *jsonrpc.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.reserveForNotification() {
		o.push(queued{notification, len(notification.Method) + len(notification.Params)})
	}
}

func (o *Outbox) reserveForNotification() bool {
	if limit := o.limits.NotificationBytes; limit > 0 && o.notificationBytes >= limit {
		return false
	}
	if o.slots == nil {
		return true
	}
	select {
	case o.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

// push needs the lock, and a slot.
func (o *Outbox) push(next queued) {
	if o.closed {
		o.freeSlot()
		return
	}
	o.queue = append(o.queue, next)
	o.notificationBytes += next.size
	o.wakeWriter()
}

// pop returns the oldest message, or nil if there is none.
func (o *Outbox) pop() (_ jsonrpc.Message, closed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) == 0 {
		return nil, o.closed
	}
	oldest := o.queue[0]
	o.queue[0] = queued{} // The array would keep a large message alive.
	o.queue = o.queue[1:]
	o.notificationBytes -= oldest.size
	o.freeSlot()
	return oldest.message, o.closed
}

func (o *Outbox) freeSlot() {
	if o.slots != nil {
		<-o.slots
	}
}

func (o *Outbox) wakeWriter() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// Close drops all later messages. Those that are queued are still written.
func (o *Outbox) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.wakeWriter()
}

// Drain writes messages until the outbox is closed and empty, a write fails, or
// ctx ends. While it waits it calls keepAlive, unless that is nil, every 15 seconds.
func (o *Outbox) Drain(ctx context.Context, write func(jsonrpc.Message) error, keepAlive func()) {
	var ticks <-chan time.Time
	if keepAlive != nil {
		ticker := time.NewTicker(keepAliveInterval)
		defer ticker.Stop()
		ticks = ticker.C
	}
	for ctx.Err() == nil {
		message, closed := o.pop()
		if message != nil {
			if write(message) != nil {
				return
			}
			continue
		}
		if closed {
			return
		}
		select {
		case <-o.wake:
		case <-ticks:
			keepAlive()
		case <-ctx.Done():
		}
	}
}
