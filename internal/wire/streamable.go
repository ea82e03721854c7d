package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// lingerTime is how long a stream may go on after its answer. Cutting it off
	// before its end would cost the next request a new connection.
	lingerTime = 250 * time.Millisecond
	// maxFailedResumptions is how many requests in a row may fail to reopen an answer's stream.
	maxFailedResumptions = 3
)

// Streamable is the connection for streamable HTTP. A request that fails takes no other with it, and the
// session's state stays in the Endpoint, where a later process can take it up.
type Streamable struct {
	*Endpoint
	inbox
	standalone streamPosition
}

// Streamable opens a streamable HTTP connection. It sends nothing.
func (e *Endpoint) Streamable() *Streamable {
	return &Streamable{Endpoint: e, inbox: newInbox(), standalone: streamPosition{retry: defaultRetry}}
}

// Write posts a message. What the server sends in return arrives through
// Read, until ctx ends. The server's own messages have the request's id as Extra.
func (c *Streamable) Write(ctx context.Context, message jsonrpc.Message) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if c.alive.Err() != nil {
		return Unsent{Err: io.EOF}
	}
	ctx, release := c.untilClosed(ctx)
	// The POST ends with ctx only until it is answered. After that it may linger.
	posting, cutOff := context.WithCancel(context.WithoutCancel(ctx))
	stopWatchingCaller := context.AfterFunc(ctx, cutOff)
	body, err := c.postForAnswer(posting, message)
	if body == nil {
		release()
		if err != nil && c.alive.Err() != nil {
			return io.EOF
		}
		return err
	}
	reader := &answerReader{conn: c, id: message.(*jsonrpc.Request).ID, body: body}
	go func() {
		defer cutOff()
		answer := reader.await(posting)
		stopWatchingCaller()
		defer time.AfterFunc(lingerTime, cutOff).Stop()
		c.deliver(ctx, answer)
		release()
		_, _ = io.Copy(io.Discard, reader.body)
		reader.body.close()
	}()
	return nil
}

// postForAnswer returns no body for a message that gets no answer.
func (c *Streamable) postForAnswer(ctx context.Context, message jsonrpc.Message) (*answerBody, error) {
	response, err := c.post(ctx, c.server.URL, message, jsonType+", "+eventsType)
	if err != nil {
		return nil, err
	}
	if request, isRequest := message.(*jsonrpc.Request); isRequest && request.IsCall() {
		return newAnswerBody(response)
	}
	_ = response.Body.Close()
	return nil, nil
}

// Close ends every stream. It leaves the session, if there is one, open on the server.
func (c *Streamable) Close() error {
	c.shutDown()
	c.transport.CloseIdleConnections()
	return nil
}

// answerReader reads the answer to one request, from the POST's response and from the streams that resume it.
type answerReader struct {
	conn     *Streamable
	id       jsonrpc.ID
	body     *answerBody
	position streamPosition
}

// await returns the answer, and delivers the messages that come before it. It never posts the request again.
func (r *answerReader) await(ctx context.Context) *jsonrpc.Response {
	r.position.retry = defaultRetry
	answer, err := r.readBody(ctx)
	for r.canResume(err) {
		if err = r.resume(ctx); err == nil {
			answer, err = r.readBody(ctx)
		}
	}
	if errors.Is(err, errNotJSONRPC) || errors.Is(err, errUnfinishedEvent) {
		err = r.body.notAnAnswer()
	}
	if err != nil {
		return &jsonrpc.Response{ID: r.id, Error: err}
	}
	return answer
}

func (r *answerReader) canResume(err error) bool {
	hasEnded := errors.Is(err, errServerClosed) || errors.Is(err, errUnfinishedEvent)
	return hasEnded && r.position.lastEventID != ""
}

func (r *answerReader) readBody(ctx context.Context) (*jsonrpc.Response, error) {
	read := r.body.readJSON
	if r.body.isStream {
		read = newMessageEvents(r.body, &r.position).nextMessages
	}
	for {
		messages, err := read()
		if err != nil {
			return nil, err
		}
		if answer, err := r.take(ctx, messages); answer != nil || err != nil {
			return answer, err
		}
	}
}

// take delivers the server's own messages, and returns the answer if that is among them.
func (r *answerReader) take(ctx context.Context, messages []jsonrpc.Message) (_ *jsonrpc.Response, err error) {
	for _, message := range messages {
		switch message := message.(type) {
		case *jsonrpc.Request:
			message.Extra = r.id
			r.conn.deliver(ctx, message)
		case *jsonrpc.Response:
			// An error without an id can only be about the request that this body answers.
			if Key(message.ID) == Key(r.id) || !message.ID.IsValid() {
				message.ID = r.id
				return message, nil
			}
			err = errors.New("the server answered with the id of another request")
		}
	}
	return nil, err
}

// resume replaces the body by a stream that goes on after the last event.
func (r *answerReader) resume(ctx context.Context) error {
	r.body.close()
	pause := r.position.retry
	for failures := 1; ; failures++ {
		if err := Sleep(ctx, pause); err != nil {
			return err
		}
		body, err := r.conn.getEvents(ctx, r.position.lastEventID)
		if err == nil {
			r.body = body
			return nil
		}
		// A server answers 409 until it has noticed the end of the earlier stream.
		mayPass := IsTemporary(err) || HasStatus(err, http.StatusConflict, http.StatusInternalServerError)
		if !mayPass || failures == maxFailedResumptions {
			// Only the text is kept, since the error itself would be taken to say that the POST did not run.
			return fmt.Errorf("the server closed the connection, and did not resume it: %s", err.Error())
		}
		pause = max(r.position.retry, defaultRetry, RetryAfter(err))
	}
}
