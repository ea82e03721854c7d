package wire

import (
	"bytes"
	"sync"
)

const tailSize = 64 << 10

// Tail keeps the end of what is written to it.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p[max(0, len(p)-2*tailSize):]...)
	if len(t.data) >= 2*tailSize {
		end := t.data[len(t.data)-tailSize:]
		if _, wholeLines, _ := bytes.Cut(end, []byte("\n")); len(wholeLines) > 0 {
			end = wholeLines
		}
		t.data = append(t.data[:0], end...)
	}
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}
