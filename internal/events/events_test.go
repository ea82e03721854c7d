//go:build unix

package events

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

const logLine = `\{"type":"log","server":"s","time":"\d{4}-\d\d-\d\dT[\d:.]{12}Z",` +
	`"data":\{"n":9007199254740993,"s":"\$\(touch ran\)"\}\}\n`

func sendLog(s *Sinks) {
	data := json.RawMessage("{\n \"n\": 9007199254740993,\n \"s\": \"$(touch ran)\"}")
	s.Send("log", "s", rawjson.Object{{Key: "total"}}.With("server", "forged").With("data", data))
}

func open(t *testing.T, stderr io.Writer, destinations ...string) (*Sinks, chan string) {
	t.Helper()
	warnings := make(chan string, 20)
	s, err := Open(destinations, stderr, func(warning string) { warnings <- warning })
	check(t, err)
	t.Cleanup(s.Close)
	return s, warnings
}

// drain waits for the deliveries, so that no test depends on flushTime.
func drain(s *Sinks) {
	s.closed = true
	for _, q := range s.queues {
		close(q.lines)
		<-q.done
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func match(t *testing.T, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
		t.Errorf("got %q, want %s", got, pattern)
	}
}

func TestEverySinkGetsEachEventOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("old", []byte("kept\n"), 0o600))
	listener, err := net.Listen("unix", "sock")
	check(t, err)
	defer listener.Close()
	posts := make(chan string, 9)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- r.Method + r.Header.Get("Content-Type") + string(body)
	}))
	defer hook.Close()
	var stderr bytes.Buffer
	s, _ := open(t, io.Discard, "new", "new", "old", "unix:sock", hook.URL, "exec:cat >> piped; echo end >> piped")
	console, _ := open(t, &stderr, "stderr")
	for _, sinks := range []*Sinks{s, console} {
		sendLog(sinks)
		sendLog(sinks)
		drain(sinks)
		for _, q := range sinks.queues {
			match(t, q.loss(), "")
		}
	}
	for name, want := range map[string]string{
		"new":   logLine + logLine,
		"old":   "kept\n" + logLine + logLine,
		"piped": logLine + "end\n" + logLine + "end\n",
	} {
		got, _ := os.ReadFile(name)
		match(t, string(got), want)
	}
	match(t, stderr.String(), logLine+logLine)
	match(t, <-posts+<-posts, "(POSTapplication/json"+logLine+"){2}")
	conn, err := listener.Accept()
	check(t, err)
	got, _ := io.ReadAll(conn)
	match(t, string(got), logLine+logLine)
	if info, _ := os.Stat("new"); info.Mode().Perm() != 0o600 {
		t.Errorf("the file has mode %v", info.Mode())
	}
	if _, err := os.Stat("ran"); err == nil {
		t.Error("a shell read the event")
	}
}

func TestDeadSinksCountTheirLosses(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, syscall.Mkfifo("fifo", 0o600))
	moved := httptest.NewServer(http.RedirectHandler("/elsewhere", http.StatusFound))
	defer moved.Close()
	gone := httptest.NewServer(nil)
	gone.Close()
	busy := "sse:" + moved.Listener.Addr().String()
	for destination, want := range map[string]string{
		"fifo":                        "fifo: nothing is reading it",
		"no/file":                     "no/file: no such file or directory",
		"unix:none":                   "unix:none: no such file or directory",
		"exec:exit 3 # secret":        "exec:exit: exit status 3",
		moved.URL + "/secret":         moved.URL + ": it answered HTTP 302",
		gone.URL + "/secret?k=secret": gone.URL + ": connection refused",
		busy:                          busy + ": address already in use",
	} {
		s, _ := open(t, io.Discard, destination)
		sendLog(s)
		sendLog(s)
		drain(s)
		match(t, s.queues[0].loss(), "lost 2 events for "+want)
	}
}

func TestStuckSinksAreLeftBehind(t *testing.T) {
	t.Chdir(t.TempDir())
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	check(t, syscall.Mkfifo("held", 0o600))
	_, stuck := io.Pipe()
	defer stuck.Close()
	s, warnings := open(t, stuck, "stderr", "http://"+silent.Addr().String(), "exec:sleep 600 > held & wait")
	for range maxQueuedEvents + 5 {
		sendLog(s)
	}
	held, err := os.Open("held")
	check(t, err)
	defer held.Close()
	s.Close()
	sendLog(s)
	for range 3 {
		match(t, <-warnings, "lost 16389 events for .*: it was too slow")
	}
	_, err = io.ReadAll(held) // This ends only when the command's child does.
	check(t, err)
}

func TestFeed(t *testing.T) {
	s, warnings := open(t, io.Discard, "sse:0")
	notice := <-warnings
	match(t, notice, `events are served at http://127\.0\.0\.1:\d+`)
	get := func(header, value string) (int, *bufio.Reader) {
		request, _ := http.NewRequest(http.MethodGet, strings.TrimPrefix(notice, "events are served at "), nil)
		request.Header.Set(header, value)
		request.Host = request.Header.Get("Host")
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		t.Cleanup(func() { response.Body.Close() })
		return response.StatusCode, bufio.NewReader(response.Body)
	}
	for header, value := range map[string]string{"Host": "example.com", "Origin": "https://example.com"} {
		if status, _ := get(header, value); status != http.StatusForbidden {
			t.Errorf("%s %s got %d", header, value, status)
		}
	}
	_, early := get("Origin", "http://localhost:3000")
	sendLog(s)
	_, err := early.Peek(1)
	check(t, err)
	_, late := get("Host", "localhost")
	_, resumed := get("Last-Event-ID", "1")
	sendLog(s)
	drain(s)
	first, second := "id: 1\ndata: "+logLine+"\n", "id: 2\ndata: "+logLine+"\n"
	for reader, want := range map[io.Reader]string{early: first + second, late: first + second, resumed: second} {
		got, _ := io.ReadAll(reader)
		match(t, string(got), want)
	}
}

func TestMalformedDestinations(t *testing.T) {
	for _, destination := range []string{
		"", "-", "stdout", "unix:", "exec: ", "sse:", "sse:host", "sse:70000",
		"http:///secret", "http://a b/secret", "ws://localhost/secret",
	} {
		_, err := Open([]string{destination}, io.Discard, nil)
		if !fault.Is(err, fault.Usage) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", destination, err)
		}
	}
}

func TestNoDestinations(t *testing.T) {
	s, warnings := open(t, io.Discard)
	sendLog(s)
	s.Close()
	if s != nil || len(warnings) > 0 {
		t.Errorf("got %v, with %d warnings", s, len(warnings))
	}
}
