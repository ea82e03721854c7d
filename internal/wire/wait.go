package wire

import (
	"context"
	"time"
)

// Sleep waits for a delay, or returns the cause of ctx if that ends first.
func Sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// waitFor reports whether a channel was closed within the limit.
func waitFor(event <-chan struct{}, limit time.Duration) bool {
	select {
	case <-event:
		return true
	case <-time.After(limit):
		return false
	}
}
