package gateway

import (
	"crypto/rand"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rpcserve"
)

const sessionParameter = "sessionId"

// sseSession is a stream of the HTTP+SSE transport of 2024-11-05.
type sseSession struct {
	account  *account
	incoming chan jsonrpc.Message
	rpc      *rpcserve.Conn
}

func (s *HTTPServer) serveSSE(w http.ResponseWriter, r *http.Request, from origin) {
	from.budget = from.budget.Share()
	if !from.budget.Streams.Take(1) {
		s.replyBusy(w)
		return
	}
	defer from.budget.Streams.Release(1)
	incoming := make(chan jsonrpc.Message)
	stream := &eventStream{w: w}
	c := s.gateway.newClient(r.Context(), from, transport{incoming, stream.send, stream.keepAlive})
	id := rand.Text()
	s.sessions.Store(id, &sseSession{from.account, incoming, c.rpc})
	defer s.sessions.Delete(id)

	if stream.write("event: endpoint\ndata: /sse?"+sessionParameter+"="+id+"\n", nil) != nil {
		return
	}
	c.serve()
}

func (s *HTTPServer) postToSSE(w http.ResponseWriter, r *http.Request, from origin) {
	stored, found := s.sessions.Load(r.URL.Query().Get(sessionParameter))
	if !found || stored.(*sseSession).account != from.account {
		http.Error(w, "There is no such session.", http.StatusNotFound)
		return
	}
	messages := s.readMessages(w, r)
	if messages == nil {
		return
	}
	session := stored.(*sseSession)
	if !session.rpc.AwaitCatchUp() {
		s.replyBusy(w)
		return
	}
	for _, message := range messages {
		if !s.deliver(session, message) {
			http.Error(w, "The session is ending.", http.StatusNotFound)
			return
		}
	}
	w.WriteHeader(http.StatusAccepted)
}

// deliver reports whether the session took the message before it ended.
func (s *HTTPServer) deliver(session *sseSession, message jsonrpc.Message) bool {
	select {
	case session.incoming <- message:
		return true
	case <-session.rpc.Context().Done():
		return false
	case <-s.gateway.draining.Done():
		return false
	}
}
