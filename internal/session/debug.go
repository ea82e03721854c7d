package session

import (
	"bytes"
	"sync"
)

func (s *Session) debugf(format string, args ...any) {
	if s.options.Debug != nil {
		s.options.Debug(format, args...)
	}
}

func (s *Session) debugStderr(line string) {
	if s.options.StderrLine != nil {
		s.options.StderrLine(line)
		return
	}
	s.debugf("stderr: %s", line)
}

// stderrEcho passes a server's stderr to the debug output in whole lines, so
// that no secret escapes redaction by being split between two writes.
type stderrEcho struct {
	session *Session
	mu      sync.Mutex
	partial []byte
}

func (e *stderrEcho) Write(p []byte) (int, error) {
	const maxLineLength = 64 << 10
	if stderr := e.session.options.Stderr; stderr != nil {
		_, _ = stderr.Write(p)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for piece := range bytes.Lines(p) {
		if len(e.partial) < maxLineLength {
			e.partial = append(e.partial, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			e.session.debugStderr(string(bytes.TrimRight(e.partial, "\r\n")))
			e.partial = e.partial[:0]
		}
	}
	return len(p), nil
}
