package wire

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/config"
)

const (
	emptyAnswer = `{"jsonrpc":"2.0","id":1,"result":{}}`
	logMessage  = `{"jsonrpc":"2.0","method":"log"}`
)

func endpointFor(t *testing.T, handle http.HandlerFunc) *Endpoint {
	server := httptest.NewServer(handle)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	endpoint, err := NewEndpoint(&config.Server{URL: server.URL}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return endpoint
}

// sendEvents sends a text as a stream, and leaves that open until the client hangs up.
func sendEvents(w http.ResponseWriter, r *http.Request, events string) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", eventsType)
	_, _ = io.WriteString(w, events)
	w.(http.Flusher).Flush()
	<-r.Context().Done()
}

func TestAnswerInAnArrayIsTaken(t *testing.T) {
	for _, array := range []string{"[" + emptyAnswer + "]", "[ " + logMessage + ", " + emptyAnswer + " ]"} {
		for mediaType, body := range map[string]string{jsonType: array, eventsType: "data: " + array + "\n\n"} {
			conn := endpointAnswering(t, mediaType, body).Streamable()
			if err := ping(t, conn); err != nil {
				t.Errorf("%q: %v", body, err)
			}
			_ = conn.Close()
		}
	}
}

func TestErrorWithoutAnIDAnswersItsPost(t *testing.T) {
	for _, id := range []string{`"id":null,`, ""} {
		refusal := `{"jsonrpc":"2.0",` + id + `"error":{"code":-32602,"message":"boom"}}`
		for mediaType, body := range map[string]string{jsonType: refusal, eventsType: "data: " + refusal + "\n\n"} {
			conn := endpointAnswering(t, mediaType, body).Streamable()
			if err := ping(t, conn); !HasCode(err, jsonrpc.CodeInvalidParams) {
				t.Errorf("%q: got %v", body, err)
			}
			_ = conn.Close()
		}
	}
}

func TestEventNeedsNoBlankLine(t *testing.T) {
	for _, events := range []string{
		"data: " + emptyAnswer + "\n",
		"event: message\r\nid: 4\r\ndata:" + emptyAnswer + "\r\n",
		"data: [" + emptyAnswer + "]\n",
		"data: " + logMessage + "\ndata: " + emptyAnswer + "\n",
		"data: {\"alive\":true}\nevent: ping\n\ndata: " + emptyAnswer + "\n",
		`data: {"jsonrpc":"2.0","result":{"a":"}}"}` + "\r\n: comment\r\n" + `data: ,"id":1` + "\r\ndata: }\r\n",
	} {
		conn := endpointFor(t, func(w http.ResponseWriter, r *http.Request) { sendEvents(w, r, events) }).Streamable()
		if err := ping(t, conn); err != nil {
			t.Errorf("%q: %v", events, err)
		}
		_ = conn.Close()
	}
}

func TestOldTransportTakesArraysAndEventsWithoutABlankLine(t *testing.T) {
	conn, err := endpointFor(t, func(w http.ResponseWriter, r *http.Request) {
		sendEvents(w, r, "retry: 500\n\nevent: endpoint\ndata: /messages\n\ndata: ["+emptyAnswer+"]\n")
	}).SSE(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if message, err := conn.Read(t.Context()); err != nil || string(Encode(message)) != emptyAnswer {
		t.Errorf("got %v, %v", message, err)
	}
}

func TestStreamIsResumedUntilItsAnswer(t *testing.T) {
	t.Parallel()
	streams := []string{
		"id: a\nretry: 1\ndata:\n\n", "retry: 1\n\n", "", "id: a\n\n", "id: a\n\n", "id: a\n\n",
		"id: b\ndata: " + logMessage + "\n\nid: c\ndata: {\"cut", "data: " + emptyAnswer + "\n\n",
	}
	requests := make(chan string, len(streams))
	conn := endpointFor(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", eventsType)
		_, _ = io.WriteString(w, streams[len(requests)])
		requests <- r.Method + r.Header.Get("Last-Event-ID")
	}).Streamable()
	defer conn.Close()
	if err := ping(t, conn); err != nil {
		t.Fatal(err)
	}
	for _, want := range strings.Fields("POST GETa GETa GETa GETa GETa GETa GETb") {
		if got := <-requests; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFailedResumptionDoesNotSayThatTheRequestWasTurnedAway(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	conn := endpointFor(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.Method == http.MethodGet {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", eventsType)
		_, _ = io.WriteString(w, "id: a\nretry: 1\n\n")
	}).Streamable()
	defer conn.Close()
	err := ping(t, conn)
	if err == nil || IsUnsent(err) || HasStatus(err, http.StatusNotFound) || requests.Load() != 2 {
		t.Errorf("got %#v after %d requests", err, requests.Load())
	}
}

// Each text is followed by silence, so a reader that waits for more never returns.
func TestFramesWithAContentLengthAreRead(t *testing.T) {
	frame := func(length int, body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", length, body) }
	const indented = "{\n\"jsonrpc\": \"2.0\",\n\"result\": {},\n\"id\": 1\n}"
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"one":          {frame(36, emptyAnswer), []string{emptyAnswer}},
		"two":          {frame(32, logMessage) + frame(36, emptyAnswer), []string{logMessage, emptyAnswer}},
		"more headers": {"content-length:36\nContent-Type: a/b; c=d\n\n" + emptyAnswer, []string{emptyAnswer}},
		"many lines":   {frame(len(indented), indented), []string{emptyAnswer}},
		"too short":    {frame(30, emptyAnswer), []string{emptyAnswer}},
		"a log":        {frame(9000, logMessage+"\n") + emptyAnswer + "\n", []string{logMessage, emptyAnswer}},
		"a log's text": {frame(9000, "<html>\n") + emptyAnswer + "\n", []string{emptyAnswer}},
	} {
		reader, writer := io.Pipe()
		go func() { _, _ = io.WriteString(writer, test.text) }()
		stream := NewStream(reader, nil, io.Discard)
		var got []string
		for range test.want {
			message, _ := stream.Read(t.Context())
			got = append(got, string(Encode(message)))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
