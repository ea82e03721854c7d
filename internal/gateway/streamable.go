package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/wire"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// labelHeader gives a legacy client a random name, which we do not keep or check.
// It only tells whose request a notifications/cancelled means.
const labelHeader = protocol.SessionHeader

type labelledRequest struct {
	label string
	id    jsonrpc.ID
}

// serveStreamable keeps nothing between requests.
func (s *Site) serveStreamable(w http.ResponseWriter, r *http.Request) {
	messages := readMessages(w, r)
	var requests []*jsonrpc.Request
	for _, message := range messages {
		switch request, _ := message.(*jsonrpc.Request); {
		case request == nil:
		case request.IsCall():
			requests = append(requests, request)
			if request.Method == "initialize" {
				w.Header().Set(labelHeader, rand.Text())
			}
		case request.Method == rpcserve.CancelledMethod:
			s.cancels.Cancel(labelledRequest{r.Header.Get(labelHeader), wire.CancelledID(request)})
		}
	}
	if messages != nil && requests == nil {
		w.WriteHeader(http.StatusAccepted)
	}
	stream := &eventStream{w: w}
	for _, request := range requests {
		switch response, status := s.await(r, request, stream); {
		case response == nil:
			stream.keepAlive()
		case stream.out == nil && len(requests) == 1: // Several are a batch of 2025-03-26.
			reply(w, status, response)
		default:
			_ = stream.send(response)
		}
	}
}

// await answers a request, and meanwhile writes its notifications to stream. One
// that its client has cancelled gets no response.
func (s *Site) await(r *http.Request, request *jsonrpc.Request, stream *eventStream) (_ *jsonrpc.Response, status int) {
	x := newExchange(request, r.RemoteAddr)
	leave, admitted := admit(s.gateway.tokensFor(request))
	if !admitted {
		return &jsonrpc.Response{ID: x.ID, Error: errBusy()}, http.StatusTooManyRequests
	}
	defer leave()
	if flaw := s.checkHeaders(r, x); flaw != nil {
		return &jsonrpc.Response{ID: x.ID, Error: flaw}, http.StatusBadRequest
	}
	ctx := r.Context()
	if label := r.Header.Get(labelHeader); label != "" {
		var done func()
		ctx, done = s.cancels.Add(ctx, labelledRequest{label, x.ID})
		defer done()
	}
	response := s.answerWithEvents(ctx, r, x, stream)
	if ctx.Err() != nil && r.Context().Err() == nil {
		return nil, 0
	}
	return response, statusOf(x, response)
}

// answerWithEvents answers a request, and meanwhile writes its notifications to
// stream if the client takes one.
func (s *Site) answerWithEvents(ctx context.Context, r *http.Request, x *exchange, stream *eventStream) *jsonrpc.Response {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outbox := rpcserve.NewOutbox(rpcserve.Limits{Messages: backlog})
	x.notify = outbox.Notify
	keepAlive := stream.keepAlive
	if !strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		x.notify = func(*jsonrpc.Request) {}
		keepAlive = nil
	}
	var response *jsonrpc.Response
	go func() {
		defer outbox.Close()
		response = s.gateway.answer(ctx, x)
	}()
	// Only the answer ends the wait. A client that has gone ends ctx, and so hastens that.
	outbox.Drain(context.Background(), func(notification jsonrpc.Message) error {
		_ = stream.send(notification)
		return nil
	}, keepAlive)
	return response
}

func statusOf(x *exchange, response *jsonrpc.Response) int {
	switch refusal, _ := errors.AsType[*jsonrpc.Error](response.Error); {
	case refusal == nil || !x.isModern():
	case refusal.Code == jsonrpc.CodeMethodNotFound:
		return http.StatusNotFound
	case refusal.Code == mcp.CodeMissingRequiredClientCapabilities:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
