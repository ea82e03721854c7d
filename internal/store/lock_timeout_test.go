package store

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"
)

// A wait that has timed out still gets the lock later, and must then let it go.
func TestLockIsReleasedAfterTimeout(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	for range 5 {
		unlock, err := Lock(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		waiting, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		_, err = Lock(waiting, path)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("a second Lock gave %v, want a timeout", err)
		}
		unlock()
	}
}
