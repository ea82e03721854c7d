package server

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"
)

// Faults for tests that must know where each call ran.
var (
	// traced adds traceTool.
	traced = newFault("traced")
	// stallOnFile stops reading stdin in the middle of a long line, for as long as Journal.StallFile exists.
	// It writes to that file once it has stopped.
	stallOnFile = newFault("stall-on-file")
)

// traceTool records "ran TOKEN INSTANCE". An instance is a stdio connection or an HTTP session.
var traceTool = tool{
	"trace", "Returns its token and the instance that ran it, and then that many more lines of 100 bytes.",
	`"token":{"type":"string"},"lines":{"type":"integer"},"padding":{"type":"string"},` +
		`"status":{"type":"integer"},"forget":{"type":"boolean"}`,
	trace,
}

// instanceNames holds a random name for each *peer.
var instanceNames sync.Map

func trace(r *request) any {
	instance, _ := instanceNames.LoadOrStore(r.from, rand.Text())
	line := r.arg("token").Str + " " + instance.(string)
	r.record("ran %s", line)
	return text(line + "\n" + strings.Repeat(bigLine, int(r.arg("lines").Int())))
}

// withTraceFaults acts on two arguments of traceTool once the call has run: "forget" ends the session, and
// "status" replaces the answer.
func (s *server) withTraceFaults(handle transport) transport {
	return func(w http.ResponseWriter, r *http.Request, m message) {
		if !s.faults[traced] || m.method != "tools/call" {
			handle(w, r, m)
			return
		}
		answer := httptest.NewRecorder()
		handle(answer, r, m)
		hasRun := answer.Code == http.StatusOK
		if hasRun && m.params.Get("arguments.forget").Bool() {
			s.sessions.Delete(r.Header.Get(sessionHeader))
			s.record("forgot a session")
		}
		if status := int(m.params.Get("arguments.status").Int()); hasRun && status != 0 {
			s.record("sent %d after a call", status)
			http.Error(w, http.StatusText(status), status)
			return
		}
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}
}

// StallFile is the path of the file that the fault stall-on-file waits on.
func (j Journal) StallFile() string { return string(j) + ".stall" }

// fileStall is stdin under the fault stall-on-file.
type fileStall struct {
	stdin io.Reader
	path  string
}

func (f fileStall) Read(buffer []byte) (int, error) {
	count, err := f.stdin.Read(buffer)
	if count < len(buffer) {
		return count, err
	}
	for f.mark() {
		time.Sleep(20 * time.Millisecond)
	}
	return count, err
}

// mark writes to the file, and reports whether that exists.
func (f fileStall) mark() bool {
	file, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	must(file.WriteString("stalled"))
	check(file.Close())
	return true
}
