package gateway

import (
	"encoding/json"
	"os"
	"sync"
	"time"

	"mcp-cli/internal/audit"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// Audit is a file with a JSON line for each call. It never holds arguments.
type Audit struct {
	file   *os.File
	warn   func(string)
	warned sync.Once
}

// OpenAudit appends to the file at path, which it creates as a private one.
func OpenAudit(path string, warn func(string)) (*Audit, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fault.New(fault.Usage, "cannot write %s: %v", path, fault.Reason(err)).
			Suggest("give --audit a file in a folder that you can write")
	}
	return &Audit{file: file, warn: warn}, nil
}

// record appends a call's line. A nil Audit records nothing.
func (a *Audit) record(started time.Time, peer, tool string, result json.RawMessage, err error) {
	if a == nil {
		return
	}
	line := rawjson.Object{}.
		With("time", started.UTC().Format(time.RFC3339Nano)).
		With("peer", peer).
		With("tool", text.Clip(tool, 300)).
		With("outcome", audit.Outcome(result, err)).
		With("ms", time.Since(started).Milliseconds())
	if _, err := a.file.Write(append(line.JSON(), '\n')); err != nil {
		a.warned.Do(func() { a.warn("calls are missing from the audit: " + err.Error()) })
	}
}
