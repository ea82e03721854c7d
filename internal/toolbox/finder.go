package toolbox

import (
	"context"
	"fmt"
	"slices"
	"time"

	"mcp-cli/internal/catalog"
	"mcp-cli/internal/config"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/store"
)

// Finder searches with an index that is stored beside the catalog, so that it reads only the lists of its hits.
// The index only ranks. Each entry is still read and checked, and a hit comes from its list, under the policy.
type Finder struct {
	*Toolbox
	file catalog.IndexFile
	// stored is nil if there is no index, or it has proved wrong.
	stored *catalog.Index
}

// NewFinder returns a finder for the servers in view. Its Survey comes first, and then its Search.
func (t *Toolbox) NewFinder() *Finder {
	policy := t.options.Policy
	view := append(t.Names(), fmt.Sprint(policy.ReadOnly, policy.ListsAppTools, policy.Agent))
	file := catalog.IndexFile(store.Digest(t.ConfigPath())[:8] + "-" + store.Digest(view...)) // Pruning goes by prefix.
	return &Finder{Toolbox: t, file: file, stored: file.Load()}
}

// Survey is the toolbox's, but leaves unread the lists that the index has.
func (f *Finder) Survey(ctx context.Context, kind schema.Kind) (reports []Report, wait func()) {
	if kind != schema.Tools {
		return f.Toolbox.Survey(ctx, kind)
	}
	isFresh := map[string]bool{}
	if f.stored != nil {
		now := time.Now()
		isFresh = make(map[string]bool, len(f.stored.Sources))
		for _, source := range f.stored.Sources {
			isFresh[source.Version] = now.Before(source.Expires)
		}
	}
	listed, wait := f.SurveyLazily(ctx, f.Names(), kind, func(entry *config.Server, stamp string) bool {
		return !hasOwnRules(entry) && isFresh[versionOf(hub.Listing{Entry: entry, Stamp: stamp})]
	})
	return f.underPolicy(listed), wait
}

// versionOf digests all that decides the words of a listing as it is shown. A list that has rules, warnings or
// skills gets a version that only reading it gives, so it is never left unread.
func versionOf(listing hub.Listing) string {
	parts := []string{listing.Stamp, listing.Entry.Name, listing.Entry.Description}
	if hasOwnRules(listing.Entry) || len(listing.Dropped) > 0 || listing.Handshake.HasSkills() {
		parts = append(parts, listing.Instructions)
		for _, tool := range listing.Tools {
			parts = append(parts, tool.Name, tool.AliasOf)
		}
	}
	return store.Digest(parts...)
}

// Search is the function of that name, for listings from Survey. It reports false if an unread list turns out to
// be gone from the catalog. The next Survey then reads every list.
func (f *Finder) Search(task string, listings []hub.Listing, limit int) (Found, bool) {
	isSource := func(listing hub.Listing, source catalog.IndexSource) bool {
		return listing.Stamp != "" && versionOf(listing) == source.Version
	}
	if f.stored != nil && slices.EqualFunc(listings, f.stored.Sources, isSource) {
		if found, ok := f.searchStored(task, listings, limit); ok {
			return found, true
		}
	}
	for i := range listings {
		if !f.read(&listings[i]) {
			f.stored = nil
			return Found{}, false
		}
	}
	index := &catalog.Index{Words: indexOf(listings)}
	for _, listing := range listings {
		source := catalog.IndexSource{Version: versionOf(listing), Expires: listing.Expires, Tools: len(listing.Tools)}
		index.Sources = append(index.Sources, source)
	}
	lacksStamp := func(listing hub.Listing) bool { return listing.Stamp == "" }
	if len(listings) > 0 && !slices.ContainsFunc(listings, lacksStamp) {
		f.file.Save(index)
	}
	return foundIn(index.Words.Rank(task, limit), listings), true
}

// searchStored reports false if the list of a hit is not the one that was indexed.
func (f *Finder) searchStored(task string, listings []hub.Listing, limit int) (Found, bool) {
	sources, ranking := f.stored.Sources, f.stored.Words.Rank(task, limit)
	found := Found{IsWeak: ranking.IsWeak}
	for _, position := range ranking.Positions {
		i := 0
		for ; position >= sources[i].Tools; i++ {
			position -= sources[i].Tools
		}
		listing := &listings[i]
		if !f.read(listing) || !listing.Expires.Equal(sources[i].Expires) || len(listing.Tools) != sources[i].Tools {
			return Found{}, false
		}
		found.Hits = append(found.Hits, newHit(*listing, position))
	}
	return found, true
}

// read fills in a listing that Survey has left unread.
func (f *Finder) read(listing *hub.Listing) bool {
	if listing.IsRead() {
		return true
	}
	whole, ok := listing.Read()
	if ok {
		*listing = f.options.report(whole, f.Options().Warn)
	}
	return ok
}
