package session

import (
	"context"
	"encoding/json"
	"fmt"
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
	for _, test := range []struct {
		status int
		// pingBody is what a ping gets with the same status. Without one, the session is still valid.
		pingBody        string
		posts, sessions int
	}{
		{http.StatusBadRequest, "no session; request 8f", 2, 2},
		{http.StatusNotFound, "no session; request 8f", 2, 2},
		{http.StatusBadRequest, "the call ended the session", 1, 2},
		{http.StatusNotFound, "the call ended the session", 1, 2},
		{http.StatusBadRequest, "", 1, 1},
		{http.StatusNotFound, "", 1, 1},
		{http.StatusMethodNotAllowed, "", 1, 1},
		{http.StatusConflict, "", 1, 1},
		{http.StatusTooManyRequests, "", 1, 1},
		{http.StatusServiceUnavailable, "", 1, 1},
	} {
		server := newFakeServer(protocol.Legacy, "")
		var posts atomic.Int64
		server.onHTTP = func(w http.ResponseWriter, method string) bool {
			switch {
			case method == "tools/call" && posts.Add(1) == 1:
				http.Error(w, "no session; request 31", test.status)
			case method == "ping" && test.pingBody != "":
				http.Error(w, test.pingBody, test.status)
			default:
				return false
			}
			return true
		}
		entry := server.listen(t)
		earlier := open(t, entry, Options{}).Handshake()
		_, err := call(t.Context(), open(t, entry, Options{Resume: &earlier, Retry: DefaultRetry}), "any")
		name := fmt.Sprintf("%+v: %v: ", test, err)
		wantEqual(t, name+"posts", int(posts.Load()), test.posts)
		wantEqual(t, name+"sessions", server.count("initialize"), test.sessions)
		wantEqual(t, name+"may have run", strings.Contains(fmt.Sprint(err), notSentAgain), test.posts == 1)
	}
}

// renewingSigner always has another token.
type renewingSigner struct{}

func (renewingSigner) Token(context.Context) (wire.Token, error) {
	return wire.Token{Value: "token"}, nil
}

func (renewingSigner) Redact(message string) string { return message }

func (renewingSigner) Challenged(context.Context, string, *wire.StatusError, bool) error { return nil }

func TestCallIsSentAgainOnlyForARefusedToken(t *testing.T) {
	t.Parallel()
	for isTokenRefused, wantPosts := range map[bool]int64{true: 2, false: 1} {
		server := newFakeServer(protocol.Legacy, "")
		var posts atomic.Int64
		server.onHTTP = func(w http.ResponseWriter, method string) bool {
			refuses := method == "tools/call" && posts.Add(1) == 1 || method == "ping" && isTokenRefused
			if refuses {
				w.WriteHeader(http.StatusUnauthorized)
			}
			return refuses
		}
		_, err := call(t.Context(), open(t, server.listen(t), Options{Signer: renewingSigner{}}), "any")
		wantEqual(t, "posts", posts.Load(), wantPosts)
		wantEqual(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), notSentAgain), !isTokenRefused)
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
