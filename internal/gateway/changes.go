package gateway

import (
	"sync"
	"time"

	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
)

// maxAnnouncementPause is the longest that a change to a list goes unannounced.
const maxAnnouncementPause = 2 * time.Second

// listObserver is told when a server's list changes.
type listObserver struct{ changed func(schema.Kind) }

func (g *Gateway) observeLists(changed func(schema.Kind)) (stop func()) {
	observer := &listObserver{changed}
	g.listObservers.Store(observer, nil)
	return func() { g.listObservers.Delete(observer) }
}

func (g *Gateway) notifyListChanged(_ string, kind schema.Kind) {
	g.announcers[kind].changed(func() {
		for observer := range g.listObservers.Range {
			observer.(*listObserver).changed(kind)
		}
	})
}

// announcer spaces out the announcements of changes to one kind of list. Otherwise a server that reports a
// change after each listing, and a client that lists after each report, would keep each other busy.
type announcer struct {
	mu      sync.Mutex
	backoff hub.ChangeBackoff
	// isPausing is set for a while after each announcement, and isPending by a change in that time.
	isPausing, isPending bool
}

// changed calls announce at once, or else at the end of the pause. That function must not block.
func (a *announcer) changed(announce func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.isPausing {
		a.isPending = true
		return
	}
	a.isPausing = true
	announce()
	time.AfterFunc(a.backoff.Next(maxAnnouncementPause), func() {
		if a.endPause() {
			a.changed(announce)
		}
	})
}

func (a *announcer) endPause() (wasPending bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	wasPending = a.isPending
	a.isPausing = false
	a.isPending = false
	return wasPending
}
