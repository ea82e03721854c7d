package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// maxDirLockWait bounds the wait for a holder that has been stopped, or that is another program.
const maxDirLockWait = 30 * time.Second

var errLocked = errors.New("locked")

// LockDir waits for the lock on a folder. Every process that can see the folder finds the same lock, and it
// leaves no file behind. The system releases it if we die.
func LockDir(ctx context.Context, dir string) (unlock func(), _ error) {
	deadline := time.Now().Add(maxDirLockWait)
	for {
		unlock, err := tryLockDir(dir)
		if !errors.Is(err, errLocked) {
			return unlock, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("another process has kept %s locked for %v", dir, maxDirLockWait)
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
