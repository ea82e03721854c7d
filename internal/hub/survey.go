package hub

import (
	"context"
	"time"

	"mcp-cli/internal/catalog"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
)

// failureTTL is how long surveys report a server's failure without asking it again.
const failureTTL = 2 * time.Minute

// Survey lists every server in view: from the catalog, or else side by side. It returns at once, with reports
// in the config's order and a function that waits for the servers to end.
func (h *Hub) Survey(ctx context.Context, kind schema.Kind) (reports []*Report[Listing], wait func()) {
	return h.SurveyLazily(ctx, h.Names(), kind, nil)
}

// SurveyLazily is Survey of the named servers, for a caller that keeps something made from the lists. Where isKept
// reports that it has that for a stamp, and that the list has not expired, the catalog's file is left unread: see
// Listing.Read.
func (h *Hub) SurveyLazily(
	ctx context.Context, names []string, kind schema.Kind, isKept func(entry *config.Server, stamp string) bool,
) (reports []*Report[Listing], wait func()) {
	workers := NewWorkers(h.options.Concurrency)
	return FanOut(workers, names, func(report *Report[Listing]) func() {
		server, err := h.Server(report.Name)
		if err != nil {
			report.Finish(Listing{}, err)
			return nil
		}
		stamp := ""
		if isKept != nil && !h.options.Refresh {
			stamp = server.Lists.file(kind).Stamp() // This comes first, so it is never newer than what is read.
			if isKept(server.Entry, stamp) {
				report.Finish(Listing{Entry: server.Entry, Kind: kind, Stamp: stamp, unread: server.Lists}, nil)
				return nil
			}
		}
		switch list := server.Lists.snapshot(kind); {
		case list.isFresh():
			report.Finish(server.Lists.stampedListing(kind, list.record, stamp), nil)
			return nil
		case server.failedRecently(list.record):
			failure := fault.From(list.record.Failure)
			report.Finish(Listing{}, failure.Suggest("%s; then ask again with --refresh", failure.Suggestion))
			return nil
		}
		return func() {
			defer server.Close(ctx)
			report.Finish(server.fetchOrRecordFailure(ctx, kind))
		}
	}), workers.Wait
}

// Read returns the listing with its contents, which SurveyLazily may have left unread. It contacts no server, and
// reports false if the catalog no longer has them.
func (l Listing) Read() (Listing, bool) {
	if l.unread == nil {
		return l, true
	}
	list := l.unread.snapshot(l.Kind)
	if !list.isFresh() {
		return Listing{}, false
	}
	return l.unread.stampedListing(l.Kind, list.record, l.Stamp), true
}

// IsRead reports whether the listing has its contents.
func (l Listing) IsRead() bool { return l.unread == nil }

func (l *Lists) stampedListing(kind schema.Kind, record *catalog.Record, stamp string) Listing {
	listing := l.listing(kind, record)
	if !record.ToolsHoldSecrets {
		listing.Stamp = stamp
	}
	return listing
}

func (s *Server) failedRecently(record *catalog.Record) bool {
	return record != nil && record.Failure != nil && record.IsFresh() && record.Setting == s.failureSetting()
}

// failureSetting digests what may cure a failure without changing the catalog's key.
func (s *Server) failureSetting() string {
	identity, _ := s.conn.identity()
	return identity.Digest() + s.Entry.StartTimeout.String()
}

func (s *Server) fetchOrRecordFailure(ctx context.Context, kind schema.Kind) (Listing, error) {
	if ctx.Err() != nil {
		return Listing{}, ctx.Err()
	}
	listing, err := s.Lists.Fetch(ctx, kind)
	mayBeCuredByTrust := fault.Is(err, fault.ConfigUntrusted)
	if err != nil && ctx.Err() == nil && !mayBeCuredByTrust {
		s.Lists.file(kind).Save(catalog.Record{
			Fetched: time.Now(), TTL: failureTTL, Handshake: s.Lists.lastHandshake(),
			Failure: fault.From(err), Setting: s.failureSetting(),
		})
	}
	return listing, err
}
