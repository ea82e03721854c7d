package wire

import (
	"bytes"
	"io"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rawjson"
)

const (
	// maxSDKDepth is how deeply a message may nest for the SDK to decode it.
	maxSDKDepth = 1000
	// largeMessage is the size from which we free the spent copies of a
	// message, after reading it and after decoding it. Left to the garbage
	// collector's pace, they add up to over six times its size.
	largeMessage = 4 << 20
	// hugeMessage is the size from which the SDK gets no more of a message until
	// we have all of it. Its buffers would take three times the limit to meet it.
	hugeMessage = 32 << 20
	// maxLineStart is enough of a line to tell an event's name, and whether it has data.
	maxLineStart = 32
)

func freeCopies(decoded jsonrpc.Message) {
	if response, ok := decoded.(*jsonrpc.Response); ok && len(response.Result) > largeMessage {
		debug.FreeOSMemory()
	}
}

// tracedBody is a response's body on its way to the SDK. It enforces the size
// limit on each message, and tells its trace what went by. A JSON body is one
// message, and a stream has one in each event.
type tracedBody struct {
	io.ReadCloser
	trace    *requestTrace
	isStream bool
	sawEOF   bool

	message   messageState
	lineStart []byte // of the stream's current line

	// ahead is what was read before the SDK asked for it, and aheadErr what ended that.
	ahead    Buffer
	aheadErr error
}

// messageState describes the message that is being read.
type messageState struct {
	size    int
	depth   rawjson.DepthMeter
	hasData bool
	// isOtherEvent is set if the event's name makes the SDK skip it.
	isOtherEvent bool
}

func (b *tracedBody) Read(p []byte) (int, error) {
	if b.ahead.Len() == 0 {
		b.readAhead()
	}
	if b.ahead.Len() > 0 {
		n, err := b.ahead.Read(p)
		if b.ahead.Len() == 0 {
			debug.FreeOSMemory()
		}
		return n, err
	}
	if b.aheadErr != nil {
		return 0, b.aheadErr
	}
	return b.readBody(p)
}

// readAhead reads the rest of the current message, if that is huge.
func (b *tracedBody) readAhead() {
	if b.message.size <= hugeMessage {
		return
	}
	chunk := make([]byte, 64<<10)
	for b.message.size > hugeMessage && b.aheadErr == nil {
		var n int
		n, b.aheadErr = b.readBody(chunk)
		b.ahead.Append(chunk[:n])
	}
	if b.message.size > rawjson.MaxMessage {
		b.ahead = Buffer{}
	}
}

func (b *tracedBody) readBody(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	wasLarge := b.message.size > largeMessage
	b.record(p[:n], err == io.EOF)
	if wasLarge && (err != nil || b.message.size < largeMessage) {
		debug.FreeOSMemory()
	}
	if b.message.size > rawjson.MaxMessage {
		return 0, rawjson.TooLarge("the server's answer")
	}
	return n, err
}

func (b *tracedBody) record(chunk []byte, atEOF bool) {
	trace := b.trace
	trace.mu.Lock()
	defer trace.mu.Unlock()
	room := maxBodyStart - len(trace.response.Body)
	trace.response.Body = append(trace.response.Body, chunk[:min(len(chunk), room)]...)
	for piece := range bytes.Lines(chunk) {
		b.scan(piece)
	}
	if b.message.size > rawjson.MaxMessage {
		trace.tooLarge = true
	} else if atEOF && !b.sawEOF {
		b.sawEOF = true
		b.endLine()
		b.endMessage()
	}
}

// scan takes a line, or a part of one.
func (b *tracedBody) scan(piece []byte) {
	b.message.size += len(piece)
	b.message.depth.Scan(piece)
	if !b.isStream {
		return
	}
	room := maxLineStart - len(b.lineStart)
	b.lineStart = append(b.lineStart, piece[:min(len(piece), room)]...)
	if bytes.HasSuffix(piece, []byte("\n")) {
		if isBlank := b.endLine(); isBlank {
			b.endMessage()
		}
	}
}

// endLine notes what a line of the stream says about its event.
func (b *tracedBody) endLine() (isBlank bool) {
	line := bytes.TrimRight(b.lineStart, "\r\n")
	b.lineStart = b.lineStart[:0]
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(field) {
	case "data":
		b.message.hasData = b.message.hasData || len(value) > 0
	case "event":
		b.message.isOtherEvent = len(value) > 0 && string(value) != "message"
	}
	return len(line) == 0
}

func (b *tracedBody) endMessage() {
	if !b.isStream || b.message.hasData && !b.message.isOtherEvent {
		b.trace.messages++
		b.trace.tooDeep = b.trace.tooDeep || b.message.depth.Max > maxSDKDepth
	}
	b.message = messageState{}
}
