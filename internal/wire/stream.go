// Package wire carries JSON-RPC messages to and from servers, over stdio and
// HTTP, and puts up with what real servers do there.
package wire

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/rawjson"
)

// Stream is an mcp.Connection that carries one message a line.
type Stream struct {
	frames frameReader
	noise  io.Writer
	queued []jsonrpc.Message // the rest of a batch
	closer io.Closer

	writing sync.Mutex
	writer  *bufio.Writer
}

// NewStream returns a connection over r and w. Lines that are not JSON-RPC go
// to noise.
func NewStream(r io.Reader, w io.WriteCloser, noise io.Writer) *Stream {
	return &Stream{frames: frameReader{stream: bufio.NewReader(r)}, writer: bufio.NewWriter(w), closer: w, noise: noise}
}

// IsStream reports whether a connection is a Stream, or embeds one. It then writes
// one message at a time, and no context can end a write.
func IsStream(conn mcp.Connection) bool {
	_, isStream := conn.(interface{ isStream() })
	return isStream
}

func (*Stream) isStream() {}

// Read returns the next message, which may be an error without an id. It is for
// one goroutine at a time, and is ended by closing the reader.
func (s *Stream) Read(context.Context) (jsonrpc.Message, error) {
	for len(s.queued) == 0 {
		line, err := s.frames.next()
		if err != nil {
			return nil, err
		}
		if !bytes.HasPrefix(line, []byte(`{"`)) {
			s.queued = s.answerAfterNoise(line)
		}
		if len(s.queued) == 0 {
			s.queued = decodeLine(line)
		}
		if len(s.queued) == 0 && len(bytes.TrimSpace(line)) > 0 {
			_, _ = s.noise.Write(line)
		}
	}
	return takeFirst(&s.queued), nil
}

// answerAfterNoise returns the answer that ends a line, where a server has
// printed something without a newline before it. It ignores a request there,
// which is more likely the server's log of one of ours.
func (s *Stream) answerAfterNoise(line []byte) []jsonrpc.Message {
	start := trailingObject(line)
	if start < 0 {
		return nil
	}
	messages := Decode(line[start:])
	if len(messages) != 1 {
		return nil
	}
	if _, isAnswer := messages[0].(*jsonrpc.Response); !isAnswer {
		return nil
	}
	_, _ = fmt.Fprintf(s.noise, "%s\n", line[:start])
	return messages
}

// trailingObject returns the offset of the JSON object that ends a line, or -1.
// It tries only the first few braces.
func trailingObject(line []byte) int {
	const maxTries = 8
	offset := 0
	for range maxTries {
		next := bytes.Index(line[offset:], []byte(`{"`))
		if next < 0 {
			break
		}
		offset += next
		if rawjson.Check("", line[offset:]) == nil {
			return offset
		}
		offset++
	}
	return -1
}

// Write sends one message.
func (s *Stream) Write(_ context.Context, message jsonrpc.Message) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	EncodeLine(s.writer, message)
	if err := s.writer.Flush(); err != nil {
		return fmt.Errorf("the connection is closed: %w", err)
	}
	return nil
}

// Close closes the writing side.
func (s *Stream) Close() error { return s.closer.Close() }

// SessionID is empty: a stream is its own session.
func (s *Stream) SessionID() string { return "" }
