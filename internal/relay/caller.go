package relay

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"runtime/debug"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

// largeMessage is the size past which a relay hands its memory back at once.
const largeMessage = 1 << 20

// maxBacklog bounds the bytes of notifications that wait for one caller.
const maxBacklog = 16 << 20

// caller is one command that is attached to a relay.
type caller struct {
	relay      *relay
	connection net.Conn
	stream     *wire.Stream
	debug      bool
	rpc        *rpcserve.Conn
}

func newCaller(r *relay, connection net.Conn, stream *wire.Stream, debug bool) *caller {
	c := &caller{relay: r, connection: connection, stream: stream, debug: debug}
	c.rpc = rpcserve.New(context.Background(), rpcserve.Options{
		Read:   stream.Read,
		Write:  c.write,
		Limits: rpcserve.Limits{NotificationBytes: maxBacklog},
		Accept: c.accept,
		// A job's question may be answered by a later caller than the one that got it.
		Unmatched: c.respond,
	})
	return c
}

func (c *caller) serve(idle time.Duration) {
	r := c.relay
	if !r.join(c, idle) {
		return
	}
	r.open()
	c.rpc.Go(c.greet)
	// Once the server has ended, stop reading, so that the relay can end too.
	go func() {
		select {
		case <-r.closed:
			_ = c.connection.SetReadDeadline(time.Now())
		case <-c.rpc.InputEnded():
		}
	}()
	c.rpc.Serve()
	// If it is the relay that ends, the requests fail by themselves, and the caller is told why.
	if r.ctx.Err() == nil {
		c.rpc.CancelHandlers()
	}
	c.rpc.Wait()
	r.leave(c)
	c.withdrawQuestions()
	c.rpc.Close()
	if r.ctx.Err() != nil {
		<-r.closed
	}
}

// write never fails, since what a caller sent before it left must still be read.
func (c *caller) write(message jsonrpc.Message) error {
	_ = c.stream.Write(context.Background(), message)
	if response, ok := message.(*jsonrpc.Response); ok && len(response.Result) > largeMessage {
		time.AfterFunc(time.Second/4, debug.FreeOSMemory)
	}
	return nil
}

func (c *caller) greet(present context.Context) {
	r := c.relay
	select {
	case <-r.opened:
	default:
		c.rpc.Send(notification(attachMethod, nil)) // A sign of life.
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
	c.rpc.Send(notification(readyMethod, rawjson.Object{}.With("handshake", handshake).With("fresh", fresh).JSON()))
}

func (c *caller) accept(request *jsonrpc.Request) (rpcserve.Handler, *jsonrpc.Error) {
	return func(ctx context.Context) { c.forward(ctx, request) }, nil
}

func (c *caller) forward(ctx context.Context, request *jsonrpc.Request) {
	r := c.relay
	r.count(request)
	if len(request.Params) > largeMessage {
		defer time.AfterFunc(time.Second/4, debug.FreeOSMemory)
	}
	if request.Method == "logging/setLevel" {
		r.session.SetLogLevel(ctx, rawjson.Get(request.Params, "level").Str)
		c.rpc.Send(&jsonrpc.Response{ID: request.ID, Result: json.RawMessage("{}")})
		return
	}
	listener := &session.Listener{Notify: func(notification *jsonrpc.Request) { c.rpc.Notify(renumbered(notification, request.ID)) }}
	result, err := r.session.Forward(session.WithCaller(ctx, session.Caller{Listener: listener, Ask: c.ask}), request.Method, request.Params)
	refusal, answered := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		c.rpc.Send(&jsonrpc.Response{ID: request.ID, Result: result})
	case answered:
		c.rpc.Send(&jsonrpc.Response{ID: request.ID, Error: refusal})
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
	c.rpc.Send(notificationOf(failedMethod, failed))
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
	c.rpc.Ask(question.Request(), c.respond)
	return nil, session.ErrDeferred
}

func (c *caller) respond(response *jsonrpc.Response) { c.relay.session.Respond(response) }

func (c *caller) withdrawQuestions() {
	for _, request := range c.rpc.Unanswered() {
		if session.RelatedTask(request.Params) == "" {
			c.relay.session.Withdraw(session.Question{ID: request.ID.Raw(), Method: request.Method})
		}
	}
}
