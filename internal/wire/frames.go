package wire

import (
	"bufio"
	"bytes"
	"errors"
	"strconv"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// frameReader reads a message a line, as MCP has it. It also takes the frames of the Language Server Protocol:
// headers with a Content-Length, a blank line, and JSON that no newline follows.
type frameReader struct {
	stream *bufio.Reader
	// length is the Content-Length of the headers that are being read, or zero.
	length int
	// isAtBody is set after the blank line that ends such headers.
	isAtBody bool
}

const serversMessage = "a message from the server"

// next returns a line, or the body of a frame. Headers are lines like any other.
func (r *frameReader) next() ([]byte, error) {
	if r.isAtBody {
		length := r.length
		r.length = 0
		r.isAtBody = false
		if start, _ := r.stream.Peek(1); bytes.Equal(start, []byte("{")) {
			return r.readBody(length)
		}
	}
	line, err := ReadLine(r.stream, serversMessage)
	r.noteHeader(line)
	return line, err
}

func (r *frameReader) noteHeader(line []byte) {
	if bytes.HasPrefix(line, []byte("{")) {
		r.length = 0
		return
	}
	name, value, isHeader := bytes.Cut(line, []byte(":"))
	switch {
	case len(bytes.TrimSpace(line)) == 0:
		r.isAtBody = r.length > 0
	case bytes.EqualFold(name, []byte("Content-Length")):
		r.length, _ = strconv.Atoi(string(bytes.TrimSpace(value)))
	case !isHeader || !protocol.IsToken(string(name)):
		r.length = 0
	}
}

// readBody reads up to the end of a JSON object. The length only bounds one that is broken, since servers count
// characters for bytes, and since the headers may have been a line of a log.
func (r *frameReader) readBody(length int) ([]byte, error) {
	var body Buffer
	var nesting rawjson.DepthMeter
	for {
		piece, err := r.stream.ReadSlice('}')
		body.Append(piece)
		nesting.Scan(piece)
		hasFailed := err != nil && !errors.Is(err, bufio.ErrBufferFull)
		isOverlong := body.Len() > length && bytes.Contains(piece, []byte("\n"))
		if body.Len() > rawjson.MaxMessage {
			return nil, rawjson.TooLarge(serversMessage)
		}
		if nesting.IsClosed() || hasFailed || isOverlong {
			return body.Bytes(), nil
		}
	}
}
