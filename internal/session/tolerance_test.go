package session

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// rawAnswer is an HTTP response in place of the server's own.
type rawAnswer struct {
	status int
	body   string
}

func (a rawAnswer) String() string { return fmt.Sprint(a.status, " ", a.body) }

func (a rawAnswer) writeTo(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(a.status)
	_, _ = io.WriteString(w, a.body)
}

// failFirst answers the first requests of a method itself, and returns the count of all that came.
func (f *fakeServer) failFirst(times int64, failing string, answer rawAnswer) *atomic.Int64 {
	seen := new(atomic.Int64)
	f.onHTTP = func(w http.ResponseWriter, method string) bool {
		fails := method == failing && seen.Add(1) <= times
		if fails {
			answer.writeTo(w)
		}
		return fails
	}
	return seen
}

func TestStaleSessionIsReplacedAndItsCallNotSentAgain(t *testing.T) {
	t.Parallel()
	for _, answer := range []rawAnswer{
		{401, "Session not found"}, {401, ""}, {503, "No active session"}, {500, "oops"}, {410, ""},
		{403, "Invalid session"}, {400, "Server not initialized"},
		{200, `{"error":{"code":-32001,"message":"Session not found"}}`},
		{200, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"SESSION expired"}}`},
	} {
		t.Run(answer.String(), func(t *testing.T) {
			server := newFakeServer(protocol.Legacy, "")
			var calls atomic.Int64
			s := open(t, listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if id := r.Header.Get(protocol.SessionHeader); id == "" || id == fmt.Sprint(server.sessionID.Load()) {
					server.ServeHTTP(w, r)
					return
				}
				if body, _ := io.ReadAll(r.Body); rawjson.Get(body, "method").Str == "tools/call" {
					calls.Add(1)
				}
				answer.writeTo(w)
			}), new(atomic.Int64)), Options{})

			server.forgetSession()
			_, err := call(t.Context(), s, "any")
			wantFault(t, err, fault.ServerError, "the call may have run")
			wantEqual(t, "calls", calls.Load()+int64(server.count("tools/call")), 1)
			_, err = call(t.Context(), s, "any")
			must(t, err)

			server.forgetSession()
			must(t, s.Ping(t.Context())) // A request without effects is sent again.
		})
	}
}

func TestLiveSessionOutlastsAFailure(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		answer       rawAnswer
		failingPings int64
	}{
		"bad arguments":        {rawAnswer{200, `{"jsonrpc":"2.0","error":{"code":-32602,"message":"no"}}`}, 9},
		"a tool's own session": {rawAnswer{200, `{"jsonrpc":"2.0","error":{"code":1,"message":"no session"}}`}, 0},
		"a tool's status":      {rawAnswer{500, "oops"}, 0},
		"a short outage":       {rawAnswer{503, ""}, 1},
		"no ping":              {rawAnswer{500, "oops"}, 9},
		"a token is needed":    {rawAnswer{401, ""}, 9},
	} {
		server := newFakeServer(protocol.Legacy, "")
		var pings atomic.Int64
		server.onHTTP = func(w http.ResponseWriter, method string) bool {
			if method == "initialize" {
				server.sessionID.Store(0) // The first session stays known.
			}
			fails := method == "tools/call" || method == "ping" && pings.Add(1) <= test.failingPings
			if fails {
				test.answer.writeTo(w)
			}
			return fails
		}
		s := server.openHTTP(t)
		before := s.current.Load()
		if _, err := call(t.Context(), s, "any"); err == nil || s.current.Load() != before {
			t.Errorf("%s: the session was replaced, or the call gave %v", name, err)
		}
	}
}

func TestIDsFit32BitsAndDifferBetweenCommands(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	entry := server.listen(t)
	handshake := open(t, entry, Options{}).Handshake()
	for range 10 {
		must(t, open(t, entry, Options{Resume: &handshake}).Ping(t.Context()))
	}
	ids := map[int64]bool{}
	for _, ping := range server.requests("ping") {
		id := ping.ID.Raw().(int64)
		ids[id] = true
		wantEqual(t, "fits", id > 0 && id <= math.MaxInt32, true)
	}
	wantEqual(t, "different ids", len(ids), 10)
}

// refuseOffers makes initialize fail with the error that check returns, and else agree to the offered revision.
func (f *fakeServer) refuseOffers(check func(*fakeRequest) error) {
	f.handlers["initialize"] = func(r *fakeRequest) (string, error) {
		return `{"protocolVersion":` + r.params.Get("protocolVersion").Raw + `}`, check(r)
	}
}

func TestInitializeOffersLessElicitation(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ unknown, message, want string }{
		{"elicitation.form", `Unrecognized field "form"`, `{"elicitation":{},"sampling":{}}`},
		{"elicitation.url", "Internal error", `{"elicitation":{},"sampling":{}}`},
		{"elicitation", `Unrecognized field "elicitation"`, `{"sampling":{}}`},
	} {
		server := newFakeServer(protocol.Legacy, "")
		server.refuseOffers(func(r *fakeRequest) error {
			if r.params.Get("capabilities." + test.unknown).Exists() {
				return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: test.message}
			}
			return nil
		})
		for _, connect := range []func(*testing.T) *Session{server.openStream, server.openHTTP} {
			must(t, connect(t).Ping(t.Context()))
			offers := server.requests("initialize")
			wantEqual(t, test.unknown, rawjson.Get(offers[len(offers)-1].Params, "capabilities").Raw, test.want)
		}
	}
	for _, answer := range []rawAnswer{{400, ""}, {500, "error"}, {403, `Unrecognized field "form"`}} {
		server := newFakeServer(protocol.Legacy, "")
		server.failFirst(1, "initialize", answer)
		must(t, server.openHTTP(t).Ping(t.Context()))
	}
}

func TestInitializeTakesAListedRevision(t *testing.T) {
	t.Parallel()
	const want, listed = "2025-06-18", `{"supported":["2024-11-05","2099-01-01","2025-06-18"]}`
	server := newFakeServer(protocol.Legacy, "")
	server.refuseOffers(func(r *fakeRequest) error {
		if r.params.Get("protocolVersion").Str != want {
			return &jsonrpc.Error{Code: 7, Data: json.RawMessage(listed)}
		}
		return nil
	})
	wantEqual(t, "on a stream", server.openStream(t).Handshake().Revision, want)

	for _, status := range []int{200, 400, 503} {
		server = newFakeServer(protocol.Legacy, "")
		server.refuseOffers(func(*fakeRequest) error { return nil })
		server.failFirst(1, "initialize", rawAnswer{status, `{"error":{"data":` + listed + `}}`})
		wantEqual(t, "over HTTP", server.openHTTP(t).Handshake().Revision, want)

		server = newFakeServer(protocol.Legacy, "")
		offers := server.failFirst(9, "initialize", rawAnswer{status, `{"error":{"data":{"supported":["1999"]}}}`})
		_, err := Open(t.Context(), server.listen(t), Options{Retry: DefaultRetry})
		wantFault(t, err, fault.ConnectionFailed, "no revision in common: it offers [1999]")
		wantEqual(t, "offers", offers.Load(), 1)
	}
}

func TestFailedProbeLeadsToTheRightEra(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		revision    string
		status      int
		times       int64
		wantMethods string
	}{
		{protocol.Legacy, 401, 9, legacyHandshake},
		{protocol.Legacy, 503, 9, legacyHandshake},
		{protocol.Modern, 429, 3, "server/discover"},
		{protocol.Modern, 502, 1, "server/discover"},
		{protocol.Modern, 503, 2, "initialize DELETE server/discover"},
		{protocol.Modern, 500, 1, "initialize server/discover"},
	} {
		server := newFakeServer(test.revision, "")
		server.failFirst(test.times, "server/discover", rawAnswer{status: test.status})
		open(t, server.listen(t), Options{Retry: Retry{Times: 3}})
		wantEqual(t, fmt.Sprint("methods after ", test.status), server.methods(), test.wantMethods)
	}

	server := newFakeServer(protocol.Modern, "")
	server.failFirst(9, "server/discover", rawAnswer{status: 401})
	_, err := Open(t.Context(), server.listen(t), Options{})
	wantFault(t, err, fault.AuthRequired, "401")
}

func TestConnectingWaitsAsLongAsItIsAsked(t *testing.T) {
	t.Parallel()
	connect := func(retryAfter string) (*fakeServer, error) {
		server := newFakeServer(protocol.Modern, "")
		var isLimited atomic.Bool
		server.onHTTP = func(w http.ResponseWriter, _ string) bool {
			if isLimited.Swap(true) {
				return false
			}
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
		s, err := Open(t.Context(), server.listen(t), Options{Retry: DefaultRetry})
		if err == nil {
			s.Close()
		}
		return server, err
	}
	started := time.Now()
	server, err := connect("1")
	must(t, err)
	wantEqual(t, "waited", time.Since(started) >= time.Second, true)
	wantEqual(t, "methods", server.methods(), "server/discover")

	for _, pastStartTimeout := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		server, err = connect(pastStartTimeout)
		wantFault(t, err, fault.ConnectionFailed, "it asks for a pause of")
		wantEqual(t, "methods", server.methods(), "")
	}
}

// namelessError answers with an error that has no id.
func namelessError(code int64, message string) handler {
	return func(r *fakeRequest) (string, error) {
		r.send(&jsonrpc.Response{Error: &jsonrpc.Error{Code: code, Message: message}})
		return neverAnswer(r)
	}
}

// openWithFailingTool returns a session whose tool "bad" gets an error without an id, and whose tool "slow"
// waits until finish is closed. That error also answers server/discover.
func openWithFailingTool(t *testing.T) (_ *fakeServer, _ *Session, finish chan struct{}) {
	server := newFakeServer(protocol.Legacy, "")
	finish = holdSlowCalls(server)
	others, boom := server.handlers["tools/call"], namelessError(jsonrpc.CodeInvalidParams, "boom")
	server.handlers["server/discover"] = boom
	server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
		if r.params.Get("name").Str == "bad" {
			return boom(r)
		}
		return others(r)
	}
	return server, server.openStream(t), finish
}

func TestErrorWithoutAnIDGoesToItsOwnRequest(t *testing.T) {
	t.Parallel()
	server, s, finish := openWithFailingTool(t)
	must(t, s.Ping(t.Context()))
	_, err := call(t.Context(), s, "bad")
	wantFault(t, err, fault.ServerError, "boom (JSON-RPC error -32602)")

	slow := callInBackground(t.Context(), s, "slow")
	waitUntil(t, "the slow call runs", func() bool { return server.count("tools/call") == 2 })
	bad := callInBackground(t.Context(), s, "bad")
	waitUntil(t, "the error is held", func() bool {
		conn := s.current.Load()
		conn.mu.Lock()
		defer conn.mu.Unlock()
		return len(conn.nameless.held) == 1
	})
	close(finish)
	wantEqual(t, "the slow call", <-slow, outcome{result: `{"ran":"slow"}`})
	wantFault(t, (<-bad).err, fault.ServerError, "boom (JSON-RPC error -32602)")
}

func TestErrorWithoutAnIDAfterANotificationLeavesDoubt(t *testing.T) {
	t.Parallel()
	_, s, _ := openWithFailingTool(t)
	_, err := call(t.Context(), s, "bad")
	wantFault(t, err, fault.ServerError, `"boom"]; the call may have run`)
}

func TestComplaintOfANotificationFailsNoCall(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
		r.send(&jsonrpc.Response{Error: &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "no such method"}})
		time.Sleep(doubtTime + 200*time.Millisecond)
		return "{}", nil
	}
	_, err := call(t.Context(), server.openStream(t), "any")
	must(t, err)
}

func TestCertificateAdviceFitsTheFault(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for address, want := range map[string]string{
		server.URL: "SSL_CERT_FILE",
		strings.Replace(server.URL, "127.0.0.1", "localhost", 1): "host is not one that its certificate names",
	} {
		entry := newEntry()
		entry.URL = address
		_, err := Open(t.Context(), entry, Options{})
		advice := wantFault(t, err, fault.ConnectionFailed, "certificate").Suggestion
		wantEqual(t, advice, strings.Contains(advice, want), true)
	}
	expired := wire.Unreachable{Err: x509.CertificateInvalidError{Reason: x509.Expired}}
	wantEqual(t, expired.Advice(), strings.Contains(expired.Advice(), "renew"), true)
}

func TestTaskIsPolledThroughAnOutage(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		revision, method string
		status           int
	}{
		{protocol.Modern, "tasks/get", 503}, {protocol.Modern, "tasks/get", 429}, {protocol.Modern, "tasks/get", 404},
		{protocol.Legacy, "tasks/get", 500}, {protocol.Legacy, "tasks/get", 404},
		{protocol.Legacy, "tasks/result", 502},
	} {
		state := `"status":"completed"`
		if test.revision == protocol.Modern {
			state += `,"result":{"built":1}`
		}
		for _, isJob := range []bool{false, true} {
			t.Run(fmt.Sprint(test, isJob), func(t *testing.T) {
				t.Parallel()
				server := newTaskServer(test.revision, state)
				server.handlers["tasks/result"] = returning(`{"built":1}`)
				server.failFirst(1, test.method, rawAnswer{status: test.status})
				s := server.openHTTP(t)
				task := new(Task)
				var err error
				if isJob {
					task = startJob(t, s)
					err = s.Await(t.Context(), task)
				} else {
					task.Result, err = s.Call(t.Context(), taskTool, noArguments)
				}
				wantEqual(t, "outcome", outcome{string(task.Result), err}, outcome{result: `{"built":1}`})
				wantEqual(t, "calls", server.count("tools/call"), 1)
			})
		}
	}
}

func TestOutageEndsWithTheTimeLimit(t *testing.T) {
	t.Parallel()
	server := newTaskServer(protocol.Modern, working)
	server.failFirst(math.MaxInt64, "tasks/get", rawAnswer{status: 404})
	s := server.openHTTP(t)
	task := startJob(t, s)
	s.server.Timeout = 50 * time.Millisecond
	wantFault(t, s.Await(t.Context(), task), fault.Timeout, "no answer")
	wantEqual(t, "status", task.Status, "working")
}

func TestDroppedSubscriptionIsOpenedAgain(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Modern, `{"tools":{"listChanged":true}}`)
	server.failFirst(1, listenMethod, rawAnswer{status: 503})
	server.handlers[listenMethod] = func(r *fakeRequest) (string, error) {
		if server.count(listenMethod) == 1 {
			return hangUp(r)
		}
		return neverAnswer(r)
	}
	var changesSinceLast atomic.Int64
	s := open(t, server.listen(t), Options{Notify: func(notification *jsonrpc.Request) {
		if notification.Method == protocol.ListChanged("tools") && server.count(listenMethod) == 2 {
			changesSinceLast.Add(1)
		}
	}})
	s.FollowLists(context.Background())
	waitUntil(t, "the list is reported as changed", func() bool { return changesSinceLast.Load() == 1 })
}

func TestGapInALegacyStreamIsReportedAsAChange(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, `{"tools":{"listChanged":true}}`)
	var streams, changes atomic.Int64
	server.onHTTP = func(w http.ResponseWriter, method string) bool {
		ends := method == http.MethodGet && streams.Add(1) == 1
		if ends {
			startEventStream(w)
			_, _ = io.WriteString(w, "retry: 1\n\n")
		}
		return ends
	}
	s := open(t, server.listen(t), Options{Notify: func(*jsonrpc.Request) { changes.Add(1) }})
	s.FollowLists(context.Background())
	s.Listen()
	waitUntil(t, "the list is reported as changed", func() bool { return changes.Load() == 1 })
}
