package hub

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"mcp-cli/internal/catalog"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
)

// Listing is what a server offers of one kind.
type Listing struct {
	Instructions string
	Tools        []schema.Tool
}

// shelf is one of a server's lists, before the policy applies.
type shelf struct {
	record *catalog.Record
	// loaded is set once the catalog was read, and asked once record is from the server.
	loaded, asked bool
	// wasTried is set once catchUp has asked for it.
	wasTried bool
	changed  atomic.Bool
}

func (s *Server) file(kind schema.Kind) catalog.File {
	return catalog.File{Key: s.key, Kind: kind, Secrets: s.Entry.Secrets}
}

// stored returns the catalog's record, of any age, or nil.
func (s *Server) stored(kind schema.Kind) *catalog.Record {
	shelf := &s.shelves[kind]
	if !shelf.loaded && !s.hub.Refresh {
		shelf.record = s.file(kind).Load()
	}
	shelf.loaded = true
	if shelf.record == nil && kind != schema.Tools && s.has(schema.Tools) {
		if tools := s.stored(schema.Tools); !tools.Handshake.Capability(kind.String()).Exists() {
			return &catalog.Record{Fetched: tools.Fetched, TTL: tools.TTL, Handshake: tools.Handshake}
		}
	}
	return shelf.record
}

func (s *Server) has(kind schema.Kind) bool {
	record := s.stored(kind)
	return record != nil && record.Failure == nil
}

func (s *Server) hasFresh(kind schema.Kind) bool { return s.has(kind) && s.stored(kind).IsFresh() }

func askForList(ctx context.Context, connected *session.Session, kind schema.Kind) (_ catalog.Record, err error) {
	list := session.List{TTL: session.DefaultTTL}
	if kind == schema.Tools || connected.Handshake().Capability(kind.String()).Exists() {
		list, err = connected.List(ctx, kind)
	}
	return catalog.Record{Fetched: time.Now(), TTL: list.TTL, Handshake: connected.Handshake(), Tools: list.Tools, Dropped: list.Dropped}, err
}

// fetch asks the server, and tells the catalog.
func (s *Server) fetch(ctx context.Context, kind schema.Kind) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	record, err := askForList(ctx, s.session, kind)
	if err != nil {
		return err
	}
	s.followEdits()
	shelf := &s.shelves[kind]
	shelf.changed.Store(false)
	shelf.record, shelf.loaded, shelf.asked = &record, true, true
	if s.hasSameAccount() {
		s.file(kind).Save(record)
	}
	return nil
}

// catchUp mends the catalog, if that is quick: it adds the lists that have
// changed, and those that go with one that was asked for.
func (s *Server) catchUp(ctx context.Context) {
	wasAsked := s.shelves[schema.Tools].asked || s.shelves[schema.Prompts].asked || s.shelves[schema.Resources].asked
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for _, kind := range schema.Kinds {
		shelf := &s.shelves[kind]
		if shelf.changed.Load() && s.route != relayed {
			if s.fetch(ctx, kind) != nil {
				s.file(kind).Forget()
			}
		} else if wasAsked && !shelf.asked && !shelf.wasTried && !s.session.IsBroken() && (!s.has(kind) || !s.MayCall && !s.stored(kind).IsFresh()) {
			shelf.wasTried = true
			_ = s.fetch(ctx, kind)
		}
	}
}

// List returns what may be shown of one kind: from the catalog while it is
// fresh, or else from the server.
func (s *Server) List(ctx context.Context, kind schema.Kind) (Listing, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.followEdits()
	if !s.shelves[kind].asked && (!s.has(kind) || !s.stored(kind).IsFresh() && !s.hub.Offline) {
		if err := s.fetch(ctx, kind); err != nil {
			return Listing{}, err
		}
	}
	for _, reason := range s.stored(kind).Dropped {
		s.warnf("left out %s", reason)
	}
	return s.visible(kind), nil
}

// Count returns the length of a list, if that takes no new connection.
func (s *Server) Count(ctx context.Context, kind schema.Kind) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session != nil {
		s.catchUp(ctx)
	}
	if !s.has(kind) {
		return 0
	}
	return len(s.stored(kind).Tools)
}

func (s *Server) visible(kind schema.Kind) Listing {
	hidden := func(tool schema.Tool) bool {
		return s.CheckPolicy(tool) != nil || kind == schema.Tools && s.Entry.Hides(tool.Name)
	}
	record := s.stored(kind)
	tools := s.shaped(kind)
	if slices.ContainsFunc(tools, hidden) {
		tools = slices.DeleteFunc(slices.Clone(tools), hidden)
	}
	return Listing{Instructions: record.Handshake.Instructions(), Tools: tools}
}
