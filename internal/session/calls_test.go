package session

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

const notSentAgain = "the call may have run, and was not sent again"

func TestResultIsKeptAsItWasSent(t *testing.T) {
	inEachSetting(t, func(t *testing.T, server *fakeServer, connect func(*testing.T) *Session) {
		const result = `{"z":9007199254740993,"isError":true,"a":1.50}`
		server.handlers["tools/call"] = returning(result)
		got, err := call(t.Context(), connect(t), "any")
		wantEqual(t, "outcome", outcome{got, err}, outcome{result: result})
	})
}

func TestCallIsSentOnceIfTheConnectionDrops(t *testing.T) {
	inEachSetting(t, func(t *testing.T, server *fakeServer, connect func(*testing.T) *Session) {
		server.handlers["tools/call"] = hangUp
		_, err := call(t.Context(), connect(t), "any")
		wantFault(t, err, fault.ServerError, notSentAgain)
		wantEqual(t, "calls", server.count("tools/call"), 1)
	})
}

func TestCallIsSentAgainOnlyForALostSession(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]struct {
		posts      int64
		code       fault.Code
		mayHaveRun bool
	}{
		http.StatusNotFound:           {2, fault.ConnectionFailed, false},
		http.StatusBadRequest:         {1, fault.ConnectionFailed, false},
		http.StatusUnauthorized:       {1, fault.AuthRequired, false},
		http.StatusServiceUnavailable: {1, fault.ServerError, true},
	} {
		server := newFakeServer(protocol.Legacy, "")
		var posts atomic.Int64
		server.onHTTP = func(w http.ResponseWriter, method string) bool {
			if method == "tools/call" {
				posts.Add(1)
				w.WriteHeader(status)
			}
			return method == "tools/call"
		}
		_, err := call(t.Context(), open(t, server.listen(t), Options{Retry: DefaultRetry}), "any")
		wantFault(t, err, want.code, http.StatusText(status))
		wantEqual(t, err.Error()+": posts", posts.Load(), want.posts)
		wantEqual(t, err.Error()+": may have run", strings.Contains(err.Error(), notSentAgain), want.mayHaveRun)
	}
}

func TestTimeoutEndsACall(t *testing.T) {
	inEachSetting(t, func(t *testing.T, server *fakeServer, connect func(*testing.T) *Session) {
		server.handlers["tools/call"] = neverAnswer
		s := connect(t)
		s.server.Timeout = 20 * time.Millisecond
		_, err := call(t.Context(), s, "any")
		wantFault(t, err, fault.Timeout, "no answer within 20ms")
		must(t, s.Ping(t.Context()))
	})
}

func TestStartTimeoutEndsAHandshake(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Modern, "")
	server.handlers["server/discover"] = neverAnswer
	entry := newEntry()
	entry.StartTimeout = 20 * time.Millisecond
	_, err := Open(t.Context(), entry, Options{Transport: server})
	wantFault(t, err, fault.Timeout, "cannot connect to fake")
	waitUntil(t, "the connection is closed", func() bool { return server.openConns.Load() == 0 })
}

func TestCancellationReachesTheServer(t *testing.T) {
	inEachSetting(t, func(t *testing.T, server *fakeServer, connect func(*testing.T) *Session) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
			cancel()
			return neverAnswer(r)
		}
		s := connect(t)
		_, err := call(ctx, s, "any")
		wantFault(t, err, fault.Interrupted, notSentAgain)
		if s.server.URL != "" && s.Handshake().IsModern() {
			waitUntil(t, "the call's stream is closed", func() bool { return server.openStreams.Load() == 0 })
			wantEqual(t, "notifications", server.count("notifications/cancelled"), 0)
			return
		}
		waitUntil(t, "the server is told", func() bool { return server.count("notifications/cancelled") == 1 })
		cancelled := wire.CancelledID(server.requests("notifications/cancelled")[0])
		wantEqual(t, "cancelled id", cancelled, server.requests("tools/call")[0].ID)
	})
}

func TestSecretsAreMaskedInErrors(t *testing.T) {
	t.Parallel()
	const secret = "tok-0123456789abcdef"
	// A secret that is cut at the end of the details would no longer be recognized.
	padded := strings.Repeat("x", 285) + " " + secret
	server := newFakeServer(protocol.Legacy, "")
	server.handlers["tools/call"] = func(*fakeRequest) (string, error) {
		return "", &jsonrpc.Error{Code: 7, Message: "bad key " + secret, Data: rawjson.Marshal(padded)}
	}
	server.onHTTP = func(w http.ResponseWriter, method string) bool {
		if method == "ping" {
			http.Error(w, padded, http.StatusForbidden)
		}
		return method == "ping"
	}
	withSecret := func(entry *config.Server) *config.Server {
		entry.Variables = map[string]string{"API_TOKEN": secret}
		return entry
	}
	s := open(t, withSecret(server.listen(t)), Options{})
	_, callErr := call(t.Context(), s, "any")

	refusing := newFakeServer(protocol.Legacy, "")
	refusing.handlers["initialize"] = server.handlers["tools/call"]
	_, connectErr := Open(t.Context(), withSecret(newEntry()), Options{Transport: refusing})

	for _, failure := range []fault.Error{
		wantFault(t, callErr, fault.ServerError, "bad key"),
		wantFault(t, connectErr, fault.ConnectionFailed, "bad key"),
		wantFault(t, s.Ping(t.Context()), fault.ConnectionFailed, "HTTP 403"),
	} {
		printed, _ := json.Marshal(failure)
		if strings.Contains(string(printed), secret[:6]) || !strings.Contains(failure.Details, "xxx") {
			t.Errorf("want the details without the secret, got %s", printed)
		}
	}
}
