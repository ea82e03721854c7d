package hub

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"mcp-cli/internal/catalog"
	"mcp-cli/internal/config"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/schema"
)

// Listing is what a server offers of one kind.
type Listing struct {
	Entry        *config.Server
	Kind         schema.Kind
	Instructions string
	// Title is the name that the server gives itself for people, or "".
	Title string
	Tools []schema.Tool
	// Dropped says why each unusable entry was left out.
	Dropped []string
	// Expires is when the list's time to live ends.
	Expires time.Time
	// Handshake is that of the connection on which it was listed.
	Handshake protocol.Handshake
	// Stamp is set by SurveyLazily, and changes when the list does. It is "" if nothing that is made from the list
	// may be stored, since it is not from the catalog or holds a secret.
	Stamp string

	// unread is set in place of the list's contents, if SurveyLazily has left them in the catalog.
	unread *Lists
	// adapter is nil unless the server is made from a document.
	adapter adapter
}

// IsDestructive is that of the listing's Server.
func (l Listing) IsDestructive(tool schema.Tool) bool { return isDestructive(l.adapter, tool) }

// listSource is the server behind a set of lists.
type listSource interface {
	// fetchList asks the server. The record may be stored in the catalog only if mayStore is set.
	fetchList(ctx context.Context, kind schema.Kind) (_ catalog.Record, mayStore bool, _ error)
	catalogKey() string
}

// Lists holds a server's tools, prompts and resources, from the catalog or from the server. A reader waits for
// the server only if it needs a list that is not here.
type Lists struct {
	entry  *config.Server
	source listSource
	// editedEntry replaces entry in listings, once a pool has reloaded its config.
	editedEntry atomic.Pointer[config.Server]
	// adapter is set if the server is made from a document. The catalog's key then changes when that is edited.
	adapter        adapter
	ignoresCatalog bool
	// storesNothing keeps the server's answers out of the catalog.
	storesNothing bool

	// mu guards the rest. It is never held while the server is asked.
	mu     sync.Mutex
	key    string
	byKind [len(schema.AllKinds)]cachedList
}

// cachedList is one of a server's lists.
type cachedList struct {
	// record is nil if the list is unknown.
	record *catalog.Record
	// isLoaded is set once the catalog was read.
	isLoaded bool
	// isCurrent is set if the record has just come from the server, so that asking again would tell nothing.
	isCurrent bool
	// changes counts those that the server has announced since the record was asked for.
	changes int
	// wasTried stops updateCatalog from asking a second time after a failure.
	wasTried bool
	// fetching is closed when the request under way ends. It is nil without one.
	fetching chan struct{}
}

func (c cachedList) isKnown() bool { return c.record != nil && c.record.Failure == nil }

func (c cachedList) hasChanged() bool { return c.changes > 0 }

func (c cachedList) isFresh() bool { return c.isKnown() && c.record.IsFresh() }

// Known returns a list of any age, without asking the server.
func (l *Lists) Known(kind schema.Kind) (Listing, bool) {
	list := l.snapshot(kind)
	if !list.isKnown() {
		return Listing{}, false
	}
	return l.listing(kind, list.record), true
}

// Any returns a list of any age, and asks the server only if none is known.
func (l *Lists) Any(ctx context.Context, kind schema.Kind) (Listing, error) {
	if listing, isKnown := l.Known(kind); isKnown {
		return listing, nil
	}
	return l.Fetch(ctx, kind)
}

// Fresh returns a list that is within its time to live, and asks the server if need be.
func (l *Lists) Fresh(ctx context.Context, kind schema.Kind) (Listing, error) {
	if list := l.snapshot(kind); list.isCurrent || list.isFresh() {
		return l.listing(kind, list.record), nil
	}
	return l.Fetch(ctx, kind)
}

// IsCurrent reports whether a list has just come from the server.
func (l *Lists) IsCurrent(kind schema.Kind) bool { return l.snapshot(kind).isCurrent }

