package relay

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"runtime/debug"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

// largeMessage is the size past which a relay hands its memory back at once.
const largeMessage = 1 << 20

// caller is one command that is attached to a relay.
type caller struct {
	relay      *relay
	connection net.Conn
	stream     *wire.Stream
	debug      bool
	outbox     outbox // A nil message ends it.

	requests  sync.WaitGroup
	cancels   sync.Map // wire.Key of a request's id → context.CancelFunc
	questions sync.Map // wire.Key of an unanswered question's id → session.Question
}

func newCaller(r *relay, connection net.Conn, stream *wire.Stream, debug bool) *caller {
	return &caller{relay: r, connection: connection, stream: stream, debug: debug, outbox: outbox{filled: make(chan struct{}, 1)}}
}

func (c *caller) serve(idle time.Duration) {
	r := c.relay
	if !r.join(c, idle) {
		return
	}
	r.open()
	present, gone := context.WithCancel(context.Background())
	written := make(chan struct{})
	go c.write(written)
	c.requests.Go(func() { c.greet(present) })
	// Once the server has ended, stop reading, so that the relay can end too.
	go func() {
		select {
		case <-r.closed:
			_ = c.connection.SetReadDeadline(time.Now())
		case <-present.Done():
		}
	}()
	c.read(present)
	if r.ctx.Err() == nil {
		gone()
	}
	c.requests.Wait()
	gone()
	r.leave(c)
	c.withdrawQuestions()
	c.outbox.put(nil)
	<-written
	if r.ctx.Err() != nil {
		<-r.closed
	}
}

func (c *caller) write(done chan<- struct{}) {
	defer close(done)
	for {
		for _, message := range c.outbox.take() {
			if message == nil {
				return
			}
			_ = c.stream.Write(context.Background(), message)
			if response, ok := message.(*jsonrpc.Response); ok && len(response.Result) > largeMessage {
				time.AfterFunc(time.Second/4, debug.FreeOSMemory)
			}
		}
	}
}

func (c *caller) greet(present context.Context) {
	r := c.relay
	select {
	case <-r.opened:
	default:
		c.outbox.put(notification(attachMethod, nil)) // A sign of life.
		select {
		case <-r.opened:
		case <-present.Done():
			return
		}
	}
	if r.refusal != nil {
		c.fail(nil, r.refusal)
		return
	}
	r.mu.Lock()
	fresh := !r.wanted
	r.mu.Unlock()
	handshake := r.session.Handshake()
	handshake.SessionID = r.Spec.Instance
	c.outbox.put(notification(readyMethod, rawjson.Object{}.With("handshake", handshake).With("fresh", fresh).JSON()))
}

func (c *caller) read(present context.Context) {
	for {
		message, err := c.stream.Read(present)
		if err != nil {
			return
		}
		switch request, _ := message.(*jsonrpc.Request); {
		case request == nil:
			response := message.(*jsonrpc.Response)
			c.questions.Delete(wire.Key(response.ID))
			c.relay.session.Respond(response)
		case request.IsCall():
			ctx, cancel := context.WithCancel(present)
			c.cancels.Store(wire.Key(request.ID), cancel)
			c.requests.Go(func() {
				defer cancel()
				defer c.cancels.Delete(wire.Key(request.ID))
				c.forward(ctx, request)
			})
		case request.Method == "notifications/cancelled":
			if cancel, found := c.cancels.Load(wire.Key(wire.CancelledID(request))); found {
				cancel.(context.CancelFunc)()
			}
		}
	}
}

func (c *caller) forward(ctx context.Context, request *jsonrpc.Request) {
	r := c.relay
	r.count(request)
	if len(request.Params) > largeMessage {
		defer time.AfterFunc(time.Second/4, debug.FreeOSMemory)
	}
	if request.Method == "logging/setLevel" {
		r.session.SetLogLevel(ctx, rawjson.Get(request.Params, "level").Str)
		c.outbox.put(&jsonrpc.Response{ID: request.ID, Result: json.RawMessage("{}")})
		return
	}
	listener := &session.Listener{Notify: func(notification *jsonrpc.Request) { c.outbox.offer(renumbered(notification, request.ID)) }}
	result, err := r.session.Forward(session.WithCaller(ctx, session.Caller{Listener: listener, Ask: c.ask}), request.Method, request.Params)
	refusal, answered := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		c.outbox.put(&jsonrpc.Response{ID: request.ID, Result: result})
	case answered:
		c.outbox.put(&jsonrpc.Response{ID: request.ID, Error: refusal})
	case ctx.Err() == nil:
		c.fail(request.ID.Raw(), err)
	}
}

func (c *caller) fail(id any, err error) {
	failed := failure{ID: id, Reason: err.Error(), Unsent: wire.IsUnsent(err), Log: c.relay.redactedLog()}
	failed.Ended = id == nil || c.relay.session.IsBroken()
	failed.Fault, _ = errors.AsType[*fault.Error](err)
	if fault.Is(err, fault.Interrupted) || errors.Is(err, context.Canceled) {
		failed.Fault = fault.New(fault.ConnectionFailed, "%s was stopped as it started", c.relay.Identity.Server).Suggest("run the command again")
	}
	c.outbox.put(notificationOf(failedMethod, failed))
}

// renumbered names a notification's subscription, if it has one, by id.
func renumbered(message *jsonrpc.Request, id jsonrpc.ID) *jsonrpc.Request {
	if !protocol.Meta(message.Params, "subscriptionId").Exists() {
		return message
	}
	return notification(message.Method, protocol.WithMeta(rawjson.Members(message.Params), protocol.MetaPrefix+"subscriptionId", id.Raw()).JSON())
}

// ask passes a question on under the server's own id, so that a later caller
// can answer one that a job has kept.
func (c *caller) ask(_ context.Context, question session.Question) (json.RawMessage, error) {
	request := question.Request()
	c.questions.Store(wire.Key(request.ID), question)
	c.outbox.put(request)
	return nil, session.ErrDeferred
}

func (c *caller) withdrawQuestions() {
	for _, stored := range c.questions.Range {
		if question := stored.(session.Question); session.RelatedTask(question.Params) == "" {
			c.relay.session.Withdraw(question)
		}
	}
}
