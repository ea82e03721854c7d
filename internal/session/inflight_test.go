package session

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/wire"
)

// stallingTransport leads to a fakeServer that can stop reading.
type stallingTransport struct {
	server *fakeServer
	net.Conn
	stalled sync.RWMutex
	// blocked counts the writes that wait for the end of a stall.
	blocked atomic.Int64
}

func (s *stallingTransport) Connect(context.Context) (mcp.Connection, error) {
	var serverEnd net.Conn
	s.Conn, serverEnd = net.Pipe()
	go s.server.serveStream(wire.NewStream(serverEnd, serverEnd, io.Discard))
	return wire.NewStream(s, s, io.Discard), nil
}

func (s *stallingTransport) Write(p []byte) (int, error) {
	s.blocked.Add(1)
	s.stalled.RLock()
	s.blocked.Add(-1)
	defer s.stalled.RUnlock()
	return s.Conn.Write(p)
}

// stall blocks all writes to the server until resume is called.
func (s *stallingTransport) stall(t *testing.T) (resume func()) {
	s.stalled.Lock()
	resume = sync.OnceFunc(s.stalled.Unlock)
	t.Cleanup(resume)
	return resume
}

func (s *stallingTransport) awaitBlockedWrite(t *testing.T) {
	waitUntil(t, "a write is blocked", func() bool { return s.blocked.Load() > 0 })
}

func openStalling(t *testing.T, server *fakeServer) (*Session, *stallingTransport) {
	transport := &stallingTransport{server: server}
	return open(t, newEntry(), Options{Transport: transport, AcceptsQuestions: true}), transport
}

// callBriefly makes a call that times out unless it is answered at once.
func callBriefly(t *testing.T, s *Session, name string) error {
	ctx, cancel := withTimeout(t.Context(), 20*time.Millisecond, moreTimeAdvice)
	defer cancel()
	_, err := call(ctx, s, name)
	return err
}

func TestAQueuedCallIsDroppedWithItsCaller(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	s, transport := openStalling(t, server)
	resume := transport.stall(t)

	ctx, interrupt := context.WithCancel(t.Context())
	started := callInBackground(ctx, s, "started")
	transport.awaitBlockedWrite(t)
	patient := callInBackground(t.Context(), s, "patient")

	failure := wantFault(t, callBriefly(t, s, "dropped"), fault.Timeout, "the call was not sent")
	wantEqual(t, "it may have run", strings.Contains(failure.Message, "may have run"), false)
	wantEqual(t, "suggestion", failure.Suggestion, moreTimeAdvice)
	interrupt()
	wantFault(t, (<-started).err, fault.Interrupted, "may have run")

	resume()
	must(t, (<-patient).err)
	waitUntil(t, "the started call is cancelled", func() bool { return server.count("notifications/cancelled") > 0 })
	must(t, s.Ping(t.Context()))
	calls, cancels := server.requests("tools/call"), server.requests("notifications/cancelled")
	wantEqual(t, "calls", len(calls), 2)
	wantEqual(t, "cancellations", len(cancels), 1)
	wantEqual(t, "cancelled id", wire.CancelledID(cancels[0]), calls[0].ID)
}

func TestADroppedLaterRoundMayHaveRun(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Modern, "")
	inFirstRound, mayAnswer := make(chan struct{}), make(chan struct{})
	server.handlers["tools/call"] = func(*fakeRequest) (string, error) {
		close(inFirstRound)
		<-mayAnswer
		return `{"resultType":"input_required","inputRequests":{"a":{"method":"roots/list"}}}`, nil
	}
	s, transport := openStalling(t, server)
	ctx, interrupt := context.WithCancel(t.Context())
	done := callInBackground(ctx, s, "asks")
	<-inFirstRound
	transport.stall(t)
	conn := s.current.Load()
	conn.start(t.Context(), "server/discover", nil)
	transport.awaitBlockedWrite(t)
	lastID := func() int64 {
		conn.mu.Lock()
		defer conn.mu.Unlock()
		return conn.lastID
	}
	before := lastID()
	close(mayAnswer)
	waitUntil(t, "the second round is queued", func() bool { return lastID() > before })
	interrupt()
	wantFault(t, (<-done).err, fault.Interrupted, "may have run")
}
