package wire

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

const (
	jsonType   = "application/json"
	eventsType = "text/event-stream"

	// maxBodyStart is how much of a body is kept for an error message.
	maxBodyStart = 16 << 10
	// maxHTTPDepth is how deeply a message that comes over HTTP may nest.
	maxHTTPDepth = 1000
	// largeMessage is the size from which we free the spent copies of a message at once. Left to the garbage
	// collector's pace, they add up to several times its size.
	largeMessage = 4 << 20
)

var (
	errServerClosed = errors.New("the server closed the connection")
	errNotJSONRPC   = errors.New("the server sent something other than JSON-RPC")
)

func freeCopies(message []byte) {
	if len(message) > largeMessage {
		debug.FreeOSMemory()
	}
}

// newStatusError reads the start of a response, for a second at most, and closes it.
func newStatusError(response *http.Response) *StatusError {
	defer response.Body.Close()
	deadline := time.AfterFunc(time.Second, func() { _ = response.Body.Close() })
	defer deadline.Stop()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxBodyStart))
	return &StatusError{Code: response.StatusCode, Status: response.Status, Header: response.Header, Body: body}
}

// answerBody is the body of a response that should hold JSON-RPC. It keeps its start, in case it does not.
type answerBody struct {
	response *http.Response
	isStream bool
	start    []byte
}

// newAnswerBody closes a response that is neither JSON nor an event stream, and returns its *StatusError.
func newAnswerBody(response *http.Response) (*answerBody, error) {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if mediaType != jsonType && mediaType != eventsType {
		return nil, newStatusError(response)
	}
	return &answerBody{response: response, isStream: mediaType == eventsType}, nil
}

func (b *answerBody) Read(p []byte) (int, error) {
	n, err := b.response.Body.Read(p)
	b.start = append(b.start, p[:min(n, maxBodyStart-len(b.start))]...)
	return n, err
}

func (b *answerBody) close() { _ = b.response.Body.Close() }

// notAnAnswer returns the error for a body that turned out to hold something else.
func (b *answerBody) notAnAnswer() *StatusError {
	return &StatusError{Code: b.response.StatusCode, Status: b.response.Status, Body: b.start}
}

// readJSON returns the messages of a body that is no stream.
func (b *answerBody) readJSON() ([]jsonrpc.Message, error) {
	data, err := ReadAll(b, b.response.ContentLength, serversAnswer)
	if err != nil {
		return nil, readFailure(err)
	}
	var nesting rawjson.DepthMeter
	nesting.Scan(data)
	return decodeHTTP(data, nesting.Max)
}

// nextMessages returns the messages of the next event that should have any.
func (r *eventReader) nextMessages() ([]jsonrpc.Message, error) {
	for {
		event, err := r.next()
		if err != nil {
			return nil, readFailure(err)
		}
		if event.isMessage() {
			return decodeHTTP(event.data.Bytes(), event.nesting.Max)
		}
	}
}

// readFailure returns errServerClosed for any error of a body's connection.
func readFailure(err error) error {
	if fault.Is(err, fault.TooLarge) || errors.Is(err, errUnfinishedEvent) {
		return err
	}
	return errServerClosed
}

// decodeHTTP returns at least one message, or an error.
func decodeHTTP(data []byte, depth int) ([]jsonrpc.Message, error) {
	if depth > maxHTTPDepth {
		const format = "%s nests deeper than the limit of 1,000 levels over HTTP"
		return nil, fault.New(fault.TooLarge, format, serversAnswer)
	}
	freeCopies(data)
	data = trimMessage(data)
	if rawjson.Check(serversAnswer, data) != nil {
		return nil, errNotJSONRPC
	}
	messages := decodeChecked(data, nil)
	if len(messages) == 0 {
		return nil, errNotJSONRPC
	}
	return messages, nil
}
