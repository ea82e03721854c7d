package server

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"

	"mcp-cli/internal/rawjson"
)

// Faults of servers that people have met.
var (
	nullErrorIDs = newFault("null-error-ids") // gives no id to an error, on stdio
	framed       = newFault("framed")         // writes frames with a Content-Length on stdio
	// balanced sets two cookies with the handshake, and answers 404 to other requests that lack one.
	// The second gets a new value with each call.
	balanced = newFault("balanced")
)

// writeStdout writes one message on stdio.
func (s *server) writeStdout(p payload) {
	if !s.faults[nullErrorIDs] && !s.faults[framed] {
		p.between("", "\n").writeTo(os.Stdout)
		return
	}
	var written bytes.Buffer
	p.writeTo(&written)
	body := written.Bytes()
	if s.faults[nullErrorIDs] && rawjson.Get(body, "error").Exists() {
		body = rawjson.Members(body).With("id", nil).JSON()
	}
	if s.faults[framed] {
		fmt.Printf("Content-Length: %d\r\nContent-Type: application/json\r\n\r\n%s", len(body), body)
	} else {
		fmt.Printf("%s\n", body)
	}
}

func (s *server) withBalancer(handle transport) transport {
	if !s.faults[balanced] {
		return handle
	}
	var calls atomic.Int64
	ticket := func() string { return "secret-ticket-" + strconv.FormatInt(calls.Load(), 10) }
	return func(w http.ResponseWriter, r *http.Request, m message) {
		if m.method == "initialize" || m.method == "server/discover" {
			w.Header().Add("Set-Cookie", "route=secret-node; Path=/")
		} else if cookies := r.Header.Get("Cookie"); cookies != "route=secret-node; ticket="+ticket() {
			http.Error(w, "Session not found with "+cookies, http.StatusNotFound)
			return
		}
		if m.method == "tools/call" {
			calls.Add(1)
		}
		w.Header().Add("Set-Cookie", "ticket="+ticket()+"; HttpOnly")
		handle(w, r, m)
	}
}
