package session

import (
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
)

const legacyHandshake = "initialize notifications/initialized"

func hangUp(*fakeRequest) (string, error) { return "", errHangUp }

func neverAnswer(r *fakeRequest) (string, error) {
	<-r.ctx.Done()
	return "", errHangUp
}

// inEachSetting runs a test in both eras, over a stream and over HTTP.
func inEachSetting(t *testing.T, test func(t *testing.T, server *fakeServer, connect func(*testing.T) *Session)) {
	t.Parallel()
	for _, revision := range []string{protocol.Legacy, protocol.Modern} {
		t.Run(revision+"/stream", func(t *testing.T) {
			server := newFakeServer(revision, "")
			test(t, server, server.openStream)
		})
		t.Run(revision+"/http", func(t *testing.T) {
			server := newFakeServer(revision, "")
			test(t, server, server.openHTTP)
		})
	}
}

func TestHandshakeFindsTheEra(t *testing.T) {
	inEachSetting(t, func(t *testing.T, server *fakeServer, connect func(*testing.T) *Session) {
		s := connect(t)
		_, err := call(t.Context(), s, "any")
		must(t, err)
		wantMethods, wantInMeta := "server/discover tools/call", protocol.Modern
		if server.handlers["initialize"] != nil {
			wantMethods, wantInMeta = "server/discover "+legacyHandshake+" tools/call", ""
		}
		wantEqual(t, "methods", server.methods(), wantMethods)
		params := server.requests("tools/call")[0].Params
		wantEqual(t, "revision in _meta", protocol.Meta(params, "protocolVersion").Str, wantInMeta)
		wantEqual(t, "is modern", s.Handshake().IsModern(), wantInMeta != "")
	})
}

func TestHandshakeFallsBack(t *testing.T) {
	t.Parallel()
	const legacy, modern = "2025-03-26", protocol.Modern
	for name, test := range map[string]struct {
		revision, pinned, last string
		discover               handler
		wantMethods            string
		wantStarts             int64
	}{
		"ignores the probe": {
			revision: legacy, discover: neverAnswer, wantMethods: "server/discover " + legacyHandshake, wantStarts: 1,
		},
		"dies of the probe": {
			revision: legacy, discover: hangUp, wantMethods: "server/discover " + legacyHandshake, wantStarts: 2,
		},
		"is pinned":       {revision: legacy, pinned: legacy, wantMethods: legacyHandshake, wantStarts: 1},
		"was legacy":      {revision: legacy, last: legacy, wantMethods: legacyHandshake, wantStarts: 1},
		"has been raised": {revision: modern, last: legacy, wantMethods: "initialize server/discover", wantStarts: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := newFakeServer(test.revision, "")
			if test.discover != nil {
				server.handlers["server/discover"] = test.discover
			}
			entry := newEntry()
			entry.ProtocolVersion = test.pinned
			s := open(t, entry, Options{Transport: server, LastHandshake: protocol.Handshake{Revision: test.last}})
			_, err := call(t.Context(), s, "any")
			must(t, err)
			wantEqual(t, "revision", s.Handshake().Revision, test.revision)
			wantEqual(t, "methods", server.methods(), test.wantMethods+" tools/call")
			wantEqual(t, "starts", server.connects.Load(), test.wantStarts)
		})
	}
}

func TestSlowModernServerIsNotTakenForLegacy(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Modern, "")
	discover, sawInitialize := server.handlers["server/discover"], make(chan struct{})
	server.handlers["initialize"] = func(*fakeRequest) (string, error) {
		close(sawInitialize)
		return "", &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound}
	}
	server.handlers["server/discover"] = func(r *fakeRequest) (string, error) {
		<-sawInitialize
		return discover(r)
	}
	wantEqual(t, "revision", server.openStream(t).Handshake().Revision, protocol.Modern)
}

func TestHandshakeRefusesOtherRevisions(t *testing.T) {
	t.Parallel()
	_, err := Open(t.Context(), newEntry(), Options{Transport: newFakeServer("1999-01-01", "")})
	wantFault(t, err, fault.ConnectionFailed, `no revision in common: it offers "1999-01-01"`)

	pinned := newEntry()
	pinned.ProtocolVersion = "2025-03-26"
	_, err = Open(t.Context(), pinned, Options{Transport: newFakeServer(protocol.Legacy, "")})
	failure := wantFault(t, err, fault.ConnectionFailed, "no revision in common")
	wantEqual(t, "advises to unpin", strings.Contains(failure.Suggestion, `remove "protocolVersion"`), true)
}

func TestConnectingIsRetried(t *testing.T) {
	t.Parallel()
	for retries, wantSuccess := range map[int]bool{1: false, 2: true} {
		server, outages := newFakeServer(protocol.Legacy, ""), make(chan struct{}, 2)
		server.onHTTP = func(w http.ResponseWriter, _ string) bool {
			select {
			case outages <- struct{}{}:
				w.WriteHeader(http.StatusServiceUnavailable)
				return true
			default:
				return false
			}
		}
		entry := server.listen(t)
		entry.ProtocolVersion = protocol.Legacy
		s, err := Open(t.Context(), entry, Options{Retry: Retry{Times: retries}})
		wantEqual(t, "connected", err == nil, wantSuccess)
		if err == nil {
			s.Close()
		}
	}
}

func TestDetachedSessionCanBeResumed(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	entry := server.listen(t)
	first, err := Open(t.Context(), entry, Options{})
	must(t, err)
	first.Detach()
	second := open(t, entry, Options{Resume: new(first.Handshake())})
	must(t, second.Ping(t.Context()))
	wantEqual(t, "is reused", second.IsReused(), true)
	second.Close()
	wantEqual(t, "methods", server.methods(), "server/discover "+legacyHandshake+" ping DELETE")
}