// Fetch asks the server, and stores its answer in the catalog. Callers that come meanwhile share that answer.
func (l *Lists) Fetch(ctx context.Context, kind schema.Kind) (Listing, error) {
	list := &l.byKind[kind]
	l.mu.Lock()
	for before := list.record; list.fetching != nil; {
		ended := list.fetching
		l.mu.Unlock()
		select {
		case <-ended:
		case <-ctx.Done():
			return Listing{}, ctx.Err()
		}
		l.mu.Lock()
		if list.record != before && list.isCurrent {
			defer l.mu.Unlock()
			return l.listing(kind, list.record), nil
		}
	}
	list.fetching = make(chan struct{})
	changesBefore := list.changes
	l.mu.Unlock()

	record, mayStore, err := l.source.fetchList(ctx, kind)
	l.endFetch(kind, &record, changesBefore, err)
	if err != nil {
		return Listing{}, err
	}
	if mayStore && !l.storesNothing {
		l.file(kind).Save(record)
	}
	return l.listing(kind, &record), nil
}

// endFetch keeps a change that was announced during the request, since the answer may have been made before it.
func (l *Lists) endFetch(kind schema.Kind, record *catalog.Record, changesBefore int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := &l.byKind[kind]
	close(list.fetching)
	list.fetching = nil
	if err == nil {
		changes := max(0, list.changes-changesBefore)
		l.followDocument()
		*list = cachedList{record: record, isLoaded: true, isCurrent: true, changes: changes}
	}
}

func (l *Lists) listing(kind schema.Kind, record *catalog.Record) Listing {
	return Listing{
		Entry: cmp.Or(l.editedEntry.Load(), l.entry), Kind: kind, Instructions: record.Handshake.Instructions(),
		Title: record.Handshake.ServerInfo().Get("title").Str,
		Tools: record.Tools, Dropped: record.Dropped, Expires: record.Fetched.Add(record.TTL), adapter: l.adapter,
		Handshake: record.Handshake,
	}
}

// snapshot returns the state of a list, and reads the catalog on first use.
func (l *Lists) snapshot(kind schema.Kind) cachedList {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.followDocument()
	list := l.load(kind)
	if list.record != nil || kind == schema.Tools {
		return list
	}
	// A server that did not declare the capability has an empty list.
	if tools := l.load(schema.Tools); tools.isKnown() && !declares(tools.record.Handshake, kind) {
		known := tools.record
		list.record = &catalog.Record{Fetched: known.Fetched, TTL: known.TTL, Handshake: known.Handshake}
	}
	return list
}

// load reads the catalog once. The caller holds mu.
func (l *Lists) load(kind schema.Kind) cachedList {
	list := &l.byKind[kind]
	if !list.isLoaded && !l.ignoresCatalog {
		list.record = catalogFile(l.key, kind, l.entry).Load()
	}
	list.isLoaded = true
	return *list
}

// followDocument drops the lists of a document that was edited. The caller holds mu.
func (l *Lists) followDocument() {
	if l.adapter == nil {
		return
	}
	if key := l.source.catalogKey(); key != l.key {
		l.key = key
		for kind, list := range l.byKind {
			l.byKind[kind] = cachedList{fetching: list.fetching}
		}
	}
}

func (l *Lists) file(kind schema.Kind) catalog.File {
	l.mu.Lock()
	defer l.mu.Unlock()
	return catalogFile(l.key, kind, l.entry)
}

func catalogFile(key string, kind schema.Kind, entry *config.Server) catalog.File {
	return catalog.File{Key: key, Kind: kind, Secrets: entry.Secrets}
}

// lastHandshake returns how the last connection went, if the catalog knows.
func (l *Lists) lastHandshake() protocol.Handshake {
	l.mu.Lock()
	defer l.mu.Unlock()
	if record := l.load(schema.Tools).record; record != nil {
		return record.Handshake
	}
	return protocol.Handshake{}
}

func (l *Lists) markChanged(kind schema.Kind) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byKind[kind].changes++
}

// expire gives a long-running process the view that a new command would have: a list is current only for
// recentTime, and one that has changed is no longer fresh.
func (l *Lists) expire() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, kind := range schema.AllKinds {
		list := &l.byKind[kind]
		if list.hasChanged() && l.load(kind).record != nil {
			expired := *list.record
			expired.TTL = 0
			list.record, list.isCurrent = &expired, false
		}
		if list.isCurrent && time.Since(list.record.Fetched) >= recentTime {
			list.isCurrent = false
		}
	}
}
