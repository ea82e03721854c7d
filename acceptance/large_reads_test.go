//go:build unix && slow

package acceptance

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"mcp-cli/internal/rawjson"
)

// overlongBody is a start and one piece, repeated until the reader hangs up.
type overlongBody struct{ mediaType, start, piece string }

// writeTo ends a little past the limit, so that a reader without one cannot take all memory.
func (b overlongBody) writeTo(w io.Writer) {
	_, err := io.WriteString(w, b.start)
	for size := 0; err == nil && size < rawjson.MaxMessage+32<<20; size += len(b.piece) {
		_, err = io.WriteString(w, b.piece)
	}
}

// ServeHTTP makes an MCP handshake and lists one tool. Any other request gets the body.
func (b overlongBody) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	switch rawjson.Get(request, "method").Str {
	case "initialize", "tools/list":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":"2025-11-25",`+
			`"capabilities":{"tools":{}},"tools":[{"name":"get"}]}}`, rawjson.Get(request, "id").Raw)
		return
	case "notifications/initialized":
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if r.URL.Path == "/mcp" && r.Method != http.MethodPost { // A standalone stream would be a second body.
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	w.Header().Set("Content-Type", b.mediaType)
	if r.URL.Path != "/gzip" {
		b.writeTo(w)
		return
	}
	w.Header().Set("Content-Encoding", "gzip")
	compressed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
	b.writeTo(compressed)
	_ = compressed.Close()
}

// TestLargeReadsStopAtTheLimit wants TOO_LARGE from each kind of peer, without much more memory than the limit.
func TestLargeReadsStopAtTheLimit(t *testing.T) {
	if racing() {
		t.Skip("the race detector multiplies memory")
	}
	const events = "text/event-stream"
	filler := strings.Repeat("x", 64<<10)
	value := overlongBody{"application/json", `{"text":"`, filler}
	line := overlongBody{events, "data: ", filler}
	lines := overlongBody{events, "", "data: " + filler + "\n"}
	deltas := func(delta string) overlongBody {
		return overlongBody{events, "", `data: {"choices":[{"delta":` + delta + "}]}\n\n"}
	}
	for name, c := range map[string]struct {
		command string
		body    overlongBody
		// maxMB is higher where reading leaves garbage, which may be as large as what is held.
		maxMB int
	}{
		"mcp/json":         {"call http/get {}", value, 450},
		"mcp/line":         {"call http/get {}", line, 450},
		"mcp/lines":        {"call http/get {}", lines, 450},
		"mcp/sse":          {"call sse/get {}", overlongBody{events, "event: endpoint\ndata: ", filler}, 450},
		"openapi/document": {"call document/get {}", value, 350},
		"openapi/response": {"call api/plain {}", value, 350},
		"openapi/gzip":     {"call api/gzip {}", value, 350},
		"stdin":            {"call http/get -", value, 350},
		"chat/value":       {"--demo chat hi", value, 350},
		"chat/line":        {"--demo chat hi", line, 350},
		"chat/lines":       {"--demo chat hi", lines, 700},
		"chat/content":     {"--demo chat hi", deltas(`{"content":"` + filler + `"}`), 700},
		"chat/arguments": {
			"--demo chat hi", deltas(`{"tool_calls":[{"function":{"name":"a","arguments":"` + filler + `"}}]}`), 700,
		},
	} {
		t.Run(name, func(t *testing.T) {
			peer := httptest.NewServer(c.body)
			defer peer.Close()
			f := newFixtureFor(t, "mcp-cli")
			f.entry("http", rawjson.Object{}.With("url", peer.URL+"/mcp").With("protocolVersion", "2025-11-25"))
			f.entry("sse", rawjson.Object{}.With("url", peer.URL).With("type", "sse"))
			f.entry("document", rawjson.Object{}.With("openapi", peer.URL))
			f.entry("api", rawjson.Object{}.With("openapi", "api.json"))
			f.write("api.json", `{"openapi":"3.0.0","servers":[{"url":"`+peer.URL+`"}],"paths":{`+
				`"/plain":{"get":{"operationId":"plain"}},"/gzip":{"get":{"operationId":"gzip"}}}}`)

			cmd := exec.Command("launch", strings.Fields(fmt.Sprint("-most-mb ", c.maxMB, " mcp-cli ", c.command))...)
			cmd.Dir = f.dir
			f.environ = append(f.environ, "MCP_NO_DAEMON=1", "LLM_MODEL=m", "LLM_BASE_URL="+peer.URL)
			cmd.Env = f.environ
			if name == "stdin" {
				response := f.fetch(t.Context(), http.MethodGet, peer.URL, "")
				defer response.Body.Close()
				cmd.Stdin = response.Body
			}
			var stderr strings.Builder
			cmd.Stderr = &stderr
			_ = cmd.Run()
			isRefused := regexp.MustCompile(`\[TOO_LARGE\].*256 MiB`).MatchString(stderr.String())
			if cmd.ProcessState.ExitCode() != 1 || !isRefused {
				t.Errorf("%v, with at most %d MB:\n%.1000s", cmd.ProcessState, c.maxMB, stderr.String())
			}
		})
	}
}
