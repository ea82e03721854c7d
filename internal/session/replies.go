package session

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// UnansweredNotification is the method under which a Listener is told, at the end
// of a call, that a server's requests were dropped. Its params hold their count.
const UnansweredNotification = "notifications/mcp-cli/unanswered"

// UnansweredWarning puts an UnansweredNotification in words.
func UnansweredWarning(server string, notification *jsonrpc.Request) string {
	count := rawjson.Get(notification.Params, "count").Int()
	return fmt.Sprintf("%s sent too many requests at once; %d were dropped or refused", server, count)
}

const (
	// maxQueuedReplyBytes bounds the responses that wait for a server to take them.
	maxQueuedReplyBytes = 8 << 20
	// replyOverhead is about what a queued response takes beside its text.
	replyOverhead = 256
	// maxReplyWriters bounds the responses that are being sent at once.
	maxReplyWriters = 8
	// respondTimeout bounds the wait for a response to be sent.
	respondTimeout = 5 * time.Second
)

// replyQueue sends the responses to a server's requests. It never holds up the
// reading of that server, which may not read until its own writes are done.
type replyQueue struct {
	write func(context.Context, jsonrpc.Message) error
	// isStalled is set from a send that has timed out until a write succeeds.
	isStalled atomic.Bool

	mu      sync.Mutex
	waiting []queuedReply
	bytes   int // of waiting
	writers int
}

type queuedReply struct {
	response *jsonrpc.Response
	size     int
	// written may be nil.
	written chan<- struct{}
}

// add queues a response, or returns false if the queue is full. It closes written,
// unless that is nil, once the response is written.
func (q *replyQueue) add(response *jsonrpc.Response, written chan<- struct{}) bool {
	size := replyOverhead + len(wire.Key(response.ID)) + len(response.Result)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bytes >= maxQueuedReplyBytes {
		return false
	}
	q.bytes += size
	q.waiting = append(q.waiting, queuedReply{response, size, written})
	if q.writers < maxReplyWriters {
		q.writers++
		go q.drain(q.removeFirst())
	}
	return true
}

// send is add, but waits for the write unless the server has stopped reading.
func (q *replyQueue) send(response *jsonrpc.Response) bool {
	written := make(chan struct{})
	if !q.add(response, written) {
		return false
	}
	if q.isStalled.Load() {
		return true
	}
	select {
	case <-written:
	case <-time.After(respondTimeout):
		q.isStalled.Store(true)
	}
	return true
}

// drain writes a reply, and then the waiting ones until there are none.
func (q *replyQueue) drain(reply queuedReply) {
	for found := true; found; reply, found = q.next() {
		ctx, cancel := context.WithTimeout(context.Background(), respondTimeout)
		if q.write(ctx, reply.response) == nil {
			q.isStalled.Store(false)
		}
		cancel()
		if reply.written != nil {
			close(reply.written)
		}
	}
}

// next returns the reply for a writer whose write has ended. If there is none, the writer must end.
func (q *replyQueue) next() (_ queuedReply, found bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		q.waiting = nil
		q.writers--
		return queuedReply{}, false
	}
	return q.removeFirst(), true
}

// removeFirst needs the lock.
func (q *replyQueue) removeFirst() queuedReply {
	first := q.waiting[0]
	q.waiting[0] = queuedReply{}
	q.waiting = q.waiting[1:]
	q.bytes -= first.size
	return first
}

// countUnanswered notes a dropped request of the server in each open call, since
// any of them may be the one that waits for its response.
func (s *Session) countUnanswered() {
	s.calls.Lock()
	defer s.calls.Unlock()
	for call := range s.calls.open {
		call.unanswered++
	}
}

// reportUnanswered tells the caller of a call that has ended what countUnanswered noted.
func (c *activeCall) reportUnanswered() {
	if c.unanswered > 0 {
		params := rawjson.Object{}.With("count", c.unanswered)
		c.Notify(&jsonrpc.Request{Method: UnansweredNotification, Params: params.JSON()})
	}
}
