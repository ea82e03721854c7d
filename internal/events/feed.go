package events

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"mcp-cli/internal/protocol"
)

const (
	maxReplayedEvents = 1000
	maxReplayedBytes  = 4 << 20
	writeTimeout      = time.Second // how long a reader may hold up the others
)

// feed serves events as Server-Sent Events, to any number of readers.
type feed struct {
	server   *http.Server
	loopback bool
	failure  error
	ended    chan struct{}

	mu          sync.Mutex
	readers     map[http.ResponseWriter]chan struct{} // closed to drop the reader
	count       int
	recent      [][]byte
	recentBytes int
}

func newFeed(address string, warn func(string)) *feed {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return &feed{failure: err}
	}
	if strings.HasSuffix(address, ":0") {
		warn("events are served at http://" + listener.Addr().String())
	}
	f := &feed{
		loopback: isLoopback(listener.Addr().String()),
		ended:    make(chan struct{}),
		readers:  map[http.ResponseWriter]chan struct{}{},
	}
	f.server = &http.Server{Handler: f, ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = f.server.Serve(listener) }()
	return f
}

func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	return protocol.IsLoopback(host)
}

// allows reports whether a request may read events. It keeps out web
// pages, which could otherwise reach a loopback port by their own origin or by
// DNS rebinding.
func (f *feed) allows(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		if parsed, err := url.Parse(origin); err != nil || !isLoopback(parsed.Host) {
			return false
		}
	}
	return !f.loopback || isLoopback(r.Host)
}

func (f *feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !f.allows(r) || r.Method != http.MethodGet {
		http.Error(w, "events are served by GET, to this machine's own names and pages", http.StatusForbidden)
		return
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		w.Header().Set("Access-Control-Allow-Origin", origin)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	seen, _ := strconv.Atoi(r.Header.Get("Last-Event-ID"))
	dropped := make(chan struct{})

	f.mu.Lock()
	f.readers[w] = dropped
	missed := len(f.recent)
	if seen > 0 && seen <= f.count {
		missed = min(missed, f.count-seen)
	}
	_ = f.write(w, f.recent[len(f.recent)-missed:]...)
	f.mu.Unlock()

	select {
	case <-dropped:
	case <-f.ended:
	case <-r.Context().Done():
	}
	f.mu.Lock()
	delete(f.readers, w)
	f.mu.Unlock()
}

// write sends frames to a reader, and drops the reader if that fails.
// The caller holds the lock.
func (f *feed) write(w http.ResponseWriter, frames ...[]byte) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	for _, frame := range frames {
		_, _ = w.Write(frame) // Flush repeats the error.
	}
	err := control.Flush()
	if err != nil {
		close(f.readers[w])
		delete(f.readers, w)
		return err
	}
	return control.SetWriteDeadline(time.Time{})
}

func (f *feed) deliver(_ context.Context, line []byte) error {
	if f.failure != nil {
		return f.failure
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.count++
	frame := fmt.Appendf(nil, "id: %d\ndata: %s\n", f.count, line)
	f.recent = append(f.recent, frame)
	f.recentBytes += len(frame)
	for len(f.recent) > maxReplayedEvents || f.recentBytes > maxReplayedBytes {
		f.recentBytes -= len(f.recent[0])
		f.recent = f.recent[1:]
	}
	var failure error
	for w := range f.readers {
		if errors.Is(f.write(w, frame), os.ErrDeadlineExceeded) {
			failure = errors.New("a reader was too slow")
		}
	}
	return failure
}

func (f *feed) close() {
	if f.failure != nil {
		return
	}
	close(f.ended)
	ctx, cancel := context.WithTimeout(context.Background(), abortTime)
	defer cancel()
	_ = f.server.Shutdown(ctx)
	_ = f.server.Close()
}
