package gateway

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/hub"
)

// No socket is opened here.
func TestOnlyLoopbackGoesWithoutAToken(t *testing.T) {
	isReachable := map[string]bool{
		"8080": false, ":8080": false, "[::1]:8080": false, "0.0.0.0:8080": true, "[::]:8080": true,
	}
	for address, needsToken := range isReachable {
		resolved, err := resolve(address, false)
		if needsToken != (err != nil) {
			t.Errorf("%s without a token: %v, %v", address, resolved, err)
		} else if !needsToken && !resolved.IP.IsLoopback() {
			t.Errorf("%s came to %v", address, resolved)
		}
		if _, err := resolve(address, true); err != nil {
			t.Errorf("%s with a token: %v", address, err)
		}
	}
}

func TestOpenBodiesShareALimit(t *testing.T) {
	server := &HTTPServer{via: "test", gateway: New(t.Context(), hub.Demo(hub.Options{}), Options{})}
	defer server.gateway.Close()
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	server.gateway.budget.RequestBytes.Take(256<<20 - len(ping))
	for i, want := range []int{http.StatusOK, http.StatusTooManyRequests, http.StatusOK} {
		body := strings.NewReader(ping + strings.Repeat(" ", i%2))
		request := httptest.NewRequest(http.MethodPost, "/mcp", body)
		response := httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		server.ServeHTTP(response, request)
		if response.Code != want {
			t.Errorf("request %d got %d, want %d", i, response.Code, want)
		}
	}
}

// FuzzRequest wants every request answered in JSON-RPC, with the demo's own tools and without.
func FuzzRequest(f *testing.F) {
	const modern = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{}}`
	for method, params := range map[string]string{
		"initialize":          `{"protocolVersion":"2025-03-26"}`,
		"tools/list":          "{" + modern + "}",
		"tools/call":          `{"name":"echo","arguments":{"message":"a"},"requestState":""}`,
		"resources/read":      `{"uri":"demo://a"}`,
		"prompts/get":         `{"name":"a"}`,
		"completion/complete": `{"ref":{"type":"ref/prompt","name":"a"},"argument":{}}`,
	} {
		f.Add(method, params, false)
	}
	const batch = `{"name":"call","arguments":{"tool":"echo","arguments":"{}"}}},` +
		`{"jsonrpc":"2.0","id":"b","method":"ping"`
	f.Add("tools/call", batch, true)
	servers := map[bool]*HTTPServer{}
	for isLazy, own := range map[bool][]string{true: nil, false: {"demo"}} {
		gateway := New(f.Context(), hub.Demo(hub.Options{}), Options{Servers: own})
		servers[isLazy] = &HTTPServer{via: "test", gateway: gateway}
		f.Cleanup(servers[isLazy].gateway.Close)
	}
	f.Fuzz(func(t *testing.T, method, params string, isLazy bool) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second) // A subscription lasts for ever.
		defer cancel()
		body := `[{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + "}]"
		request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/mcp", strings.NewReader(body))
		response := httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		if strings.Contains(params, "2026-07-28") {
			request.Header.Set("Mcp-Protocol-Version", "2026-07-28")
			request.Header.Set("Mcp-Method", method)
			request.Header.Set("Mcp-Name", gjson.Get(params, "name").Str)
		}
		servers[isLazy].ServeHTTP(response, request)
		for line := range strings.Lines(response.Body.String()) {
			start := strings.Index(line, "{")
			if start < 0 {
				continue
			}
			if message := line[start:]; !json.Valid([]byte(message)) || gjson.Get(message, "jsonrpc").Str != "2.0" {
				t.Fatalf("it answered %s", line)
			}
		}
		if response.Code != http.StatusAccepted && response.Body.Len() == 0 {
			t.Fatalf("status %d came without an answer", response.Code)
		}
	})
}
