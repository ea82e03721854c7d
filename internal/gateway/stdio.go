package gateway

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/wire"
)

// ServeStdio serves one client until its input ends.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.WriteCloser) error {
	incoming, failed := make(chan jsonrpc.Message), make(chan error, 1)
	go func() {
		defer g.drain()
		for lines := bufio.NewReader(in); ; {
			line, err := wire.ReadLine(lines, "a request")
			if err != nil {
				if !errors.Is(err, io.EOF) {
					failed <- err
				}
				return
			}
			messages, flaw := decode(line)
			if flaw != nil && len(bytes.TrimSpace(line)) > 0 {
				messages = append(messages, &jsonrpc.Response{Error: flaw})
			}
			for _, message := range messages {
				incoming <- message
			}
		}
	}()
	stream := wire.NewStream(nil, out, nil)
	write := func(message jsonrpc.Message) error { return stream.Write(ctx, message) }
	g.serveClient(context.WithoutCancel(ctx), "stdio", transport{incoming: incoming, write: write})
	select {
	case err := <-failed:
		return err
	default:
		return nil
	}
}
