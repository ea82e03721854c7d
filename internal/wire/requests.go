package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/protocol"
)

// Encode returns a message as JSON on one line.
func Encode(message jsonrpc.Message) []byte {
	var line bytes.Buffer
	writer := bufio.NewWriterSize(&line, 128)
	EncodeLine(writer, message)
	_ = writer.Flush()
	return bytes.TrimSuffix(line.Bytes(), []byte("\n"))
}

// post sends a message, and returns a response with a status of success. The media types to accept may be "".
func (e *Endpoint) post(
	ctx context.Context, address string, message jsonrpc.Message, accept string,
) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(Encode(message)))
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("Content-Type", jsonType)
	if accept != "" {
		request.Header.Set("Accept", accept)
	}
	if sent, isRequest := message.(*jsonrpc.Request); isRequest {
		// A modern request repeats its revision and its method in headers.
		if revision := protocol.Meta(sent.Params, "protocolVersion").Str; revision >= protocol.Modern {
			request.Header.Set(protocol.RevisionHeader, revision)
			request.Header.Set("Mcp-Method", sent.Method)
		}
	}
	response, err := e.client.Do(request)
	return response, withoutURL(err)
}

// getEvents opens a stream of events, which goes on after lastEventID unless that is "".
func (e *Endpoint) getEvents(ctx context.Context, lastEventID string) (*answerBody, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.server.URL, nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("Accept", eventsType)
	if lastEventID != "" {
		request.Header.Set("Last-Event-ID", lastEventID)
	}
	response, err := e.client.Do(request) //nolint:bodyclose // The answerBody owns it.
	if err != nil {
		return nil, withoutURL(err)
	}
	return newAnswerBody(response)
}

// EndSession tells the server to forget the session. It gives up after half a second.
func (e *Endpoint) EndSession() {
	if e.SessionID() == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodDelete, e.server.URL, nil)
	if err != nil {
		return
	}
	if response, err := e.client.Do(request); err == nil {
		_ = response.Body.Close()
	}
}

// withoutURL drops the URL from an error of net/http, since it may hold a key.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
