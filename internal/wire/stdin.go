package wire

import (
	"os"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/proc"
)

// trackedStdin is a server's stdin that remembers where the last requests began.
// A server that dies takes a moment to close its pipes, and a request written in
// that moment is still there to prove that it never ran.
type trackedStdin struct {
	pipe *os.File
	// Mutex is held while a message is written.
	sync.Mutex
	written  int64
	requests []writtenRequest
}

type writtenRequest struct {
	id     jsonrpc.ID
	offset int64
}

func (s *trackedStdin) Write(p []byte) (int, error) {
	n, err := s.pipe.Write(p)
	s.written += int64(n)
	return n, err
}

func (s *trackedStdin) Close() error { return s.pipe.Close() }

// begin notes that a request is written next.
func (s *trackedStdin) begin(id jsonrpc.ID) {
	const maxTracked = 128
	s.requests = append(s.requests[max(0, len(s.requests)-maxTracked):], writtenRequest{id, s.written})
}

// takeUnread removes and returns the last request, if the server read none of it.
func (s *trackedStdin) takeUnread() (id jsonrpc.ID, found bool) {
	if !s.TryLock() { // The write under way reports its own failure.
		return id, false
	}
	defer s.Unlock()
	last := len(s.requests) - 1
	if last < 0 || s.requests[last].offset < s.written-int64(proc.Unread(s.pipe)) {
		return id, false
	}
	id = s.requests[last].id
	s.requests = s.requests[:last]
	return id, true
}
