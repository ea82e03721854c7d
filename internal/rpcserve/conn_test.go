package rpcserve

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/wire"
)

// fixture is a served connection, for use inside synctest.Test. The method
// "hold" waits for release, and any other answers at once.
// A result says whether its handler was cancelled.
type fixture struct {
	*Conn
	t       *testing.T
	input   chan jsonrpc.Message
	release chan struct{}
	closed  chan struct{}
	dropped atomic.Int32

	mu       sync.Mutex
	events   []string
	writeErr error
	// stall, if set, holds up each write until it is closed.
	stall chan struct{}
}

func serve(ctx context.Context, t *testing.T) *fixture { return serveWithin(ctx, t, NewBudget(1024)) }

func serveWithin(ctx context.Context, t *testing.T, budget *Budget) *fixture {
	f := &fixture{t: t, input: make(chan jsonrpc.Message), release: make(chan struct{}), closed: make(chan struct{})}
	f.Conn = New(ctx, Options{
		Read:      f.read,
		Write:     f.write,
		Budget:    budget,
		Dropped:   func(jsonrpc.Message) { f.dropped.Add(1) },
		Accept:    f.accept,
		Unmatched: func(response *jsonrpc.Response) { f.record("unmatched " + wire.Key(response.ID)) },
	})
	go func() {
		f.Serve()
		f.Close()
		close(f.closed)
	}()
	return f
}

func (f *fixture) read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, open := <-f.input:
		if open {
			return message, nil
		}
	case <-ctx.Done():
	}
	return nil, io.EOF
}

func (f *fixture) write(message jsonrpc.Message) error {
	if f.stall != nil {
		<-f.stall
	}
	switch message := message.(type) {
	case *jsonrpc.Request:
		f.record(message.Method)
	case *jsonrpc.Response:
		outcome := string(message.Result[:min(len(message.Result), 16)])
		if message.Error != nil {
			outcome = message.Error.Error()
		}
		f.record(wire.Key(message.ID) + " " + outcome)
	}
	return f.writeErr
}

func (f *fixture) accept(request *jsonrpc.Request) Handler {
	return func(ctx context.Context) {
		result := "done"
		if request.Method == "hold" {
			select {
			case <-f.release:
			case <-ctx.Done():
				result = "cancelled"
			}
		}
		f.Send(&jsonrpc.Response{ID: request.ID, Result: json.RawMessage(result)})
	}
}

func (f *fixture) record(event string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events = append(f.events, event)
}

func (f *fixture) call(id, method string) { f.input <- &jsonrpc.Request{ID: idOf(id), Method: method} }

func (f *fixture) cancel(id string) {
	f.input <- &jsonrpc.Request{Method: CancelledMethod, Params: json.RawMessage(`{"requestId":"` + id + `"}`)}
}

// want compares all that has happened since its last call.
func (f *fixture) want(events ...string) {
	f.t.Helper()
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Equal(f.events, events) {
		f.t.Errorf("got %q, want %q", f.events, events)
	}
	f.events = nil
}

func idOf(name string) jsonrpc.ID {
	id, _ := jsonrpc.MakeID(name)
	return id
}

func TestRequestsRunSideBySideAndAreCancelledAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := serveWithin(t.Context(), t, NewBudget(2))
		f.call("a", "hold")
		f.call("d", "quick")
		f.want("d done")
		f.call("b", "hold")
		f.call("c", "quick")
		f.want("c " + ErrBusy.Message)

		f.cancel("unknown")
		f.cancel("d")
		f.input <- named("notifications/initialized")
		f.want()
		f.cancel("a")
		f.want("a cancelled")
		close(f.release)
		f.want("b done")
	})
}

func TestAnIDMayBeUsedAgain(t *testing.T) {
	var cancels Cancels[int]
	_, firstDone := cancels.Add(t.Context(), 1)
	second, secondDone := cancels.Add(t.Context(), 1)
	defer secondDone()
	firstDone()
	if second.Err() != nil {
		t.Fatal("the first request's end cancelled the second")
	}
	cancels.Cancel(1)
	if second.Err() == nil {
		t.Error("the second request could not be cancelled")
	}
}

func TestResponsesFindTheirQuestions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := serve(t.Context(), t)
		for _, name := range []string{"answered", "forgotten", "open"} {
			f.Ask(&jsonrpc.Request{ID: idOf(name), Method: name}, func(*jsonrpc.Response) { f.record("got " + name) })
		}
		f.want("answered", "forgotten", "open")

		f.Forget(idOf("forgotten"))
		for _, name := range []string{"answered", "answered", "forgotten"} {
			f.input <- &jsonrpc.Response{ID: idOf(name)}
		}
		f.want("got answered", "unmatched answered", "unmatched forgotten")
		if open := f.Unanswered(); len(open) != 1 || open[0].Method != "open" {
			t.Errorf("unanswered: %v", open)
		}
	})
}

func TestOpenRequestsFinishAfterTheInputEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := serve(t.Context(), t)
		f.call("a", "hold")
		close(f.input)
		<-f.InputEnded()
		f.want()
		close(f.release)
		<-f.closed
		f.want("a done")
	})
}

func TestCancelledHandlersAreStillHeard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := serve(t.Context(), t)
		f.call("a", "hold")
		close(f.input)
		f.CancelHandlers()
		<-f.closed
		f.want("a cancelled")
	})
}

func TestAnAbortedConnectionWritesNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, abort := context.WithCancel(t.Context())
		f := serve(ctx, t)
		f.call("a", "hold")
		abort()
		<-f.closed
		f.want()
	})
}

func TestAFailedWriteAbortsTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := serve(t.Context(), t)
		f.writeErr = io.ErrClosedPipe
		f.call("a", "hold")
		f.call("b", "quick")
		<-f.closed
		f.want("b done")
	})
}
