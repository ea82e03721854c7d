package term

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"
)

const (
	// maxWaitAfterInterrupt is how long, in all, a stream's reader may hold up a command that was told to end.
	maxWaitAfterInterrupt = 500 * time.Millisecond
	// maxUnblockedWrite is the longest that a write takes without counting as held up.
	maxUnblockedWrite = 10 * time.Millisecond
)

// interrupt is the signal that ends a console's blocked writes.
type interrupt struct {
	ctx atomic.Pointer[context.Context]
	// hasCutOutput is set once a write has been abandoned.
	hasCutOutput atomic.Bool
}

func (i *interrupt) context() context.Context {
	if ctx := i.ctx.Load(); ctx != nil {
		return *ctx
	}
	return context.Background()
}

// InterruptOn makes writes that nobody reads fail with context.Canceled, soon after ctx ends.
func (c *Console) InterruptOn(ctx context.Context) { c.interrupt.ctx.Store(&ctx) }

// WasInterrupted reports whether a write has failed in that way.
func (c *Console) WasInterrupted() bool { return c.interrupt.hasCutOutput.Load() }

// Stdout returns stdout for a caller that sets its own limit on blocked writes.
func (c *Console) Stdout() io.Writer { return c.stdout }

// OpenDevice opens a device or a named pipe for writing. The wait for a reader can be interrupted, as can writes.
func (c *Console) OpenDevice(path string) (_ io.Writer, closeFile func() error, _ error) {
	var file *os.File
	_, err := Await(c.interrupt.context(), func() (_ []byte, err error) {
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
		return nil, err
	})
	if err != nil {
		return nil, nil, err
	}
	return c.interruptible(file), file.Close, nil
}

func (c *Console) interruptible(w io.Writer) io.Writer {
	return &interruptibleWriter{to: w, interrupt: &c.interrupt}
}

// interruptibleWriter leaves a blocked write behind, since the system cannot cancel one on a descriptor that we
// share with other processes. It takes one write at a time.
type interruptibleWriter struct {
	to        io.Writer
	interrupt *interrupt
	// waited is the time for which writes have been held up since the interrupt.
	waited      time.Duration
	isAbandoned bool
}

func (w *interruptibleWriter) Write(p []byte) (int, error) {
	return w.await(func() (int, error) { return w.to.Write(p) })
}

// WriteString spares a large text a copy.
func (w *interruptibleWriter) WriteString(s string) (int, error) {
	return w.await(func() (int, error) { return io.WriteString(w.to, s) })
}

func (w *interruptibleWriter) await(write func() (int, error)) (int, error) {
	if w.isAbandoned {
		return 0, context.Canceled
	}
	interrupted := w.interrupt.context().Done()
	if interrupted == nil {
		return write()
	}
	var written int
	done := make(chan error, 1)
	go func() {
		var err error
		written, err = write()
		done <- err
	}()
	select {
	case err := <-done:
		return written, err
	case <-interrupted:
	}

	started := time.Now()
	select {
	case err := <-done:
		if took := time.Since(started); took > maxUnblockedWrite {
			w.waited += took
		}
		return written, err
	case <-time.After(maxWaitAfterInterrupt - w.waited):
		w.isAbandoned = true
		w.interrupt.hasCutOutput.Store(true)
		return 0, context.Canceled
	}
}
