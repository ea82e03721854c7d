package gateway

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/wire"
)

// ServeStdio serves one client until its input ends.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	incoming := make(chan jsonrpc.Message)
	failed := make(chan error, 1)
	// A read of stdin cannot be interrupted, so nothing waits for this goroutine.
	go func() {
		defer g.drain()
		if err := readLines(in, incoming); !errors.Is(err, io.EOF) {
			failed <- err
		}
	}()
	lines := bufio.NewWriter(out)
	write := func(message jsonrpc.Message) error {
		wire.EncodeLine(lines, message)
		return lines.Flush()
	}
	t := transport{incoming: incoming, write: write}
	served := make(chan struct{})
	go func() {
		defer close(served)
		g.newClient(context.WithoutCancel(ctx), origin{"stdio", g.unnamed, g.budget}, t).serve()
	}()
	select {
	case <-served:
	case <-ctx.Done():
		// A write to a client that has stopped reading cannot be interrupted either.
		select {
		case <-served:
		case <-time.After(shutdownTimeout):
		}
	}
	select {
	case err := <-failed:
		return err
	default:
		return nil
	}
}

// readLines passes on messages until reading fails. For a line that is no
// message it passes on the error to send back, as a response without an id.
func readLines(in io.Reader, incoming chan<- jsonrpc.Message) error {
	lines := bufio.NewReader(in)
	for {
		line, err := wire.ReadLine(lines, "a request")
		if err != nil {
			return err
		}
		messages, refusal := decode(line)
		if refusal != nil && len(bytes.TrimSpace(line)) > 0 {
			incoming <- &jsonrpc.Response{Error: refusal}
		}
		for _, message := range messages {
			incoming <- message
		}
	}
}
