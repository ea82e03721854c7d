package hub

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"mcp-cli/internal/catalog"
	"mcp-cli/internal/config"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/testing/home"
)

// fakeSource answers each request for a list with the next record that it is sent.
type fakeSource struct {
	asked   chan schema.Kind
	answers chan catalog.Record
}

func (s fakeSource) catalogKey() string { return "key" }

func (s fakeSource) fetchList(ctx context.Context, kind schema.Kind) (catalog.Record, bool, error) {
	s.asked <- kind
	select {
	case record := <-s.answers:
		return record, true, nil
	case <-ctx.Done():
		return catalog.Record{}, false, ctx.Err()
	}
}

func newTestLists() (*Lists, fakeSource) {
	source := fakeSource{make(chan schema.Kind, 10), make(chan catalog.Record, 10)}
	return &Lists{entry: config.NewServer("s"), source: source, key: source.catalogKey()}, source
}

func recordOf(ttl time.Duration, name string) catalog.Record {
	tool := schema.NewTool(rawjson.Object{}.With("name", name).JSON())
	return catalog.Record{Fetched: time.Now(), TTL: ttl, Tools: []schema.Tool{tool}}
}

func wantTool(t *testing.T, name string) func(Listing, error) {
	return func(listing Listing, err error) {
		t.Helper()
		if got := schema.Names(listing.Tools); err != nil || !slices.Equal(got, []string{name}) {
			t.Errorf("got %v, %v; want %s", got, err, name)
		}
	}
}

func TestALaterCommandTakesTheCatalogsWordWhileItIsFresh(t *testing.T) {
	home.Isolate(t)
	synctest.Test(t, func(t *testing.T) {
		first, source := newTestLists()
		source.answers <- recordOf(time.Hour, "old")
		wantTool(t, "old")(first.Fresh(t.Context(), schema.Tools))

		later, source := newTestLists()
		source.answers <- recordOf(2*time.Hour, "new")
		wantTool(t, "old")(later.Fresh(t.Context(), schema.Tools))
		time.Sleep(time.Hour)
		wantTool(t, "old")(later.Any(t.Context(), schema.Tools))
		wantTool(t, "new")(later.Fresh(t.Context(), schema.Tools))
	})
}

func TestASlowListHoldsUpOnlyThoseWhoNeedIt(t *testing.T) {
	home.Isolate(t)
	synctest.Test(t, func(t *testing.T) {
		lists, source := newTestLists()
		source.answers <- recordOf(time.Hour, "old")
		wantTool(t, "old")(lists.Fetch(t.Context(), schema.Tools))

		var waiting sync.WaitGroup
		for range 3 {
			waiting.Go(func() { wantTool(t, "new")(lists.Fetch(t.Context(), schema.Tools)) })
		}
		synctest.Wait()
		wantTool(t, "old")(lists.Any(t.Context(), schema.Tools))
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := lists.Fetch(impatient, schema.Tools); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a caller that gave up got %v", err)
		}

		source.answers <- recordOf(time.Hour, "new")
		waiting.Wait()
		if len(source.asked) != 2 {
			t.Errorf("the server was asked %d times, want 2", len(source.asked))
		}
	})
}

func TestAWaitingCallerAsksItselfIfTheFirstGivesUp(t *testing.T) {
	home.Isolate(t)
	synctest.Test(t, func(t *testing.T) {
		lists, source := newTestLists()
		first, giveUp := context.WithCancel(t.Context())
		go func() { _, _ = lists.Fetch(first, schema.Tools) }()
		synctest.Wait()
		go func() {
			synctest.Wait()
			giveUp()
			synctest.Wait()
			source.answers <- recordOf(time.Hour, "new")
		}()
		wantTool(t, "new")(lists.Fetch(t.Context(), schema.Tools))
	})
}

func TestAChangedListExpiresInAPool(t *testing.T) {
	home.Isolate(t)
	lists, source := newTestLists()
	source.answers <- recordOf(time.Hour, "old")
	source.answers <- recordOf(time.Hour, "new")
	wantTool(t, "old")(lists.Fresh(t.Context(), schema.Tools))
	lists.expire()
	wantTool(t, "old")(lists.Fresh(t.Context(), schema.Tools))
	lists.markChanged(schema.Tools)
	lists.expire()
	wantTool(t, "new")(lists.Fresh(t.Context(), schema.Tools))
}
