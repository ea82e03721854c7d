package wire

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
)

// endpointAnswering returns an endpoint whose server sends body to any request.
func endpointAnswering(t *testing.T, mediaType, body string) *Endpoint {
	return endpointFor(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		_, _ = io.WriteString(w, body)
	})
}

func TestFailedAnswersAreExplained(t *testing.T) {
	const (
		json, stream            = "application/json", "text/event-stream"
		notMCP, closed, tooDeep = "HTTP 200 OK", "the server closed the connection", "nests deeper"
	)
	nested := func(levels int) string {
		return `{"jsonrpc":"2.0","id":1,"result":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + `}`
	}
	// It is longer than what is kept of a body, and its brackets are in a string.
	log := `data: {"jsonrpc":"2.0","method":"log","params":["\"` + strings.Repeat("[", 40_000) + `"]}` + "\n\n"
	for name, test := range map[string]struct{ mediaType, body, want string }{
		"other JSON":            {json, `{"hello":1}`, notMCP},
		"empty body":            {json, "", notMCP},
		"deepest body":          {json, nested(1000), ""},
		"deep body":             {json, nested(1001), tooDeep},
		"deepest event":         {stream, log + "data: " + nested(1000) + "\n\n", ""},
		"deep event":            {stream, log + "data: " + nested(1001) + "\n\n", tooDeep},
		"bad event":             {stream, "data: hello\r\n\r\n", notMCP},
		"bad named event":       {stream, "event: message\ndata:hello\n\n", notMCP},
		"late bad event":        {stream, log + "data: hello\n\n" + log, notMCP},
		"unfinished event":      {stream, log + `data: {"jsonrpc"`, notMCP},
		"no event":              {stream, "", closed},
		"no answer":             {stream, log + log, closed},
		"events without a call": {stream, "event: ping\r\ndata: hello\r\n\r\n: comment\n\ndata: \n\n", closed},
	} {
		t.Run(name, func(t *testing.T) {
			conn := endpointAnswering(t, test.mediaType, test.body).Streamable()
			defer conn.Close()
			err := ping(t, conn)
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
			if fault.Is(err, fault.TooLarge) != (test.want == tooDeep) {
				t.Errorf("got the wrong code: %#v", err)
			}
		})
	}
}

// ping returns the error of a request's response.
func ping(t *testing.T, conn *Streamable) error {
	id, _ := jsonrpc.MakeID(1.0)
	if err := conn.Write(t.Context(), &jsonrpc.Request{ID: id, Method: "ping"}); err != nil {
		t.Fatal(err)
	}
	for {
		message, err := conn.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if response, ok := message.(*jsonrpc.Response); ok {
			return response.Error
		}
	}
}

func TestSSEWithoutAnEndpointIsNoMCPServer(t *testing.T) {
	const body = "event: weather\ndata: fine\n\n"
	_, err := endpointAnswering(t, "text/event-stream", body).SSE(t.Context())
	status, ok := errors.AsType[*StatusError](err)
	if !ok || status.Code != http.StatusOK || string(status.Body) != body {
		t.Errorf("got %#v", err)
	}
}
