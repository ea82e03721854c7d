package rpcserve

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func named(method string) *jsonrpc.Request { return &jsonrpc.Request{Method: method} }

// wantDrained closes the outbox, and compares the methods of what it holds.
func wantDrained(t *testing.T, outbox *Outbox, want ...string) {
	t.Helper()
	outbox.Close()
	var got []string
	outbox.Drain(t.Context(), func(message jsonrpc.Message) error {
		got = append(got, message.(*jsonrpc.Request).Method)
		return nil
	}, nil)
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// slowReader drains an outbox, for use inside synctest.Test. Each write lasts
// until the test takes its method from the channel.
func slowReader(t *testing.T, outbox *Outbox) <-chan string {
	methods := make(chan string)
	go func() {
		defer close(methods)
		outbox.Drain(t.Context(), func(message jsonrpc.Message) error {
			methods <- message.(*jsonrpc.Request).Method
			return nil
		}, nil)
	}()
	return methods
}

func wantNext(t *testing.T, methods <-chan string, want ...string) {
	t.Helper()
	for _, method := range want {
		if got := <-methods; got != method {
			t.Errorf("got %q, want %q", got, method)
		}
	}
}

func TestNotificationsAreDroppedAtEitherBound(t *testing.T) {
	tests := map[Limits][]string{
		{Messages: 2}:                           {"one", "two", "six"},
		{NotificationBytes: len("one" + "two")}: {"one", "two", "six", "ten"},
	}
	for limits, want := range tests {
		synctest.Test(t, func(t *testing.T) {
			outbox := NewOutbox(limits)
			for _, method := range []string{"one", "two", "dropped"} {
				outbox.Notify(named(method))
			}
			methods := slowReader(t, outbox)
			synctest.Wait() // It is writing "one", and "two" is in the same batch.
			for _, method := range []string{"six", "ten", "dropped"} {
				outbox.Notify(named(method))
			}
			outbox.Close()
			wantNext(t, methods, append(want, "")...)
		})
	}
}

func TestSendIgnoresTheBoundOnNotifications(t *testing.T) {
	outbox := NewOutbox(Limits{NotificationBytes: 1})
	outbox.Send(t.Context(), named("before"))
	outbox.Notify(named("notification"))
	outbox.Send(t.Context(), named("after"))
	wantDrained(t, outbox, "before", "notification", "after")
}

func TestSendWaitsForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outbox := NewOutbox(Limits{Messages: 1})
		outbox.Send(t.Context(), named("first"))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		outbox.Send(ctx, named("given up"))

		go outbox.Send(t.Context(), named("second"))
		synctest.Wait()
		methods := slowReader(t, outbox)
		wantNext(t, methods, "first", "second")
		outbox.Close()
		wantNext(t, methods, "")
	})
}

func TestAClosedOutboxTakesNothing(t *testing.T) {
	outbox := NewOutbox(Limits{Messages: 2})
	outbox.Notify(named("queued"))
	outbox.Close()
	outbox.Notify(named("late"))
	outbox.Send(t.Context(), named("late"))
	wantDrained(t, outbox, "queued")
}

func TestAQuietStreamIsKeptAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outbox := NewOutbox(Limits{})
		time.AfterFunc(50*time.Second, outbox.Close)
		calls := 0
		outbox.Drain(t.Context(), nil, func() { calls++ })
		if calls != 3 {
			t.Errorf("50 seconds had %d keep-alives, want 3", calls)
		}
	})
}
