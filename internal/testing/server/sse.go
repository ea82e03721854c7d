package server

import (
	"crypto/rand"
	"net/http"
)

type sseSession struct {
	peer
	*eventStream
}

// legacySSE is the HTTP+SSE transport of 2024-11-05.
func (s *server) legacySSE(w http.ResponseWriter, r *http.Request, m message) {
	found, known := s.sessions.Load(r.URL.Query().Get("session"))
	switch {
	case r.Method == http.MethodGet:
		id := rand.Text()
		session := &sseSession{eventStream: newEventStream(w)}
		send := session.send
		session.standalone.Store(&send)
		s.sessions.Store(id, session)
		defer session.close()
		session.event("endpoint", verbatim("/messages?session="+id))
		<-r.Context().Done()
	case known:
		session := found.(*sseSession)
		if accepted := s.accept(&session.peer, m, session.send); accepted != nil {
			go accepted.answer()
		}
		w.WriteHeader(http.StatusAccepted)
	default:
		http.Error(w, "Cannot POST "+r.URL.Path, http.StatusNotFound)
	}
}
