package gateway

import (
	"crypto/rand"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const sessionParameter = "sessionId"

// sseSession is a stream of the HTTP+SSE transport of 2024-11-05.
type sseSession struct {
	incoming chan jsonrpc.Message
	ended    <-chan struct{}
}

func (s *HTTPServer) serveSSE(w http.ResponseWriter, r *http.Request) {
	release, ok := s.gateway.streams.tryAcquire()
	if !ok {
		replyJSON(w, http.StatusTooManyRequests, &jsonrpc.Response{Error: errBusy()})
		return
	}
	defer release()
	id := rand.Text()
	incoming := make(chan jsonrpc.Message)
	s.sessions.Store(id, &sseSession{incoming, r.Context().Done()})
	defer s.sessions.Delete(id)

	stream := &eventStream{w: w}
	if stream.write("event: endpoint\ndata: /sse?"+sessionParameter+"="+id+"\n", nil) != nil {
		return
	}
	s.gateway.serveClient(r.Context(), r.RemoteAddr, transport{incoming, stream.send, stream.keepAlive})
}

func (s *HTTPServer) postToSSE(w http.ResponseWriter, r *http.Request) {
	stored, found := s.sessions.Load(r.URL.Query().Get(sessionParameter))
	if !found {
		http.Error(w, "There is no such session.", http.StatusNotFound)
		return
	}
	messages := readMessages(w, r)
	if messages == nil {
		return
	}
	for _, message := range messages {
		if !s.deliver(stored.(*sseSession), message) {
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
	case <-session.ended:
		return false
	case <-s.gateway.draining.Done():
		return false
	}
}
