package registry

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/testing/home"
	testregistry "mcp-cli/internal/testing/registry"
)

// fixture is a registry of 250 servers, which is three pages, and a client of it without a copy.
type fixture struct {
	*Registry
	t        *testing.T
	remote   *testregistry.Registry
	warnings []string
}

func newFixture(t *testing.T) *fixture {
	home.Isolate(t)
	f := &fixture{t: t, remote: new(testregistry.Registry)}
	for i := range 250 {
		f.publish(fmt.Sprint("s", 100+i), time.Now().Add(-time.Duration(i+1)*time.Hour))
	}
	server := httptest.NewServer(f.remote)
	t.Cleanup(server.Close)
	warn := func(warning string) { f.warnings = append(f.warnings, warning) }
	f.Registry, _ = New(Options{URL: server.URL + "/v0.1/", Warn: warn})
	return f
}

func (f *fixture) publish(name string, at time.Time) {
	f.remote.Publish(fmt.Appendf(nil, `{"name": "com.example/%s", "version": "1", "description": "Weather"}`, name), at)
}

// expect searches, and checks the numbers of hits, of requests and of warnings since the last time.
func (f *fixture) expect(hits, requests, warnings int) {
	f.t.Helper()
	found, err := f.Search(f.t.Context(), "weather", 1000)
	asked := f.remote.Requests()
	if err != nil || len(found) != hits || len(asked) != requests || len(f.warnings) != warnings {
		f.t.Fatalf("%d hits and %v, after the requests %q and the warnings %q", len(found), err, asked, f.warnings)
	}
	f.warnings = nil
}

func (f *fixture) expectFailure(message string) {
	f.t.Helper()
	_, err := f.Search(f.t.Context(), "weather", 1)
	if !fault.Is(err, fault.ConnectionFailed) || !strings.Contains(err.Error(), message) {
		f.t.Fatalf("got %v, want %q", err, message)
	}
	f.remote.Requests()
}

func (f *fixture) age(file string, by time.Duration) {
	if err := os.Chtimes(f.path(file), time.Time{}, time.Now().Add(-by)); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) edit(file string, change func([]byte) []byte) {
	data, _ := os.ReadFile(f.path(file))
	if err := os.WriteFile(f.path(file), change(data), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestChangesAreAskedForDaily(t *testing.T) {
	f := newFixture(t)
	f.expect(250, 3, 0)
	f.publish("new", time.Now())
	f.age(copyFile, 23*time.Hour)
	f.expect(250, 0, 0)
	f.age(copyFile, 25*time.Hour)
	f.expect(251, 1, 0)
	f.expect(251, 0, 0)
}

func TestFailedUpdateWaitsAnHour(t *testing.T) {
	f := newFixture(t)
	f.expect(250, 3, 0)
	f.age(copyFile, 25*time.Hour)
	f.remote.Fail(answer(503, ""))
	f.expect(250, 1, 1)
	f.expect(250, 0, 0)
	f.age(failureFile, 2*time.Hour)
	f.expect(250, 1, 0)
}

func TestDownloadGoesOnWhereItWasCutOff(t *testing.T) {
	f := newFixture(t)
	f.remote.Fail(nil, nil, answer(200, `{"servers": [{"ser`))
	f.expectFailure("did not answer with JSON")
	f.edit(downloadFile, func(data []byte) []byte { return data[:len(data)-10] }) // As a kill leaves it.

	// The first of these is on a page that was fetched already, so it must come with the next changes.
	f.publish("a", time.Now())
	f.publish("z", time.Now().Add(time.Hour))
	f.expect(251, 2, 0)
	f.options.Refresh = true
	f.expect(252, 1, 0)
}

func TestInterruptedDownloadIsKept(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	f.remote.Fail(nil, func(http.ResponseWriter, *http.Request) { cancel() })
	if _, err := f.Search(ctx, "weather", 1); !fault.Is(err, fault.Interrupted) {
		t.Fatal(err)
	}
	f.remote.Requests()
	f.expect(250, 2, 0)
}

func TestBadPages(t *testing.T) {
	f := newFixture(t)
	circle := answer(200, `{"servers": [], "metadata": {"nextCursor": "a"}}`)
	f.remote.Fail(circle, circle)
	f.expectFailure("the same pages again")
	f.remote.Fail(answer(200, `{"message": "hello"}`))
	f.expectFailure("no list of servers")
	f.remote.Fail(nil, answer(400, "")) // The cursor is refused, so the next try starts anew.
	f.expectFailure("400 Bad Request")

	f.options.Retries = 2
	f.remote.Fail(answer(429, ""), answer(502, ""))
	f.expect(250, 5, 0)
}

func TestDamagedCopy(t *testing.T) {
	f := newFixture(t)
	f.expect(250, 3, 0)
	flip := func(at int) func([]byte) []byte {
		return func(data []byte) []byte {
			data[(at+len(data))%len(data)] ^= 1
			return data
		}
	}
	f.edit(copyFile, flip(100)) // The index is made again without the registry.
	f.age(copyFile, 5*time.Hour)
	f.expect(250, 0, 0)
	if isWithin(time.Hour, f.modified(copyFile)) {
		t.Error("a new index made the copy look fresh")
	}
	for _, damage := range []func([]byte) []byte{flip(0), flip(-5), func(data []byte) []byte { return data[:9] }} {
		f.edit(copyFile, damage)
		f.expect(250, 3, 1)
	}
}

func TestSearchesAtOnceDownloadOnce(t *testing.T) {
	f := newFixture(t)
	var searches sync.WaitGroup
	for range 4 {
		searches.Go(func() {
			if found, err := f.Search(t.Context(), "weather", 1); len(found) != 1 {
				t.Error(found, err)
			}
		})
	}
	searches.Wait()
	f.expect(250, 3, 0)
}
