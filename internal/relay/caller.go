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

// largeMessageBytes is the size past which a relay hands its memory back at once.
const largeMessageBytes = 1 << 20

// freeMemorySoon waits a moment, so that the large message has become garbage.
func freeMemorySoon() { time.AfterFunc(time.Second/4, debug.FreeOSMemory) }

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

// serve returns once the caller has left, or the server has ended.
func (c *caller) serve(idle time.Duration) {
	r := c.relay
	if !r.addCaller(c, idle) {
		return
	}
	r.startServer()
	c.rpc.Go(c.sendReady)
	// Once the server has ended, stop reading, so that the relay can end too.
	go func() {
		select {
		case <-r.serverEnded:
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
	r.removeCaller(c)
	c.withdrawQuestions()
	c.rpc.Close()
	if r.ctx.Err() != nil {
		<-r.serverEnded
	}
}

// write never fails, since what a caller sent before it left must still be read.
func (c *caller) write(message jsonrpc.Message) error {
	_ = c.stream.Write(context.Background(), message)
	if response, ok := message.(*jsonrpc.Response); ok && len(response.Result) > largeMessageBytes {
		freeMemorySoon()
	}
	return nil
}

// sendReady gives the caller the server's handshake once that is made, or else the reason why not.
func (c *caller) sendReady(ctx context.Context) {
	r := c.relay
	select {
	case <-r.opened:
	default:
		c.rpc.Send(notification(attachMethod, nil)) // This tells the caller that it is attached.
		select {
		case <-r.opened:
		case <-ctx.Done():
			return
		}
	}
	if r.openErr != nil {
		c.fail(nil, r.openErr)
		return
	}
	r.mu.Lock()
	fresh := !r.wasUsed
	r.mu.Unlock()
	handshake := r.session.Handshake()
	handshake.SessionID = r.Spec.Instance
	params := rawjson.Object{}.With("handshake", handshake).With("fresh", fresh)
	c.rpc.Send(notification(readyMethod, params.JSON()))
}

func (c *caller) accept(request *jsonrpc.Request) (rpcserve.Handler, *jsonrpc.Error) {
	return func(ctx context.Context) { c.forward(ctx, request) }, nil
}

// forward sends a request to the server, and the outcome back. A cancelled request gets none.
func (c *caller) forward(ctx context.Context, request *jsonrpc.Request) {
	r := c.relay
	r.recordRequest(request)
	if len(request.Params) > largeMessageBytes {
		defer freeMemorySoon()
	}
	if request.Method == "logging/setLevel" {
		r.session.SetLogLevel(ctx, rawjson.Get(request.Params, "level").Str)
		c.rpc.Send(&jsonrpc.Response{ID: request.ID, Result: json.RawMessage("{}")})
		return
	}
	notify := func(message *jsonrpc.Request) { c.rpc.Notify(withSubscriptionID(message, request.ID)) }
	upstream := session.WithCaller(ctx, session.Caller{Listener: &session.Listener{Notify: notify}, Ask: c.ask})
	result, err := r.session.Forward(upstream, request.Method, request.Params)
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

// fail reports an error that is not the server's answer. A nil id means that the server did not start.
func (c *caller) fail(id any, err error) {
	failed := failure{ID: id, Reason: err.Error(), Unsent: wire.IsUnsent(err), Log: c.relay.redactedLog()}
	failed.Ended = id == nil || c.relay.session.IsBroken()
	failed.Fault, _ = errors.AsType[*fault.Error](err)
	if fault.Is(err, fault.Interrupted) || errors.Is(err, context.Canceled) {
		failed.Fault = fault.New(fault.ConnectionFailed, "%s was stopped as it started", c.relay.Identity.Server).
			Suggest("run the command again")
	}
	c.rpc.Send(notificationOf(failedMethod, failed))
}

// withSubscriptionID replaces a notification's subscription id, if it has one,
// since the server knows the request by the relay's id and not the caller's.
func withSubscriptionID(message *jsonrpc.Request, id jsonrpc.ID) *jsonrpc.Request {
	if !protocol.Meta(message.Params, "subscriptionId").Exists() {
		return message
	}
	params := protocol.WithMeta(rawjson.Members(message.Params), protocol.MetaPrefix+"subscriptionId", id.Raw())
	return notification(message.Method, params.JSON())
}

// ask passes a question on under the server's own id, so that a later caller
// can answer one that a job has kept.
func (c *caller) ask(_ context.Context, question session.Question) (json.RawMessage, error) {
	c.rpc.Ask(question.Request(), c.respond)
	return nil, session.ErrDeferred
}

func (c *caller) respond(response *jsonrpc.Response) { c.relay.session.Respond(response) }

// withdrawQuestions tells the server which questions will get no answer. A task's stay open for a later caller.
func (c *caller) withdrawQuestions() {
	for _, request := range c.rpc.Unanswered() {
		if session.RelatedTask(request.Params) == "" {
			c.relay.session.Withdraw(session.Question{ID: request.ID.Raw(), Method: request.Method})
		}
	}
}
