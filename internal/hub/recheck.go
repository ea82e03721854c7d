package hub

import (
	"context"
	"errors"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
)

// Need is what a command is about to do with what the catalog told it.
type Need int

// The needs.
const (
	ToShow Need = iota
	ToCall
	ToRefuse
)

// RestsOnCatalog reports whether a newer list might turn a refusal around.
func RestsOnCatalog(err error) bool {
	return fault.Is(err, fault.ToolNotFound) || fault.Is(err, fault.InvalidArguments) || errors.Is(err, errNotReadOnly)
}

// Recheck asks the server if the catalog's word is not enough for a need, and
// reports whether it did. A call trusts the catalog only if it goes to a session
// that is already open, where asking would double its cost.
func (s *Server) Recheck(ctx context.Context, kind schema.Kind, need Need) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if shelf := &s.shelves[kind]; shelf.asked || !shelf.loaded || (need == ToShow || s.trustsCatalog(need)) && s.hasFresh(kind) {
		return false, nil
	}
	if err := s.connect(ctx); err != nil || need == ToCall && s.session.IsReused() {
		return false, err
	}
	return true, s.fetch(ctx, kind)
}
