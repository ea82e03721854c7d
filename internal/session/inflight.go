package session

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// The states of an inFlight request. Only a queued one changes its state.
const (
	requestQueued int32 = iota
	// requestStarted is a request of which the server may have a part. The rest
	// must follow, or the next message would be taken for it.
	requestStarted
	// requestDropped is a request that is never written.
	requestDropped
)

// cancelTimeout bounds a caller's wait for its cancellation to be written.
const cancelTimeout = time.Second

// inFlight is a request whose answer has not been taken yet.
type inFlight struct {
	peer   *peer
	id     jsonrpc.ID
	number int64 // the id
	method string
	answer chan *jsonrpc.Response
	state  atomic.Int32
	// written is closed once the request is written, or never will be.
	written chan struct{}
	call    *activeCall // may be nil
	// isDoubted is set once a nameless error may be its answer. The peer's lock guards it.
	isDoubted bool
}

// start sends a request without waiting, even for a server that is not reading.
// If ctx ends while the request waits behind another, it is never written.
func (p *peer) start(ctx context.Context, method string, params json.RawMessage) *inFlight {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	id, _ := jsonrpc.MakeID(float64(p.lastID))
	request := &inFlight{
		peer:    p,
		id:      id,
		number:  p.lastID,
		method:  method,
		answer:  make(chan *jsonrpc.Response, 1),
		written: make(chan struct{}),
		call:    activeCallIn(ctx),
	}
	p.pending[wire.Key(id)] = request
	go request.write(ctx, params)
	return request
}

// ask sends a request of the handshake, and waits for its answer. It never cancels it.
func (p *peer) ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	request := p.start(ctx, method, params)
	defer p.forget(request.id)
	return request.wait(ctx)
}

func (r *inFlight) write(ctx context.Context, params json.RawMessage) {
	defer close(r.written)
	if !r.peer.lockWrites(ctx.Done()) {
		return
	}
	defer r.peer.unlockWrites()
	if ctx.Err() != nil || !r.state.CompareAndSwap(requestQueued, requestStarted) {
		return
	}
	message := &jsonrpc.Request{ID: r.id, Method: r.method, Params: params}
	if r.method == listenMethod {
		r.peer.noteUnanswerable(message)
	}
	if err := r.peer.writeTraced(ctx, message); err != nil {
		if answer := r.peer.forget(r.id); answer != nil {
			answer <- &jsonrpc.Response{Error: err}
		}
	}
}

// wait returns the answer. Its error is Unsent if the request is never written.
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
		return nil, r.abandon(context.Cause(ctx))
	case <-r.peer.broken:
		select {
		case response = <-r.answer: // It answered, and then it ended.
		default:
			return nil, r.abandon(r.peer.cause)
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

// abandon drops the request if it is still queued, and returns the error for its caller.
func (r *inFlight) abandon(cause error) error {
	if r.state.CompareAndSwap(requestQueued, requestDropped) {
		return wire.Unsent{Err: cause}
	}
	return cause
}

// cancel tells the server to stop a request that it may have got. It returns
// within cancelTimeout, but a server that is not reading is still told later.
func (r *inFlight) cancel() {
	if r.state.Load() != requestStarted {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		<-r.written
		ctx, stop := context.WithTimeout(context.Background(), cancelTimeout)
		defer stop()
		params := rawjson.Object{}.With("requestId", r.id.Raw()).With("reason", "the caller stopped waiting")
		_ = r.peer.write(ctx, &jsonrpc.Request{Method: "notifications/cancelled", Params: params.JSON()})
	}()
	select {
	case <-done:
	case <-time.After(cancelTimeout):
	}
}
