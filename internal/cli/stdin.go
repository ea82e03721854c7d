package cli

import (
	"bufio"
	"context"
	"errors"
	"io/fs"
	"time"

	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/proc"
)

const (
	// stdinSilence is how long after our start stdin may be silent before we ask whether it was merely left open.
	stdinSilence = 300 * time.Millisecond
	// quietWait is how long we wait for anything before saying what for.
	quietWait = 5 * time.Second
)

var errLeftOpen = errors.New("stdin was left open")

// unaskedStdin returns what stdin holds when nothing on the command line names it. It waits for a pipeline,
// however slow, and prints the note if that takes long. It does not wait for a stdin that whoever launched us
// left open, and returns errLeftOpen.
func (in *input) unaskedStdin(ctx context.Context, note string) ([]byte, error) {
	return in.once(inputKey{isUnasked: true}, func() ([]byte, error) { return waitForStdin(ctx, in.console, note) })
}

func waitForStdin(ctx context.Context, console *term.Console, note string) ([]byte, error) {
	info, err := console.In.Stat()
	if err != nil || info.IsDir() || term.IsTerminal(console.In) {
		return nil, nil //nolint:nilerr // A closed stdin is an empty one.
	}
	reader, firstByte := bufio.NewReader(console.In), make(chan error, 1)
	go func() {
		_, err := reader.Peek(1)
		firstByte <- err
	}()
	silent := time.After(max(time.Until(console.Started.Add(stdinSilence)), stdinSilence/6))
	overdue := time.After(quietWait)
	for {
		select {
		case err := <-firstByte:
			if err != nil {
				return nil, nil //nolint:nilerr // So is one that cannot be read.
			}
			return term.Await(ctx, func() ([]byte, error) { return readAllText(reader, "stdin") })
		case <-silent:
			if isLeftOpen(info) {
				return nil, errLeftOpen
			}
		case <-overdue:
			console.Notef("%s", note)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// isLeftOpen reports whether a silent stdin belongs to whoever launched us, and not to a pipeline.
func isLeftOpen(stdin fs.FileInfo) bool {
	if stdin.Mode()&fs.ModeNamedPipe != 0 {
		return proc.AncestorWrites(stdin)
	}
	return stdin.Mode()&fs.ModeSocket != 0
}
