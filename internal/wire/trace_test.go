package wire

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rawjson"
)

// traceInto returns a trace that masks the word hunter<2>, which JSON escapes.
func traceInto(lines *[]string) *Trace {
	return NewTrace(func(line string) { *lines = append(*lines, line) },
		func(line string) string { return strings.ReplaceAll(line, "hunter<2>", masked) })
}

func TestTraceCutsNoSecretInHalf(t *testing.T) {
	for shift := range 24 {
		var lines []string
		params := `["` + strings.Repeat("x", shift) + strings.Repeat(`hunter\u003c2\u003e `, 5000) + `"]`
		traceInto(&lines).Message(Sent, &jsonrpc.Request{Method: "m", Params: []byte(params)})
		if line := lines[0]; strings.Contains(line, "hu") || !strings.HasSuffix(line, "bytes in all)") {
			t.Errorf("the line ends in %q", line[len(line)-60:])
		}
	}
	var lines []string
	large := rawjson.Marshal(strings.Repeat("x", 4*maxTracedBytes))
	traceInto(&lines).Message(Received, &jsonrpc.Response{Result: large})
	if size := len(lines[0]); size < maxTracedBytes || size > maxTracedBytes+100 {
		t.Errorf("the line has %d bytes", size)
	}
}

func TestTraceShowsAFailedExchangeWithoutKeys(t *testing.T) {
	endpoint := endpointFor(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/moved" {
			http.Redirect(w, r, "/moved?code=pin", http.StatusTemporaryRedirect)
			return
		}
		w.Header().Set("X-Token", "pin")
		w.WriteHeader(http.StatusBadGateway)
		_, _ = io.WriteString(w, "no hunter<2>\nError [X]: \x1b[2J")
	})
	var lines []string
	endpoint.Trace = traceInto(&lines)
	address := strings.Replace(endpoint.server.URL, "//", "//me:pin@", 1) + "/?key=pin"
	response, err := endpoint.post(t.Context(), address, &jsonrpc.Request{Method: "m"}, "")
	if err == nil {
		_ = response.Body.Close()
	}
	const wantLast = `<- HTTP 502 body: no ***\u000aError [X]: \u001b[2J`
	if len(lines) != 5 || lines[4] != wantLast || strings.Contains(strings.Join(lines, ""), "pin") {
		t.Errorf("got %q", lines)
	}
}
