package events

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"mcp-cli/internal/text"
)

// console is stderr, which may be a terminal.
type console struct{ out io.Writer }

func (c console) deliver(_ context.Context, line []byte) error {
	_, err := io.WriteString(c.out, text.EscapeControls(string(line))) // Its escapes are JSON's too.
	return err
}

func (console) close() {}

// stream is a file or a socket. After a failure it is opened again, so a
// reader may come and go.
type stream struct {
	open func() (io.WriteCloser, error)
	out  io.WriteCloser
}

func newFile(path string) *stream {
	s := &stream{open: func() (io.WriteCloser, error) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
		if errors.Is(err, syscall.ENXIO) {
			return nil, errors.New("nothing is reading it")
		}
		return file, err
	}}
	_ = s.connect() // Even with no event, the file must exist and a FIFO's reader must see its end.
	return s
}

func newSocket(path string) *stream {
	return &stream{open: func() (io.WriteCloser, error) { return net.Dial("unix", path) }}
}

func (s *stream) connect() error {
	out, err := s.open()
	if err == nil {
		s.out = out
	}
	return err
}

func (s *stream) deliver(ctx context.Context, line []byte) error {
	if s.out != nil && s.write(ctx, line) == nil {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.connect(); err != nil {
		return err
	}
	return s.write(ctx, line)
}

func (s *stream) write(ctx context.Context, line []byte) error {
	out := s.out
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()
	_, err := out.Write(line)
	if err != nil {
		s.close()
	}
	return err
}

func (s *stream) close() {
	if s.out != nil {
		_ = s.out.Close()
		s.out = nil
	}
}
