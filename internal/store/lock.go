package store

import (
	"context"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock waits for the lock at path, which the system releases if we die.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock, locked := flock.New(path), make(chan error, 1)
	unlock = func() { _ = lock.Close() }
	go func() { locked <- lock.Lock() }()
	select {
	case err := <-locked:
		return unlock, err
	case <-ctx.Done():
		go func() {
			<-locked
			_ = lock.Close()
		}()
		return nil, context.Cause(ctx)
	}
}

// SharedLock is a shared lock that marks this process as one of the users of
// something. Where locks do not work, the process counts as alone.
type SharedLock struct{ lock *flock.Flock }

// LockShared takes the shared lock at path, until Unlock or the end of the process.
func LockShared(path string) SharedLock {
	p := SharedLock{flock.New(path)}
	_ = p.lock.RLock()
	return p
}

// IsAlone reports whether no other process holds the lock.
func (p SharedLock) IsAlone() bool {
	_ = p.lock.Unlock()
	alone, err := p.lock.TryLock()
	_ = p.lock.Unlock()
	_ = p.lock.RLock()
	return alone || err != nil
}

// Unlock releases the lock. It may be called on the zero SharedLock.
func (p SharedLock) Unlock() {
	if p.lock != nil {
		_ = p.lock.Close()
	}
}
