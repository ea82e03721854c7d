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
	// NotificationBytes bounds what Notify has queued behind the batch that is
	// being written. At the bound, Notify drops.
	NotificationBytes int
}

// Outbox queues messages, in order, for one writer. So a client that does not
// read holds up nobody else.
type Outbox struct {
	limits Limits
	slots  chan struct{} // holds a token for each queued message, if those are bounded
	wake   chan struct{} // tells Drain to look again

	mu                sync.Mutex
	queue             []jsonrpc.Message
	notificationBytes int
	closed            bool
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
	o.push(message)
}

// Notify queues a notification, or drops it if there is no room. It never blocks.
func (o *Outbox) Notify(notification *jsonrpc.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.reserveForNotification() {
		o.notificationBytes += len(notification.Method) + len(notification.Params)
		o.push(notification)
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
func (o *Outbox) push(message jsonrpc.Message) {
	if o.closed {
		o.freeSlot()
		return
	}
	o.queue = append(o.queue, message)
	o.wakeWriter()
}

// takeBatch empties the queue. The messages keep their slots.
func (o *Outbox) takeBatch() (batch []jsonrpc.Message, closed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	batch = o.queue
	o.queue = nil
	o.notificationBytes = 0
	return batch, o.closed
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
	for {
		select {
		case <-o.wake:
		case <-ticks:
			keepAlive()
			continue
		case <-ctx.Done():
			return
		}
		batch, closed := o.takeBatch()
		for _, message := range batch {
			o.freeSlot()
			if ctx.Err() != nil || write(message) != nil {
				return
			}
		}
		if closed {
			return
		}
	}
}
