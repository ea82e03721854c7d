package clitool

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"time"

	"mcp-cli/internal/proc"
)

// grace is how long a program gets after SIGTERM, and how long its children
// may hold its output open after it has ended.
const grace = time.Second

var errTooMuchOutput = errors.New("too much output")

// capped is a buffer that stops the program when it would overflow.
type capped struct {
	kept  bytes.Buffer
	limit int
	stop  context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if c.kept.Len()+len(p) > c.limit {
		c.stop(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	return c.kept.Write(p)
}

// run returns the stdout of cmd, with its stderr unless that has a writer, and
// leaves no process of its group behind. A non-zero exit is no error.
func run(ctx context.Context, cmd *exec.Cmd, limit int) ([]byte, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out := &capped{limit: limit, stop: stop}
	cmd.Stdout, cmd.WaitDelay = out, grace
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
		defer time.AfterFunc(grace, group.Kill).Stop()
		<-ended
	}
	return out.kept.Bytes(), context.Cause(ctx)
}
