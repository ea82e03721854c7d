package rpcserve

import (
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func named(method string) *jsonrpc.Request { return &jsonrpc.Request{Method: method} }

func ignore(jsonrpc.Message) {}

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
		{Notifications: 2}:                      {"one", "two", "six"},
		{NotificationBytes: len("one" + "two")}: {"one", "two", "six", "ten"},
	}
	for limits, want := range tests {
		synctest.Test(t, func(t *testing.T) {
			dropped := 0
			outbox := NewOutbox(limits, func(jsonrpc.Message) { dropped++ })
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
			if dropped != 6-len(want) {
				t.Errorf("%v: %d of 6 came, and %d were counted as dropped", limits, len(want), dropped)
			}
		})
	}
}

func TestSendIgnoresTheBoundOnNotifications(t *testing.T) {
	outbox := NewOutbox(Limits{NotificationBytes: 1}, ignore)
	outbox.send(named("before"), func() {})
	outbox.Notify(named("notification"))
	outbox.send(named("after"), func() {})
	wantDrained(t, outbox, "before", "notification", "after")
}

func TestAFailedWriteDropsAndReleasesTheRest(t *testing.T) {
	dropped, released := 0, 0
	outbox := NewOutbox(Limits{}, func(jsonrpc.Message) { dropped++ })
	outbox.Notify(named("failed"))
	outbox.send(named("queued"), func() { released++ })
	outbox.Drain(t.Context(), func(jsonrpc.Message) error {
		outbox.send(named("queued meanwhile"), func() { released++ })
		return io.ErrClosedPipe
	}, nil)
	if dropped != 3 || released != 2 {
		t.Errorf("%d were dropped and %d released, want 3 and 2", dropped, released)
	}
}

func TestAClosedOutboxTakesNothing(t *testing.T) {
	outbox := NewOutbox(Limits{Notifications: 2}, ignore)
	outbox.Notify(named("queued"))
	outbox.Close()
	outbox.Notify(named("late"))
	outbox.send(named("late"), func() {})
	wantDrained(t, outbox, "queued")
}

func TestAQuietStreamIsKeptAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outbox := NewOutbox(Limits{}, ignore)
		time.AfterFunc(50*time.Second, outbox.Close)
		calls := 0
		outbox.Drain(t.Context(), nil, func() { calls++ })
		if calls != 3 {
			t.Errorf("50 seconds had %d keep-alives, want 3", calls)
		}
	})
}
