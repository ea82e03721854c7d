package store

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// maxWriterWait is how long a named pipe may be without a writer.
	maxWriterWait = 5 * time.Second
	// defaultInputWait is how long its writer may take. That may be a password manager that asks a person first.
	defaultInputWait = 2 * time.Minute
)

// inputLimits bound the waits of an input that is no regular file.
type inputLimits struct {
	// interrupted is a context's Done, which is only called for an input that needs it.
	interrupted func() <-chan struct{}
	forWriter   time.Duration
	// forContent is zero for no limit.
	forContent time.Duration
}

// chosenLimits is nil until LimitInputs is called.
var chosenLimits atomic.Pointer[inputLimits]

// LimitInputs makes this process stop waiting for any input once ctx ends. A timeout that is not nil replaces the
// default time for each, and zero is no limit. These hold for the whole process, since configs are read on demand
// by code that has no context.
func LimitInputs(ctx context.Context, timeout *time.Duration) {
	limits := newInputLimits(timeout)
	limits.interrupted = ctx.Done
	chosenLimits.Store(&limits)
}

func newInputLimits(timeout *time.Duration) inputLimits {
	limits := inputLimits{interrupted: context.Background().Done, forWriter: maxWriterWait, forContent: defaultInputWait}
	if timeout != nil {
		limits.forContent = *timeout
	}
	if limits.forContent > 0 {
		limits.forWriter = min(maxWriterWait, limits.forContent/2)
	}
	return limits
}

// OpenInput opens a file that a user names, and returns its size if that is known. It may be a pipe or a device,
// whose reads fail in place of waiting for ever.
func OpenInput(path string) (_ io.ReadCloser, size int64, _ error) {
	limits := newInputLimits(nil)
	if chosen := chosenLimits.Load(); chosen != nil {
		limits = *chosen
	}
	if info, err := os.Stat(path); err != nil {
		return nil, 0, err
	} else if !info.Mode().IsRegular() {
		limits.interrupted() // A pipe's writer sees that we have opened it, so by then Ctrl-C must be caught.
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // A named pipe would block here.
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, 0, err
	}
	if info.Mode().IsRegular() || info.IsDir() {
		return file, info.Size(), nil
	}
	return limitWaits(file, info.Mode()&os.ModeNamedPipe != 0, limits), 0, nil
}
