package server

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
)

const (
	sessionHeader  = "Mcp-Session-Id"
	revisionHeader = "Mcp-Protocol-Version"
)

// streamable is the streamable HTTP transport.
func (s *server) streamable(w http.ResponseWriter, r *http.Request, m message) {
	modern := m.isModern() && s.speaksModern()
	switch {
	case r.Method == http.MethodGet && s.faults[holdGet]:
		<-r.Context().Done()
	case r.Method == http.MethodGet && s.full:
		s.serveStandalone(w, r)
	case r.Method == http.MethodDelete:
		s.sessions.Delete(r.Header.Get(sessionHeader))
	case r.Method != http.MethodPost:
		http.Error(w, "Method not allowed", http.StatusMethodNotAllowed)
	case modern && !headersMatchBody(r.Header, m):
		refuse(w, m, failure{Code: headerMismatch, Message: "Header mismatch"})
	case modern, len(s.legacyRevisions()) == 0, m.method == "server/discover" && s.faults[discoverSilent]:
		s.post(w, r, m, new(peer))
	case m.method == "initialize":
		id := rand.Text()
		client := new(peer)
		s.sessions.Store(id, client)
		w.Header().Set(sessionHeader, id)
		s.post(w, r, m, client)
	default:
		s.postInSession(w, r, m)
	}
}

func headersMatchBody(header http.Header, m message) bool {
	name := header.Get("Mcp-Name")
	if encoded, found := strings.CutPrefix(name, "=?base64?"); found {
		decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, "?="))
		name = string(decoded)
	} else if strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) {
		return false
	}
	return header.Get(revisionHeader) == m.meta("protocolVersion").Str && header.Get("Mcp-Method") == m.method &&
		name == m.routingName()
}

// routingName is what the Mcp-Name header must repeat.
func (m message) routingName() string {
	if strings.HasPrefix(m.method, "tasks/") {
		return m.params.Get("taskId").Str
	}
	if m.method == "skills/get" || m.method == "resources/directory/read" { // Their extension defines no header.
		return ""
	}
	return m.params.Get("name").Str + m.params.Get("uri").Str
}

// serveStandalone allows one stream a session, as the reference SDKs do.
func (s *server) serveStandalone(w http.ResponseWriter, r *http.Request) {
	client, known := s.sessions.Load(r.Header.Get(sessionHeader))
	if !known {
		http.Error(w, "Session not found", http.StatusNotFound)
		return
	}
	events := newEventStream(w)
	defer events.close()
	send := events.send
	standalone := &client.(*peer).standalone
	if !standalone.CompareAndSwap(nil, &send) {
		http.Error(w, "Conflict: only one stream is allowed", http.StatusConflict)
		return
	}
	defer standalone.Store(nil)
	events.open()
	<-r.Context().Done()
}

func (s *server) postInSession(w http.ResponseWriter, r *http.Request, m message) {
	id := r.Header.Get(sessionHeader)
	if m.method == "tools/call" && s.forgetsSession() {
		s.sessions.Delete(id)
	}
	client, known := s.sessions.Load(id)
	switch {
	case id == "", !known && s.faults[forgetWith400]:
		http.Error(w, "Bad Request: no session", http.StatusBadRequest)
	case !known:
		http.Error(w, "Session not found", http.StatusNotFound)
	case !slices.Contains(s.revisions, r.Header.Get(revisionHeader)):
		http.Error(w, "Bad Request: unsupported protocol version", http.StatusBadRequest)
	default:
		s.post(w, r, m, client.(*peer))
	}
}

// forgetsSession reports whether a fault ends the session at this call.
func (s *server) forgetsSession() bool {
	if s.faults[forgetAlways] {
		return true
	}
	return s.faults[forgetSession] && !s.forgot.Swap(true)
}

// post answers one message, as JSON or on an event stream.
func (s *server) post(w http.ResponseWriter, r *http.Request, m message, from *peer) {
	var last payload // A JSON body has room only for the answer.
	accepted := s.accept(from, m, func(p payload) { last = p })
	switch {
	case accepted == nil:
		w.WriteHeader(http.StatusAccepted)
		return
	case accepted.refused != nil && accepted.refused.Code == unsupportedRevision:
		refuse(w, m, *accepted.refused)
		return
	case m.isModern(): // Hanging up is how a modern client cancels.
		defer context.AfterFunc(r.Context(), accepted.cancel)()
	}
	if !m.isModern() && m.method == "tasks/result" { // Its questions go to whoever asks next.
		defer context.AfterFunc(r.Context(), accepted.cancel)()
	}
	if s.stream || m.method == "subscriptions/listen" || s.full && mayStream(m.method) {
		events := newEventStream(w)
		defer events.close()
		accepted.send = events.send
	} else {
		w.Header().Set("Content-Type", "application/json")
	}
	accepted.answer()
	last.writeTo(w)
}

// mayStream reports whether other messages may come before a method's answer.
func mayStream(method string) bool {
	return slices.Contains([]string{"tools/call", "resources/read", "prompts/get", "tasks/result"}, method)
}

func refuse(w http.ResponseWriter, m message, reason failure) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	response(m.id, reason).writeTo(w)
}
