package relay

import (
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// mostBacklog bounds the bytes of notifications that wait for one caller.
const mostBacklog = 16 << 20

// outbox keeps a caller that does not read from holding up the others.
type outbox struct {
	mu       sync.Mutex
	messages []jsonrpc.Message
	backlog  int
	filled   chan struct{}
}

// put queues a message that must arrive.
func (o *outbox) put(message jsonrpc.Message) {
	o.mu.Lock()
	o.messages = append(o.messages, message)
	o.mu.Unlock()
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

// offer queues a notification, unless the caller is far behind.
func (o *outbox) offer(notification *jsonrpc.Request) {
	o.mu.Lock()
	hasRoom := o.backlog < mostBacklog
	o.backlog += len(notification.Method) + len(notification.Params)
	o.mu.Unlock()
	if hasRoom {
		o.put(notification)
	}
}

// take waits, and returns all that is queued.
func (o *outbox) take() (messages []jsonrpc.Message) {
	<-o.filled
	o.mu.Lock()
	defer o.mu.Unlock()
	messages, o.messages, o.backlog = o.messages, nil, 0
	return messages
}
