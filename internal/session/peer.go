package session

import (
	"context"
	"encoding/json"
	"sync"
	"time"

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

	mu      sync.Mutex
	lastID  int64
	pending map[string]*inFlight

	broken chan struct{}
	cause  error // set before broken is closed
}

// newPeer starts reading from a connection, until that is closed or fails.
func newPeer(transport mcp.Connection, firstID int64, receive func(*peer, *jsonrpc.Request)) *peer {
	p := &peer{
		transport: transport,
		receive:   receive,
		lastID:    firstID - 1,
		pending:   map[string]*inFlight{},
		broken:    make(chan struct{}),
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
		switch message := message.(type) {
		case *jsonrpc.Request:
			if message.Method == "notifications/cancelled" {
				p.endSubscription(message.Params)
			}
			p.receive(p, message)
		case *jsonrpc.Response:
			if answer := p.forget(message.ID); answer != nil {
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
	if request := p.pending[key]; request != nil && request.method == "subscriptions/listen" {
		delete(p.pending, key)
		request.answer <- &jsonrpc.Response{Result: json.RawMessage("{}")}
	}
}

func (p *peer) isBroken() bool { return isClosed(p.broken) }

// forget removes a pending request, and returns the channel for its answer. It
// returns nil if the request is not pending.
func (p *peer) forget(id jsonrpc.ID) chan *jsonrpc.Response {
	p.mu.Lock()
	defer p.mu.Unlock()
	request := p.pending[wire.Key(id)]
	if request == nil {
		return nil
	}
	delete(p.pending, wire.Key(id))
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

// inFlight is a request whose answer has not been taken yet.
type inFlight struct {
	peer    *peer
	id      jsonrpc.ID
	method  string
	answer  chan *jsonrpc.Response
	written chan struct{}
	call    *activeCall // may be nil
}

// start sends a request without waiting, even for a server that is not reading.
func (p *peer) start(ctx context.Context, method string, params json.RawMessage) *inFlight {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	id, _ := jsonrpc.MakeID(float64(p.lastID))
	request := &inFlight{
		peer:    p,
		id:      id,
		method:  method,
		answer:  make(chan *jsonrpc.Response, 1),
		written: make(chan struct{}),
		call:    activeCallIn(ctx),
	}
	p.pending[wire.Key(id)] = request
	go func() {
		defer close(request.written)
		if err := p.transport.Write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: params}); err != nil {
			if answer := p.forget(id); answer != nil {
				answer <- &jsonrpc.Response{Error: err}
			}
		}
	}()
	return request
}

// wait returns the answer. It may be called again after ctx has ended.
func (r *inFlight) wait(ctx context.Context) (json.RawMessage, error) {
	var response *jsonrpc.Response
	select {
	case response = <-r.answer:
		// Over HTTP+SSE the answer can overtake the end of its POST. Ending ctx
		// then may close a connection that the next request has already taken.
		select {
		case <-r.written:
		case <-time.After(time.Second):
		}
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-r.peer.broken:
		select {
		case response = <-r.answer: // It answered, and then it ended.
		default:
			return nil, r.peer.cause
		}
	}
	if response.Error != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if len(response.Result) == 0 {
		response.Result = json.RawMessage("null")
	}
	return response.Result, response.Error
}

// cancel tells the server to drop the request. It gives up after a second.
func (r *inFlight) cancel() {
	ctx, stop := context.WithTimeout(context.Background(), time.Second)
	defer stop()
	select {
	case <-r.written:
		params := rawjson.Object{}.With("requestId", r.id.Raw()).With("reason", "the caller stopped waiting")
		_ = r.peer.send(ctx, &jsonrpc.Request{Method: "notifications/cancelled", Params: params.JSON()})
	case <-ctx.Done():
	}
}

// send writes a message that gets no answer.
func (p *peer) send(ctx context.Context, message jsonrpc.Message) error {
	written := make(chan error, 1)
	go func() { written <- p.transport.Write(ctx, message) }()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
