package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/wire"
)

// requestKey names an open request on /mcp. A legacy client gets a random
// session id, which we neither store nor check. It only tells whose request a
// notifications/cancelled means.
type requestKey struct {
	sessionID string
	id        jsonrpc.ID
}

// serveStreamable serves a POST to /mcp. It keeps nothing between requests.
func (s *HTTPServer) serveStreamable(w http.ResponseWriter, r *http.Request) {
	messages := readMessages(w, r)
	if messages == nil {
		return
	}
	var requests []*jsonrpc.Request // Several are a batch of 2025-03-26.
	for _, message := range messages {
		request, isRequest := message.(*jsonrpc.Request)
		if !isRequest {
			continue
		}
		if request.IsCall() {
			requests = append(requests, request)
			if request.Method == "initialize" {
				w.Header().Set(protocol.SessionHeader, rand.Text())
			}
		} else if request.Method == rpcserve.CancelledMethod {
			s.cancels.Cancel(requestKey{r.Header.Get(protocol.SessionHeader), wire.CancelledID(request)})
		}
	}
	if requests == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	stream := &eventStream{w: w}
	for _, request := range requests {
		response, status := s.serveRequest(r, newClientRequest(request, r.RemoteAddr), stream)
		switch {
		case response == nil:
			stream.keepAlive() // The client gets a stream without a response.
		case len(requests) == 1 && !stream.hasStarted():
			replyJSON(w, status, response)
		default:
			_ = stream.send(response)
		}
	}
}

// serveRequest returns a request's response and HTTP status. The response is
// nil if the client has cancelled the request.
func (s *HTTPServer) serveRequest(r *http.Request, req *clientRequest, stream *eventStream) (*jsonrpc.Response, int) {
	release, ok := s.gateway.semaphoreFor(req.Request).tryAcquire()
	if !ok {
		return &jsonrpc.Response{ID: req.ID, Error: errBusy()}, http.StatusTooManyRequests
	}
	defer release()
	if refusal := s.checkHeaders(r, req); refusal != nil {
		return &jsonrpc.Response{ID: req.ID, Error: refusal}, http.StatusBadRequest
	}
	ctx := r.Context()
	if sessionID := r.Header.Get(protocol.SessionHeader); sessionID != "" {
		var done func()
		ctx, done = s.cancels.Add(ctx, requestKey{sessionID, req.ID})
		defer done()
	}
	if !strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		stream = nil
	}
	response := s.gateway.answerWithEvents(ctx, req, stream)
	if ctx.Err() != nil && r.Context().Err() == nil {
		return nil, 0
	}
	return response, statusOf(req, response)
}

// answerWithEvents answers a request, and meanwhile writes its notifications to
// stream, unless that is nil.
func (g *Gateway) answerWithEvents(ctx context.Context, req *clientRequest, stream *eventStream) *jsonrpc.Response {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if stream == nil {
		req.notify = func(*jsonrpc.Request) {}
		return g.answer(ctx, req)
	}
	outbox := rpcserve.NewOutbox(rpcserve.Limits{Messages: maxBacklog})
	req.notify = outbox.Notify
	var response *jsonrpc.Response
	go func() {
		defer outbox.Close()
		response = g.answer(ctx, req)
	}()
	// Only the answer ends the wait. A client that has gone ends ctx, and so hastens that.
	outbox.Drain(context.Background(), func(notification jsonrpc.Message) error {
		_ = stream.send(notification)
		return nil
	}, stream.keepAlive)
	return response
}

// statusOf returns 200, except for the errors to which the modern revision gives a status.
func statusOf(req *clientRequest, response *jsonrpc.Response) int {
	refusal, _ := errors.AsType[*jsonrpc.Error](response.Error)
	if refusal == nil || !req.isModern() {
		return http.StatusOK
	}
	switch refusal.Code {
	case jsonrpc.CodeMethodNotFound:
		return http.StatusNotFound
	case mcp.CodeMissingRequiredClientCapabilities:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
