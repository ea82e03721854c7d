package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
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
	account   *account
	sessionID string
	id        jsonrpc.ID
}

// serveStreamable serves a POST to /mcp. It keeps nothing between requests.
func (s *HTTPServer) serveStreamable(w http.ResponseWriter, r *http.Request, from origin) {
	messages := s.readMessages(w, r)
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
			s.cancels.Cancel(requestKey{from.account, r.Header.Get(protocol.SessionHeader), wire.CancelledID(request)})
		}
	}
	if requests == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	stream := &eventStream{w: w}
	for _, request := range requests {
		reply := s.serveRequest(r, newClientRequest(request, from), stream)
		var err error
		switch {
		case reply.response == nil:
			stream.keepAlive() // The client gets a stream without a response.
		case len(requests) == 1 && !stream.hasStarted():
			err = replyJSON(w, reply.status, reply.response)
		default:
			err = stream.send(reply.response)
		}
		reply.release()
		s.gateway.countIfTimedOut(r.RemoteAddr, reply.response, err)
	}
}

// reply is the outcome of one request on /mcp.
type reply struct {
	// response is nil if the client has cancelled the request.
	response *jsonrpc.Response
	status   int
	// release is called once the response is written.
	release func()
}

func refuse(req *clientRequest, refusal *jsonrpc.Error, status int) reply {
	return reply{&jsonrpc.Response{ID: req.ID, Error: refusal}, status, func() {}}
}

func (s *HTTPServer) serveRequest(r *http.Request, req *clientRequest, stream *eventStream) reply {
	release, ok := req.budget.Admit(req.Request, 0) // Its bytes were counted as they arrived.
	if !ok {
		s.gateway.refusals.add(reasonBusy)
		return refuse(req, rpcserve.ErrBusy, http.StatusTooManyRequests)
	}
	defer release()
	if refusal := checkHeaders(r, req); refusal != nil {
		return refuse(req, refusal, http.StatusBadRequest)
	}
	ctx := r.Context()
	if sessionID := r.Header.Get(protocol.SessionHeader); sessionID != "" {
		var done func()
		ctx, done = s.cancels.Add(ctx, requestKey{req.account, sessionID, req.ID})
		defer done()
	}
	if !strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		stream = nil
	}
	outcome := s.gateway.replyWithEvents(ctx, req, stream)
	if ctx.Err() != nil && r.Context().Err() == nil {
		outcome.response = nil
	}
	return outcome
}

// replyWithEvents answers a request, and meanwhile writes its notifications to
// stream, unless that is nil.
func (g *Gateway) replyWithEvents(ctx context.Context, req *clientRequest, stream *eventStream) (outcome reply) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if stream == nil {
		req.notify = func(*jsonrpc.Request) {}
		return g.replyTo(ctx, req)
	}
	outbox := rpcserve.NewOutbox(notificationLimits(), func(lost jsonrpc.Message) { g.losses.add(req.peer, lost) })
	req.notify = outbox.Notify
	go func() {
		defer outbox.Close()
		outcome = g.replyTo(ctx, req)
	}()
	// Only the answer ends the wait. A client that has gone ends ctx, and so hastens that.
	outbox.Drain(context.Background(), func(notification jsonrpc.Message) error {
		g.countIfTimedOut(req.peer, notification, stream.send(notification))
		return nil
	}, stream.keepAlive)
	return outcome
}

// replyTo answers a request, and counts the answer toward the budget.
func (g *Gateway) replyTo(ctx context.Context, req *clientRequest) reply {
	response := g.answer(ctx, req)
	release, ok := req.budget.HoldAnswer(response)
	if !ok {
		g.losses.add(req.peer, response)
		return refuse(req, rpcserve.ErrAnswerDropped, http.StatusOK)
	}
	return reply{response, statusOf(req, response), release}
}

// countIfTimedOut takes the error of a write. A client that has closed its connection has cancelled the
// request, and so loses nothing.
func (g *Gateway) countIfTimedOut(peer string, message jsonrpc.Message, err error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		g.losses.add(peer, message)
	}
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
