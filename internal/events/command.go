package events

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os/exec"

	"mcp-cli/internal/proc"
)

// command runs the user's shell line once for each event, which it gets on
// stdin only.
type command struct {
	line   string
	stderr io.Writer
}

func (c command) deliver(ctx context.Context, line []byte) error {
	cmd := proc.Shell(c.line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(line), c.stderr, c.stderr
	cmd.WaitDelay = abortTime // A child in the background may hold a pipe.
	group, err := proc.Start(cmd)
	if err != nil {
		return err
	}
	defer group.Kill()
	defer context.AfterFunc(ctx, group.Kill)()
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

func (command) close() {}
