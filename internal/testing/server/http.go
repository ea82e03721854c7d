package server

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
)

// A transport handles one HTTP request. Only a POST has a message.
type transport func(http.ResponseWriter, *http.Request, message)

func (s *server) serveHTTP(handle transport) {
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.record("http %s %s%s", r.Method, r.RequestURI, headerList(r.Header))
		body, _ := io.ReadAll(r.Body)
		m, valid := parseMessage(body)
		switch {
		case s.redirectTo != "":
			http.Redirect(w, r, s.redirectTo, http.StatusTemporaryRedirect)
		case s.status != 0 && (s.statusOn == "" || s.statusOn == m.method):
			s.record("%v", m)
			w.WriteHeader(s.status)
			verbatim(s.body).writeTo(w)
		case r.Method == http.MethodPost && !valid:
			http.Error(w, "not JSON-RPC", http.StatusBadRequest)
		default:
			handle(w, r, m)
		}
	}))
	fmt.Println(listening.URL + "/mcp")
	must(io.Copy(io.Discard, os.Stdin))
}

func headerList(header http.Header) string {
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(header)) {
		fmt.Fprintf(&list, " [%s: %s]", name, strings.Join(header[name], ", "))
	}
	return list.String()
}

// eventStream is a response that any goroutine may send events on.
type eventStream struct {
	mu sync.Mutex
	w  http.ResponseWriter // nil once the handler has returned
}

func newEventStream(w http.ResponseWriter) *eventStream {
	w.Header().Set("Content-Type", "text/event-stream")
	return &eventStream{w: w}
}

func (e *eventStream) event(name string, data payload) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.w != nil {
		data.between("event: "+name+"\ndata: ", "\n\n").writeTo(e.w)
		_ = http.NewResponseController(e.w).Flush()
	}
}

// open sends the headers.
func (e *eventStream) open() {
	e.mu.Lock()
	defer e.mu.Unlock()
	_ = http.NewResponseController(e.w).Flush()
}

func (e *eventStream) send(p payload) { e.event("message", p) }

func (e *eventStream) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.w = nil
}
