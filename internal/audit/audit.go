// Package audit records an agent's calls and refusals in a private file of bounded size.
//
// A call has two lines with one id: the first is written before it is sent, and the second has its outcome.
package audit

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/adrg/xdg"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
)

const (
	version = 1
	// maxFileBytes bounds the file, and the one before it.
	maxFileBytes = 8 << 20
	// maxFieldLength bounds what a caller chooses, such as a tool's name.
	maxFieldLength = 300
	// unfinished is the outcome of a call that is still running, or whose command was killed.
	unfinished = "unfinished"
)

func currentPath() string { return filepath.Join(xdg.StateHome, "mcp-cli", "audit.jsonl") }

func previousPath() string { return currentPath() + ".1" }

// Log records for one process. A nil Log records nothing. It is safe for concurrent use.
type Log struct {
	// Peer is "cli", or "stdio" for a gateway's client.
	Peer    string
	Session string
	// Warn is told once if the file cannot be written.
	Warn func(message string)

	warned sync.Once
}

// Call is what was asked for.
type Call struct {
	Server string
	// Tool is the whole address, or the verb of a command that has none.
	Tool      string
	Arguments json.RawMessage
	// Redact hides the server's secrets. It may be nil.
	Redact     func(string) string
	IsApproved bool
}

// errRecorded is a cause of the errors that have their line already.
var errRecorded = errors.New("it is in the audit")

// Start records a call that is about to be sent. Finish records its outcome, and returns its error.
func (l *Log) Start(call Call) (finish func(result json.RawMessage, err error) error) {
	if l == nil {
		return func(_ json.RawMessage, err error) error { return err }
	}
	id, started := strconv.FormatUint(rand.Uint64(), 36), time.Now()
	file := l.open()
	l.write(file, l.line(call, unfinished).With("id", id))
	return func(result json.RawMessage, err error) error {
		defer file.Close()
		l.write(file, rawjson.Object{}.With("version", version).With("id", id).
			With("outcome", Outcome(result, err)).With("ms", time.Since(started).Milliseconds()))
		if _, hasCode := errors.AsType[*fault.Error](err); !hasCode {
			return err
		}
		return fault.From(err).Because(errors.Join(errRecorded, err))
	}
}

// Refuse records a call or a command that was not sent, unless its error came from Start's finish.
func (l *Log) Refuse(call Call, err error) {
	if l == nil || errors.Is(err, errRecorded) {
		return
	}
	file := l.open()
	defer file.Close()
	l.write(file, l.line(call, Outcome(nil, err)))
}

// Outcome returns "ok", or the code of a call's failure.
func Outcome(result json.RawMessage, err error) string {
	switch {
	case err != nil:
		return string(fault.From(err).Code)
	case protocol.IsError(result):
		return string(fault.ToolExecutionFailed)
	case rawjson.Get(result, "resultType").Str == "input_required":
		return string(fault.InputRequired)
	}
	return "ok"
}

func (l *Log) line(call Call, outcome string) rawjson.Object {
	redact := call.Redact
	if redact == nil {
		redact = func(s string) string { return s }
	}
	folder, _ := syscall.Getwd()
	return rawjson.Object{}.With("version", version).With("time", time.Now().UTC().Format(time.RFC3339Nano)).
		With("peer", l.Peer).With("server", text.Clip(call.Server, maxFieldLength)).
		With("tool", text.Clip(redact(call.Tool), maxFieldLength)).With("outcome", outcome).With("ms", 0).
		With("folder", folder).With("session", text.Clip(l.Session, maxFieldLength)).
		With("approved", call.IsApproved).With("arguments", maskedArguments(call.Arguments, redact))
}

// open returns the file to append to, or nil after a warning.
func (l *Log) open() *os.File {
	file, err := openForAppending()
	if errors.Is(err, os.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(currentPath()), 0o700); err == nil {
			file, err = openForAppending()
		}
	}
	if err == nil && isFull(file.Stat()) {
		_ = file.Close()
		if err = rotate(); err == nil {
			file, err = openForAppending()
		}
	}
	if err != nil {
		l.warn(err)
		return nil
	}
	return file
}

func openForAppending() (*os.File, error) {
	return os.OpenFile(currentPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
}

func isFull(info os.FileInfo, err error) bool { return err == nil && info.Size() >= maxFileBytes }

// rotate makes the full file the previous one. The lock keeps a second process from doing so to its successor.
func rotate() error {
	waiting, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	unlock, err := store.Lock(waiting, currentPath()+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if !isFull(os.Stat(currentPath())) {
		return nil
	}
	return os.Rename(currentPath(), previousPath())
}

// write appends a line in one system call, so that processes do not mix theirs.
func (l *Log) write(file *os.File, line rawjson.Object) {
	if file == nil {
		return
	}
	if _, err := file.Write(append(line.JSON(), '\n')); err != nil {
		l.warn(err)
	}
}

func (l *Log) warn(err error) {
	l.warned.Do(func() { l.Warn("calls are missing from the audit: " + err.Error()) })
}
