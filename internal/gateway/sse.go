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

func (s *Site) serveSSE(w http.ResponseWriter, r *http.Request) {
	leave, admitted := admit(s.gateway.streams)
	if !admitted {
		reply(w, http.StatusTooManyRequests, &jsonrpc.Response{Error: errBusy()})
		return
	}
	defer leave()
	id, incoming := rand.Text(), make(chan jsonrpc.Message)
	s.sessions.Store(id, &sseSession{incoming, r.Context().Done()})
	defer s.sessions.Delete(id)

	stream := &eventStream{w: w}
	if stream.write("event: endpoint\ndata: /sse?"+sessionParameter+"="+id+"\n", nil) != nil {
		return
	}
	s.gateway.serveClient(r.Context(), r.RemoteAddr, transport{incoming, stream.send, stream.keepAlive})
}

func (s *Site) postToSSE(w http.ResponseWriter, r *http.Request) {
	stored, found := s.sessions.Load(r.URL.Query().Get(sessionParameter))
	if !found {
		http.Error(w, "There is no such session.", http.StatusNotFound)
		return
	}
	session, messages := stored.(*sseSession), readMessages(w, r)
	for _, message := range messages {
		select {
		case session.incoming <- message:
			continue
		case <-session.ended:
		case <-s.gateway.draining.Done():
		}
		http.Error(w, "The session is ending.", http.StatusNotFound)
		return
	}
	if messages != nil {
		w.WriteHeader(http.StatusAccepted)
	}
}
