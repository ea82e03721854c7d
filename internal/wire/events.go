package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strconv"
	"time"

	"mcp-cli/internal/rawjson"
)

const (
	// defaultRetry is the pause before a stream is opened again, unless its server names another.
	defaultRetry = time.Second
	// minRetry keeps a server's retry field from causing a busy loop.
	minRetry = 100 * time.Millisecond
)

// errUnfinishedEvent is the orderly end of a stream in the middle of an event's data.
var errUnfinishedEvent = errors.New("the stream ends within an event")

// EventData yields the data of each server-sent event, until the stream ends.
func EventData(stream *bufio.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		events := eventReader{stream: stream, position: new(streamPosition)}
		for {
			event, err := events.next()
			if err != nil || !yield(event.data.Bytes()) {
				return
			}
		}
	}
}

// streamPosition is what it takes to carry on with a stream that has ended.
type streamPosition struct {
	lastEventID string
	retry       time.Duration
}

// event is one server-sent event.
type event struct {
	name, id string
	data     Buffer
	hasData  bool
	nesting  rawjson.DepthMeter
}

// isMessage reports whether an event is meant to hold JSON-RPC.
func (e *event) isMessage() bool { return e.data.Len() > 0 && (e.name == "" || e.name == "message") }

// eventReader reads server-sent events.
type eventReader struct {
	stream   *bufio.Reader
	position *streamPosition
	// isEager ends an event once its data is a whole JSON-RPC message, since some servers send no blank line.
	isEager bool
}

func newMessageEvents(body io.Reader, position *streamPosition) *eventReader {
	return &eventReader{stream: bufio.NewReader(body), position: position, isEager: true}
}

// next returns the next event that has data.
func (r *eventReader) next() (*event, error) {
	current := new(event)
	mayEndEarly := r.isEager
	for {
		isBlank, err := r.readLine(current)
		if mayEndEarly && current.nesting.IsClosed() && current.data.Len() <= rawjson.MaxMessage {
			mayEndEarly = false
			if bytes.Contains(current.data.Bytes(), []byte(`"jsonrpc"`)) {
				r.advancePast(current)
				return current, nil
			}
		}
		switch {
		case errors.Is(err, io.EOF) && current.hasData:
			return nil, errUnfinishedEvent
		case errors.Is(err, io.EOF):
			r.advancePast(current)
			return nil, err
		case err != nil:
			return nil, err
		case isBlank:
			r.advancePast(current)
			if current.hasData {
				return current, nil
			}
			current = new(event)
		}
	}
}

func (r *eventReader) advancePast(ended *event) {
	if ended.id != "" {
		r.position.lastEventID = ended.id
	}
}

// readLine adds the stream's next line to an event.
func (r *eventReader) readLine(current *event) (isBlank bool, _ error) {
	piece, err := r.readPiece()
	if value, isData := bytes.CutPrefix(piece, []byte("data:")); isData {
		return false, r.readData(current, bytes.TrimPrefix(value, []byte(" ")), err)
	}
	line := piece
	if errors.Is(err, bufio.ErrBufferFull) {
		line = bytes.Clone(piece)
		piece, err = ReadLine(r.stream, "an event")
		line = append(line, bytes.TrimRight(piece, "\r\n")...)
	}
	if err != nil {
		return false, err
	}
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(field) {
	case "event":
		current.name = string(value)
	case "id":
		current.id = string(value)
	case "retry":
		if milliseconds, err := strconv.ParseUint(string(bytes.TrimSpace(value)), 10, 32); err == nil {
			r.position.retry = max(time.Duration(milliseconds)*time.Millisecond, minRetry)
		}
	}
	return len(line) == 0, nil
}

// readData adds a line of data to an event, given the line's first piece and the error that came with it.
// It copies piece by piece, so that a huge event takes little more memory than its size.
func (r *eventReader) readData(current *event, piece []byte, err error) error {
	if current.hasData {
		current.data.Append([]byte("\n"))
	}
	current.hasData = true
	for {
		current.data.Append(piece)
		current.nesting.Scan(piece)
		if current.data.Len() > rawjson.MaxMessage {
			return rawjson.TooLarge(serversAnswer)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		piece, err = r.readPiece()
	}
}

// readPiece returns the rest of a line without its end, or else a part of it with bufio.ErrBufferFull.
// The next read overwrites it.
func (r *eventReader) readPiece() ([]byte, error) {
	piece, err := r.stream.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return bytes.TrimRight(piece, "\r\n"), err
	}
	if start, endsInCR := bytes.CutSuffix(piece, []byte("\r")); endsInCR { // It may be half of a line's end.
		_ = r.stream.UnreadByte()
		return start, err
	}
	return piece, err
}
