package session

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// peer matches the answers on a connection to their requests.
type peer struct {
	transport mcp.Connection
	// receive gets the server's own requests and notifications, in order.
	receive func(*peer, *jsonrpc.Request)
	// writeLock holds a token while a message is written. It is nil if the
	// transport can write several at once.
	writeLock chan struct{}
	replies   replyQueue
	trace     *wire.Trace // may be nil

	mu       sync.Mutex
	lastID   int64
	pending  map[string]*inFlight
	nameless namelessErrors

	broken chan struct{}
	cause  error // set before broken is closed
}

// newPeer starts reading from a connection, until that is closed or fails.
func newPeer(transport mcp.Connection, firstID int64, receive func(*peer, *jsonrpc.Request), trace *wire.Trace) *peer {
	p := &peer{
		transport: transport,
		receive:   receive,
		trace:     trace,
		lastID:    firstID - 1,
		pending:   map[string]*inFlight{},
		broken:    make(chan struct{}),
	}
	p.replies.write = p.write
	if wire.IsStream(transport) {
		p.writeLock = make(chan struct{}, 1)
	}
	go p.read()
	return p
}

func (p *peer) read() {
	defer close(p.broken)
	for {
		message, err := p.transport.Read(context.Background())
		if err != nil {
			p.cause = err
			return
		}
		p.trace.Message(wire.Received, message)
		switch message := message.(type) {
		case *jsonrpc.Request:
			if message.Method == "notifications/cancelled" {
				p.endSubscription(message.Params)
			}
			p.receive(p, message)
		case *jsonrpc.Response:
			if !message.ID.IsValid() {
				p.takeNameless(message.Error)
			} else if answer := p.remove(message.ID, true); answer != nil {
				answer <- message
			}
		}
	}
}

// endSubscription answers a subscription that the server has cancelled, since
// its real answer may never come. A cancellation with any other id is about one
// of the server's own requests.
func (p *peer) endSubscription(params json.RawMessage) {
	key := rawjson.Get(params, "requestId").String()
	p.mu.Lock()
	defer p.mu.Unlock()
	if request := p.pending[key]; request != nil && request.method == listenMethod {
		delete(p.pending, key)
		request.answer <- &jsonrpc.Response{Result: json.RawMessage("{}")}
	}
}

func (p *peer) isBroken() bool { return isClosed(p.broken) }

// forget removes a pending request, and returns the channel for its answer. It
// returns nil if the request is not pending.
func (p *peer) forget(id jsonrpc.ID) chan *jsonrpc.Response { return p.remove(id, false) }

func (p *peer) remove(id jsonrpc.ID, isAnswered bool) chan *jsonrpc.Response {
	p.mu.Lock()
	defer p.mu.Unlock()
	request := p.pending[wire.Key(id)]
	if request == nil {
		return nil
	}
	delete(p.pending, wire.Key(id))
	p.clearSuspect(request, isAnswered)
	return request.answer
}

// callOf returns the call that an unanswered request is part of, or nil.
func (p *peer) callOf(id jsonrpc.ID) *activeCall {
	p.mu.Lock()
	defer p.mu.Unlock()
	if request := p.pending[wire.Key(id)]; request != nil {
		return request.call
	}
	return nil
}

// lockWrites waits until no other message is being written. It returns false,
// without the lock, if giveUp is closed first.
func (p *peer) lockWrites(giveUp <-chan struct{}) bool {
	if p.writeLock == nil {
		return true
	}
	select {
	case p.writeLock <- struct{}{}:
		return true
	case <-giveUp:
		return false
	}
}

func (p *peer) unlockWrites() {
	if p.writeLock != nil {
		<-p.writeLock
	}
}

// write sends a message that gets no answer. On a stream it ignores ctx, and
// waits for as long as the server does not read.
func (p *peer) write(ctx context.Context, message jsonrpc.Message) error {
	p.lockWrites(nil)
	defer p.unlockWrites()
	p.noteUnanswerable(message)
	return p.writeTraced(ctx, message)
}

// writeTraced needs the lock on writes.
func (p *peer) writeTraced(ctx context.Context, message jsonrpc.Message) error {
	p.trace.Message(wire.Sent, message)
	return p.transport.Write(p.trace.Attach(ctx), message)
}

// send is write, but returns when ctx ends.
func (p *peer) send(ctx context.Context, message jsonrpc.Message) error {
	written := make(chan error, 1)
	go func() { written <- p.write(ctx, message) }()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
