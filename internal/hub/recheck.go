package hub

import (
	"context"
	"time"

	"mcp-cli/internal/adapter/openapi"
	"mcp-cli/internal/catalog"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
)

// Need is what a caller is about to do with a definition that it took from a list.
type Need int

// The needs.
const (
	ToShow Need = iota
	ToCall
	// ToRefuse is the need of a caller that would fail by that list.
	ToRefuse
)

// Recheck asks the server for a list if the known one is not good enough for a need, and reports whether it did.
func (s *Server) Recheck(ctx context.Context, kind schema.Kind, need Need) (bool, error) {
	list := s.Lists.snapshot(kind)
	if s.isGoodEnough(list, need) {
		return false, nil
	}
	connect := s.conn.connect
	if need == ToCall {
		connect = s.conn.connectForCall
	}
	open, err := connect(ctx, asConfigured)
	if err != nil {
		return false, err
	}
	// A new session is asked, as its server may have new code. For a warm one that would double a call's cost.
	if need == ToCall && open.IsReused() && !list.hasChanged() {
		return false, nil
	}
	_, err = s.Lists.Fetch(ctx, kind)
	return true, err
}

func (s *Server) isGoodEnough(list cachedList, need Need) bool {
	switch {
	case list.isCurrent:
		return true
	case need == ToCall && s.conn.isPooled:
		// The pool's own session is as warm as a relay's, and a call never waits for another caller's list.
		isWarm := s.conn.current.Load() != nil && !list.hasChanged()
		return isWarm || list.isFresh() || list.fetching != nil
	case !list.isFresh():
		return false
	case s.conn.adapter != nil: // The catalog's key follows a local document, but not a remote one.
		return need != ToRefuse || !openapi.IsRemote(s.Entry.OpenAPI)
	}
	return need == ToShow
}

// fetchList does not let a list be stored under the key of another sign-in than the one that it was made for.
func (c *connection) fetchList(ctx context.Context, kind schema.Kind) (_ catalog.Record, mayStore bool, _ error) {
	open, err := c.connect(ctx, asConfigured)
	if err != nil {
		return catalog.Record{}, false, err
	}
	record, err := requestList(ctx, open.Session, kind)
	if kind == schema.Skills && !record.Handshake.HasSkills() { // The record of its tools says as much.
		return record, false, err
	}
	return record, c.signer == nil || c.signer.Account() == c.account, err
}

func requestList(ctx context.Context, connected *session.Session, kind schema.Kind) (_ catalog.Record, err error) {
	list := session.List{TTL: session.DefaultTTL}
	if kind == schema.Tools || declares(connected.Handshake(), kind) {
		list, err = connected.List(ctx, kind)
	}
	return catalog.Record{
		Fetched: time.Now(), TTL: list.TTL, Handshake: connected.Handshake(), Tools: list.Tools, Dropped: list.Dropped,
		Duplicates: list.Duplicates,
	}, err
}

// declares reports whether a server says that it has a kind of list.
func declares(handshake protocol.Handshake, kind schema.Kind) bool {
	if kind == schema.Skills {
		return handshake.HasSkills()
	}
	return handshake.Capability(kind.String()).Exists()
}

// Count returns the length of a list, if that takes no new connection.
func (s *Server) Count(ctx context.Context, kind schema.Kind) int {
	s.updateCatalog(ctx)
	listing, _ := s.Lists.Known(kind)
	return len(listing.Tools)
}

// updateCatalog uses an open session, for a second at most, to store the lists that have changed. If any list
// was asked for, it also stores the others, so that later commands need not start the server for them.
func (s *Server) updateCatalog(ctx context.Context) {
	open := s.conn.current.Load()
	if open == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	changed, anyIsCurrent := s.Lists.changes()
	for _, kind := range schema.Kinds {
		switch {
		case changed[kind] && open.route != relayed: // A relay stores changed lists itself.
			if _, err := s.Lists.Fetch(ctx, kind); err != nil {
				s.Lists.file(kind).Forget()
			}
		case anyIsCurrent && !open.IsBroken() && s.lacks(kind):
			s.Lists.markTried(kind)
			_, _ = s.Lists.Fetch(ctx, kind)
		}
	}
}

// lacks reports whether a list is worth asking for beside another. A command that calls does not wait to
// renew one that has merely expired.
func (s *Server) lacks(kind schema.Kind) bool {
	list := s.Lists.snapshot(kind)
	if list.isCurrent || list.wasTried {
		return false
	}
	return !list.isKnown() || !list.isFresh() && !s.conn.expectsCalls.Load()
}

// changes reads nothing from the catalog, since every command ends with it.
func (l *Lists) changes() (changed [len(schema.AllKinds)]bool, anyIsCurrent bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for kind, list := range l.byKind {
		changed[kind] = list.hasChanged()
		anyIsCurrent = anyIsCurrent || list.isCurrent
	}
	return changed, anyIsCurrent
}

func (l *Lists) markTried(kind schema.Kind) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byKind[kind].wasTried = true
}
