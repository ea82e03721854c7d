package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"sync/atomic"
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

// maxRequests bounds the open requests of all callers. One caller's share is above the largest --parallel.
const maxRequests = 4096

// caller is one command that is attached to a relay.
type caller struct {
	relay      *relay
	connection net.Conn
	stream     *wire.Stream
	debug      bool
	rpc        *rpcserve.Conn
	// These are nil without --trace. The lines of writerTrace skip the queue, to stay beside their messages.
	trace, writerTrace *wire.Trace
	// These count what was dropped, until the caller is told.
	lostNotifications, lostDebugLines, lostTraceLines atomic.Int64
}

func newCaller(r *relay, connection net.Conn, stream *wire.Stream, debug bool) *caller {
	c := &caller{relay: r, connection: connection, stream: stream, debug: debug}
	c.rpc = rpcserve.New(context.Background(), rpcserve.Options{
		Read:    c.read,
		Write:   c.write,
		Limits:  rpcserve.Limits{NotificationBytes: maxBacklog},
		Budget:  r.budget.Share(),
		Dropped: c.countDropped,
		Failure: c.failureAtBound,
		Accept:  c.accept,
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
	c.reportDropped()
	if !isOwn(message) {
		c.writerTrace.Message(wire.Received, message)
	}
	_ = c.stream.Write(context.Background(), message)
	if response, ok := message.(*jsonrpc.Response); ok && len(response.Result) > largeMessageBytes {
		freeMemorySoon()
	}
	return nil
}

// countDropped ignores an answer, since its request fails in its place.
func (c *caller) countDropped(message jsonrpc.Message) {
	request, isRequest := message.(*jsonrpc.Request)
	if !isRequest {
		return
	}
	switch request.Method {
	case debugMethod:
		c.lostDebugLines.Add(1)
	case traceMethod:
		c.lostTraceLines.Add(1)
	default:
		c.lostNotifications.Add(1)
	}
}

// reportDropped goes ahead of the queue. So by the time a caller has an answer,
// it knows of all that was dropped before.
func (c *caller) reportDropped() {
	if count := c.lostNotifications.Swap(0); count > 0 {
		params := rawjson.Object{}.With("count", count)
		_ = c.stream.Write(context.Background(), notification(droppedMethod, params.JSON()))
	}
	if count := c.lostDebugLines.Swap(0); count > 0 {
		params := rawjson.Object{}.With("line", fmt.Sprintf("relay: lost %d of these lines", count))
		_ = c.stream.Write(context.Background(), notification(debugMethod, params.JSON()))
	}
	if count := c.lostTraceLines.Swap(0); count > 0 {
		_ = c.stream.Write(context.Background(), traceLine(fmt.Sprintf("lost %d of these lines", count)))
	}
}

// failureAtBound words a bound of rpcserve as our own error, so that it is not taken for the server's.
func (c *caller) failureAtBound(id jsonrpc.ID, reason *jsonrpc.Error) jsonrpc.Message {
	server := c.relay.Identity.Server
	failed := failure{ID: id.Raw(), Reason: reason.Message, Log: c.relay.redactedLog()}
	if errors.Is(reason, rpcserve.ErrBusy) {
		const format = "%s has too many requests open, or too large ones; this one did not run"
		failed.Fault = fault.New(fault.TooLarge, format, server).Suggest("try again later")
		failed.Unsent = true
	} else {
		const format = "an answer of %s was dropped, since too many are waiting to be read"
		failed.Fault = fault.New(fault.TooLarge, format, server)
	}
	return notificationOf(failedMethod, failed)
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

func (c *caller) accept(request *jsonrpc.Request) rpcserve.Handler {
	return func(ctx context.Context) { c.forward(ctx, request) }
}

// forward sends a request to the server, and the outcome back. A cancelled request gets none.
func (c *caller) forward(ctx context.Context, request *jsonrpc.Request) {
	r := c.relay
	select { // A caller need not wait for relay/ready.
	case <-r.opened:
	case <-ctx.Done():
		return
	}
	if r.openErr != nil {
		c.fail(request.ID.Raw(), wire.Unsent{Err: r.openErr})
		return
	}
	r.recordRequest(request)
	if len(request.Params) > largeMessageBytes {
		defer freeMemorySoon()
	}
	if request.Method == "logging/setLevel" {
		r.session.SetLogLevel(ctx, rawjson.Get(request.Params, "level").Str)
		c.rpc.Send(&jsonrpc.Response{ID: request.ID, Result: json.RawMessage("{}")})
		return
	}
	notify := func(message *jsonrpc.Request) {
		if !isOwn(message) {
			c.rpc.Notify(withSubscriptionID(message, request.ID))
		}
	}
	upstream := session.WithCaller(ctx, session.Caller{Listener: &session.Listener{Notify: notify}, Ask: c.ask})
	result, err := r.session.Forward(c.trace.Attach(upstream), request.Method, request.Params)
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
	failed.Ended = c.relay.openErr != nil || c.relay.session.IsBroken()
	if c.relay.openErr == nil && failed.Ended { // The caller's next call must not find this relay still taking any.
		c.relay.endBecause(serverExited)
	}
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

// respond ignores a response that comes before the session is open, since no question has been asked by then.
func (c *caller) respond(response *jsonrpc.Response) {
	select {
	case <-c.relay.opened:
		if c.relay.openErr == nil {
			c.relay.session.Respond(response)
		}
	default:
	}
}

// withdrawQuestions tells the server which questions will get no answer. A task's stay open for a later caller.
func (c *caller) withdrawQuestions() {
	for _, request := range c.rpc.Unanswered() {
		if session.RelatedTask(request.Params) == "" {
			c.relay.session.Withdraw(session.Question{ID: request.ID.Raw(), Method: request.Method})
		}
	}
}
