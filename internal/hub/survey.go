package hub

import (
	"context"
	"time"

	"mcp-cli/internal/catalog"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
)

// failureTTL is how long surveys report a server's failure without asking it again.
const failureTTL = 2 * time.Minute

// Survey lists every server in view: from the catalog, or else side by side. It returns at once, with reports
// in the config's order and a function that waits for the servers to end.
func (h *Hub) Survey(ctx context.Context, kind schema.Kind) (reports []*Report[Listing], wait func()) {
	workers := NewWorkers(h.options.Concurrency)
	return FanOut(workers, h.Names(), func(report *Report[Listing]) func() {
		server, err := h.Server(report.Name)
		if err != nil {
			report.Finish(Listing{}, err)
			return nil
		}
		switch list := server.Lists.snapshot(kind); {
		case list.isFresh():
			report.Finish(server.Lists.listing(kind, list.record), nil)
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
