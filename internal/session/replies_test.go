package session

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// countingCaller returns a context whose caller defers every question, and the
// counts of its questions and of the requests that it was told were dropped.
func countingCaller(ctx context.Context) (_ context.Context, asked, dropped *atomic.Int64) {
	asked, dropped = new(atomic.Int64), new(atomic.Int64)
	notify := func(notification *jsonrpc.Request) {
		if notification.Method == UnansweredNotification {
			dropped.Add(rawjson.Get(notification.Params, "count").Int())
		}
	}
	ask := func(context.Context, Question) (json.RawMessage, error) {
		asked.Add(1)
		return nil, ErrDeferred
	}
	return WithCaller(ctx, Caller{Listener: &Listener{Notify: notify}, Ask: ask}), asked, dropped
}

// flood sends requests with long ids, so that a few fill a queue.
func (r *fakeRequest) flood(count int, method string) {
	padding := strings.Repeat(".", maxQueuedReplyBytes/100)
	for i := range count {
		id, _ := jsonrpc.MakeID(fmt.Sprint(i, padding))
		r.send(&jsonrpc.Request{ID: id, Method: method})
	}
}

func TestResponsesToAServerThatDoesNotReadAreBounded(t *testing.T) {
	const sent, wantDropped = 150, 150 - 100 - maxReplyWriters
	for _, method := range []string{"ping", "roots/list", "no/such/method"} {
		t.Run("stream/"+method, func(t *testing.T) {
			server := newFakeServer(protocol.Legacy, "")
			var transport *stallingTransport
			server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
				transport.stall(t)
				r.flood(sent, method)
				return `{}`, nil
			}
			var s *Session
			s, transport = openStalling(t, server)
			ctx, _, dropped := countingCaller(t.Context())
			_, err := call(ctx, s, "floods")
			must(t, err)
			wantEqual(t, "dropped", dropped.Load(), wantDropped)
		})
	}
	t.Run("http", func(t *testing.T) {
		server := newFakeServer(protocol.Legacy, "")
		var posts atomic.Int64
		server.onHTTP = func(_ http.ResponseWriter, method string) bool {
			if method == http.MethodPost { // A response has no method of its own.
				posts.Add(1)
				<-t.Context().Done()
			}
			return method == http.MethodPost
		}
		server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
			r.flood(sent, "ping")
			return `{}`, nil
		}
		ctx, _, dropped := countingCaller(t.Context())
		_, err := call(ctx, server.openHTTP(t), "floods")
		must(t, err)
		if dropped.Load() == 0 || posts.Load() >= 100 {
			t.Errorf("%d requests were dropped, and %d responses were posted", dropped.Load(), posts.Load())
		}
	})
}

func TestABurstOfRequestsIsAnsweredInFull(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
		var answers []<-chan *jsonrpc.Response
		for range 2000 {
			answers = append(answers, r.sendQuestion("ping", "{}"))
		}
		for _, answer := range answers {
			<-answer
		}
		return `{}`, nil
	}
	_, err := call(t.Context(), server.openStream(t), "pings")
	must(t, err)
}

func TestAQueuedResponseDoesNotHoldItsRequest(t *testing.T) {
	const count, size = 32, 1 << 20
	server := newFakeServer(protocol.Legacy, "")
	var transport *stallingTransport
	server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
		transport.stall(t)
		params := rawjson.Object{}.With("padding", strings.Repeat(".", size)).JSON()
		for i := range count {
			id, _ := jsonrpc.MakeID(fmt.Sprint(i))
			r.send(&jsonrpc.Request{ID: id, Method: "ping", Params: params})
		}
		return `{}`, nil
	}
	var s *Session
	s, transport = openStalling(t, server)
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	_, err := call(t.Context(), s, "floods")
	must(t, err)
	if grown := heap() - before; grown > count*size/2 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
}

func TestOpenQuestionsAreBounded(t *testing.T) {
	t.Parallel()
	large := `{"message":"` + strings.Repeat(".", maxQuestionBytes/4) + `"}`
	for name, c := range map[string]struct {
		method, params string
		taken          int64
	}{
		"elicitation": {Elicitation, `{}`, maxQuestions},
		"sampling":    {Sampling, `{}`, maxQuestions},
		"large":       {Elicitation, large, 4},
	} {
		t.Run(name, func(t *testing.T) {
			server := newFakeServer(protocol.Legacy, "")
			server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
				for range c.taken {
					r.sendQuestion(c.method, c.params)
				}
				return `{}`, r.ask(c.method, "{}").Error
			}
			ctx, asked, dropped := countingCaller(t.Context())
			_, err := call(ctx, server.openStream(t), "asks")
			wantFault(t, err, fault.ServerError, "too many requests")
			wantEqual(t, "refused", dropped.Load(), 1)
			waitUntil(t, "the others were asked", func() bool { return asked.Load() == c.taken })
		})
	}
}

func TestAnsweredQuestionsMakeRoom(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
		for range 2 * maxQuestions {
			if err := r.ask(Elicitation, "{}").Error; err != nil {
				return "", err
			}
		}
		return `{}`, nil
	}
	ask := func(context.Context, Question) (json.RawMessage, error) { return json.RawMessage("{}"), nil }
	_, err := call(WithCaller(t.Context(), Caller{Ask: ask}), server.openStream(t), "asks")
	must(t, err)
}

func TestInputRequestsAreBounded(t *testing.T) {
	t.Parallel()
	var requests rawjson.Object
	for i := range maxQuestions + 1 {
		requests = requests.With(fmt.Sprint(i), json.RawMessage(`{"method":"roots/list"}`))
	}
	server := newFakeServer(protocol.Modern, "")
	result := rawjson.Object{}.With("resultType", "input_required").With("inputRequests", requests.JSON())
	server.handlers["tools/call"] = returning(string(result.JSON()))
	_, err := call(t.Context(), server.openStream(t), "asks")
	wantFault(t, err, fault.TooLarge, "256 inputs")
}
