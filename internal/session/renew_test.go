package session

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/wire"
)

func TestRenewalReleasesTheOldConnection(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	s := server.openHTTP(t)
	s.awaitStream(t.Context())
	broken := s.Broken()
	for range 3 {
		old := s.current.Load()
		server.forgetSession()
		must(t, s.Ping(t.Context()))
		waitUntil(t, "the old reader ends", old.isBroken)
	}
	waitUntil(t, "only the new standalone stream is open", func() bool { return server.openStreams.Load() == 1 })
	select {
	case <-broken:
		t.Error("a renewal was reported as the end of the session")
	default:
	}
	s.Close()
	<-broken
	waitUntil(t, "no connection is open", func() bool { return server.openConns.Load() == 0 })
}

// holdSlowCalls makes the tool "slow" wait until finish is closed.
func holdSlowCalls(server *fakeServer) (finish chan struct{}) {
	finish = make(chan struct{})
	server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
		if r.params.Get("name").Str == "slow" {
			select {
			case <-finish:
			case <-r.ctx.Done():
			}
		}
		return `{"ran":` + r.params.Get("name").Raw + `}`, nil
	}
	return finish
}

func TestRenewalLetsCallsInFlightFinish(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	finish := holdSlowCalls(server)
	s := server.openHTTP(t)
	old := s.current.Load()
	slow := callInBackground(t.Context(), s, "slow")
	waitUntil(t, "the call runs", func() bool { return server.count("tools/call") == 1 })
	server.forgetSession()
	must(t, s.Ping(t.Context()))
	close(finish)
	wantEqual(t, "outcome", <-slow, outcome{result: `{"ran":"slow"}`})
	wantEqual(t, "calls", server.count("tools/call"), 1)
	waitUntil(t, "the old reader ends", old.isBroken)
}

func TestCallersShareOneRenewal(t *testing.T) {
	t.Parallel()
	const rounds, callers = 5, 8
	server := newFakeServer(protocol.Legacy, "")
	var renewedTo []string
	s := open(t, server.listen(t), Options{OnRenew: func(h protocol.Handshake, _ *wire.CookieJar) {
		renewedTo = append(renewedTo, h.SessionID)
	}})
	for range rounds {
		server.forgetSession()
		var calls sync.WaitGroup
		for range callers {
			calls.Go(func() {
				if _, err := call(t.Context(), s, "any"); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
	}
	wantEqual(t, "calls", server.count("tools/call"), rounds*callers)
	if len(renewedTo) != rounds || renewedTo[rounds-1] != s.Handshake().SessionID {
		t.Errorf("OnRenew heard of %q, and the session is %s", renewedTo, s.Handshake().SessionID)
	}
}

func TestCloseEndsCallsOnAnOldConnection(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	holdSlowCalls(server)
	s := server.openHTTP(t)
	slow := callInBackground(t.Context(), s, "slow")
	waitUntil(t, "the call runs", func() bool { return server.count("tools/call") == 1 })
	server.forgetSession()
	must(t, s.Ping(t.Context()))
	s.Close()
	wantFault(t, (<-slow).err, fault.ServerError, "may have run")
	waitUntil(t, "no connection is open", func() bool { return server.openConns.Load() == 0 })
}

func TestRenewalMovesTheSubscriptionToLists(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Modern, `{"tools":{"listChanged":true}}`)
	server.handlers["subscriptions/listen"] = func(r *fakeRequest) (string, error) {
		<-r.ctx.Done()
		return "", errHangUp
	}
	var refusals atomic.Int64 // The call and the request that checks its session get one each.
	server.onHTTP = func(w http.ResponseWriter, method string) bool {
		refuses := method != "subscriptions/listen" && refusals.Add(-1) >= 0
		if refuses {
			w.WriteHeader(http.StatusBadRequest)
		}
		return refuses
	}
	entry := server.listen(t)
	earlier := open(t, entry, Options{}).Handshake()
	s := open(t, entry, Options{Resume: &earlier})
	s.FollowLists(context.Background())
	refusals.Store(2)
	_, err := call(t.Context(), s, "any")
	wantFault(t, err, fault.ConnectionFailed, "HTTP 400")
	waitUntil(t, "only a new subscription is open", func() bool {
		return server.count("subscriptions/listen") == 2 && server.openStreams.Load() == 1
	})
	s.Detach()
	waitUntil(t, "it ends with the session", func() bool { return server.openStreams.Load() == 0 })
}

func TestEndedServerIsStartedAgainForTheNextCall(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	server.handlers["ping"] = func(*fakeRequest) (string, error) { return "", errHangUp }
	s := server.openStream(t)
	wantFault(t, s.Ping(t.Context()), fault.ServerError, "ping")
	<-s.Broken()
	_, err := call(t.Context(), s, "any")
	must(t, err)
	wantEqual(t, "starts", server.connects.Load(), 2)
	wantEqual(t, "calls", server.count("tools/call"), 1)
}

func TestClosedSessionStartsNoServer(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	s := server.openStream(t)
	s.Close()
	<-s.Broken()
	_, err := call(t.Context(), s, "any")
	wantFault(t, err, fault.ConnectionFailed, "the session is closed")
	wantEqual(t, "starts", server.connects.Load(), 1)
}

func TestCloseDuringARenewalEndsTheNewSession(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	initialize, closed := server.handlers["initialize"], make(chan struct{})
	server.handlers["initialize"] = func(r *fakeRequest) (string, error) {
		if server.count("initialize") == 2 {
			<-closed
		}
		return initialize(r)
	}
	s := server.openHTTP(t)
	server.forgetSession()
	renewing := callInBackground(t.Context(), s, "any")
	waitUntil(t, "the renewal starts", func() bool { return server.count("initialize") == 2 })
	s.Close()
	close(closed)
	wantFault(t, (<-renewing).err, fault.ConnectionFailed, "the session is closed")
	wantEqual(t, "sessions ended", server.count(http.MethodDelete), 1)
	waitUntil(t, "no connection is open", func() bool { return server.openConns.Load() == 0 })
}

func TestRenewalDropsQuestionsAboutTheOldTasks(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	server.handlers["ping"] = func(r *fakeRequest) (string, error) {
		if server.count("ping") == 1 {
			r.sendQuestion(Elicitation, aboutTask)
		}
		return "{}", nil
	}
	s := server.openHTTP(t)
	must(t, s.Ping(t.Context()))
	wantEqual(t, "questions held before", len(s.calls.heldQuestions), 1)
	server.forgetSession()
	must(t, s.Ping(t.Context()))
	wantEqual(t, "questions held after", len(s.calls.heldQuestions), 0)
}

const aboutTask = `{"message":"Go on?","_meta":{"` + protocol.MetaPrefix + `related-task":{"taskId":"t1"}}}`

func TestCloseReleasesTheConnectionsOfHTTPWithSSE(t *testing.T) {
	t.Parallel()
	sdkServer := mcp.NewServer(&mcp.Implementation{Name: "old"}, nil)
	handler := mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return sdkServer }, nil)
	var openConns atomic.Int64
	s := open(t, listen(t, handler, &openConns), Options{})
	wantEqual(t, "fell back to HTTP+SSE", s.Handshake().SSE, true)
	must(t, s.Ping(t.Context()))
	s.Close()
	waitUntil(t, "no connection is open", func() bool { return openConns.Load() == 0 })
}
