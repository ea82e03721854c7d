package clitool

import (
	"context"
	"errors"
	"os/exec"
	"time"

	"mcp-cli/internal/proc"
	"mcp-cli/internal/wire"
)

// gracePeriod is how long a program gets after SIGTERM, and how long its children
// may hold its output open after it has ended.
const gracePeriod = time.Second

var errTooMuchOutput = errors.New("too much output")

// limitedBuffer is a buffer that stops the program when it would overflow.
type limitedBuffer struct {
	buffer wire.Buffer
	limit  int
	stop   context.CancelCauseFunc
}

func (c *limitedBuffer) Write(p []byte) (int, error) {
	if c.buffer.Len()+len(p) > c.limit {
		c.stop(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	return c.buffer.Write(p)
}

// run returns the stdout of cmd, with its stderr unless that has a writer, and
// leaves no process of its group behind. A non-zero exit is no error.
func run(ctx context.Context, cmd *exec.Cmd, limit int) ([]byte, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out := &limitedBuffer{limit: limit, stop: stop}
	cmd.Stdout = out
	cmd.WaitDelay = gracePeriod
	if cmd.Stderr == nil {
		cmd.Stderr = out
	}
	group, err := proc.Start(cmd)
	if err != nil {
		return nil, err
	}
	defer group.Kill()
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-ctx.Done():
		group.Terminate()
		defer time.AfterFunc(gracePeriod, group.Kill).Stop()
		<-ended
	}
	return out.buffer.Bytes(), context.Cause(ctx)
}
