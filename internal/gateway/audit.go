package gateway

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"mcp-cli/internal/audit"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

const (
	// maxAuditBacklog is how many lines may wait for the reader of a pipe.
	maxAuditBacklog = 4096
	// maxAuditWait is how long the gateway waits for that reader, as it starts and as it ends.
	maxAuditWait = time.Second
)

// Audit is a file with a JSON line for each call. It never holds arguments.
type Audit struct {
	file   io.Writer
	warn   func(string)
	warned sync.Once

	// backlog is nil for a plain file, which has a call's line before the client has its answer. A pipe or a
	// device may stall, so its lines wait here. A nil line ends the writing, and closes written.
	backlog chan []byte
	written chan struct{}
	// lost counts the lines that found no room, until a warning tells of them.
	lost atomic.Int64
}

// OpenAudit appends to the file at path, which it creates as a private one.
func OpenAudit(path string, warn func(string)) (*Audit, error) {
	a := &Audit{warn: warn}
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		return a, a.open(path)
	}
	a.backlog, a.written = make(chan []byte, maxAuditBacklog), make(chan struct{})
	opened := make(chan error, 1)
	go func() {
		defer close(a.written)
		opened <- a.open(path) // A named pipe blocks here until it has a reader.
		for line := <-a.backlog; line != nil; line = <-a.backlog {
			a.write(line)
		}
	}()
	select {
	case err := <-opened:
		return a, err
	case <-time.After(maxAuditWait):
		return a, nil
	}
}

func (a *Audit) open(path string) (err error) {
	if a.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return fault.New(fault.Usage, "cannot write %s: %v", path, fault.Reason(err)).
			Suggest("give --audit a file in a folder that you can write")
	}
	return nil
}

// record appends a call's line, and never waits for a reader. A nil Audit records nothing.
func (a *Audit) record(started time.Time, req *clientRequest, tool string, result json.RawMessage, err error) {
	if a == nil {
		return
	}
	fields := rawjson.Object{}.With("time", started.UTC().Format(time.RFC3339Nano)).With("peer", req.peer)
	if req.account.name != "" {
		fields = fields.With("client", req.account.name)
	}
	fields = fields.With("tool", text.Clip(tool, 300)).
		With("outcome", audit.Outcome(result, err)).
		With("ms", time.Since(started).Milliseconds())
	line := append(fields.JSON(), '\n')
	if a.backlog == nil {
		a.write(line)
		return
	}
	select {
	case a.backlog <- line:
	default:
		if a.lost.Add(1) == 1 {
			time.AfterFunc(lossReportDelay, a.reportLost)
		}
	}
}

func (a *Audit) write(line []byte) {
	if _, err := a.file.Write(line); err != nil {
		a.warned.Do(func() { a.warn("calls are missing from the audit: " + err.Error()) })
	}
}

func (a *Audit) reportLost() {
	if lost := a.lost.Swap(0); lost > 0 {
		a.warn(fmt.Sprintf("calls are missing from the audit: its reader did not take %d in time", lost))
	}
}

// close gives a pipe's reader a moment for the lines that wait. It accepts a nil Audit.
func (a *Audit) close() {
	if a == nil || a.backlog == nil {
		return
	}
	backlog, late := a.backlog, time.After(maxAuditWait)
	for {
		select {
		case backlog <- nil:
			backlog = nil
		case <-a.written:
			a.reportLost()
			return
		case <-late:
			a.lost.Add(int64(len(a.backlog)))
			a.reportLost()
			return
		}
	}
}
