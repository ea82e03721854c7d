package rpcserve

import (
	"context"
	"sync"
)

// Cancels finds the open request that a notifications/cancelled names. The zero
// value is ready to use.
type Cancels[Key comparable] struct {
	open sync.Map // Key → *context.CancelFunc
}

// Add returns the context of a request. Call done when the request has ended.
func (c *Cancels[Key]) Add(ctx context.Context, key Key) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	c.open.Store(key, &cancel)
	return ctx, func() {
		// A client that has its response may already have used the id again.
		c.open.CompareAndDelete(key, &cancel)
		cancel()
	}
}

// Cancel ends the context of a request, if that is still open.
func (c *Cancels[Key]) Cancel(key Key) {
	if stored, found := c.open.Load(key); found {
		cancel := *stored.(*context.CancelFunc)
		cancel()
	}
}
