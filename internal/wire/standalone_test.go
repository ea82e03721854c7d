package wire

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-cli/internal/config"
)

func TestStandaloneWaitsAsItIsTold(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "retry: 3600000\nretry: soon\n\n")
	}))
	defer server.Close()
	endpoint, _ := NewEndpoint(&config.Server{URL: server.URL}, nil)
	conn := endpoint.Streamable()
	conn.standalone.retry = 0
	ended, err := conn.Standalone()
	if err != nil || waitFor(ended, 200*time.Millisecond) {
		t.Fatalf("it did not wait: %v", err)
	}
	_ = conn.Close()
	<-ended
}

func dataOf(stream string) (all []string) {
	for data := range EventData(bufio.NewReaderSize(strings.NewReader(stream), 16)) {
		all = append(all, string(data))
	}
	return all
}

// Whatever came before, an event's data comes back as it was sent.
func FuzzEventData(f *testing.F) {
	f.Add("", "{}", "")
	f.Add("data:a\r\n\r\n: comment\nid: 1\n", " two\n\nlines, longer than the buffer\n", "data: unfinished")
	f.Add("data", "", "data: [DONE]\n\n")
	f.Fuzz(func(t *testing.T, before, data, after string) {
		data, after = strings.ReplaceAll(data, "\r", ""), strings.ReplaceAll(after, "\n", "")
		for _, end := range []string{"\n", "\r\n"} {
			lines := strings.ReplaceAll(data, "\n", end+": comment"+end+"data: ")
			event := "event: e" + end + "data: " + lines + end + end
			want := append(dataOf(before+"\n\n"), data)
			if got := dataOf(before + "\n\n" + event + after); !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
