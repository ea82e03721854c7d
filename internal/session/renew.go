package session

import (
	"context"
	"errors"
)

var errClosed = errors.New("the session is closed")

// acquire returns the current link, which a renewal leaves open until release.
func (s *Session) acquire() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.link.Load()
	s.inUse[current]++
	return current
}

// release undoes acquire. The last user of a replaced link closes it.
func (s *Session) release(l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inUse[l]--
	if s.inUse[l] == 0 {
		delete(s.inUse, l)
		s.closeIfUnused(l)
	}
}

// closeIfUnused closes a link that was replaced and has no request in flight.
// It does not end the HTTP session, which other processes may still be using.
// The caller holds s.mu.
func (s *Session) closeIfUnused(l *link) {
	if l != s.link.Load() && s.inUse[l] == 0 && l.endpoint != nil {
		_ = l.conn.Close()
	}
}

// renew replaces a link whose session is gone. Callers that found the same link
// stale share one renewal.
func (s *Session) renew(ctx context.Context, stale *link) error {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	if isClosed(s.closed) {
		return errClosed
	}
	if s.link.Load() != stale {
		return nil
	}
	s.debugf("the session is gone; starting a new one")
	if stale.endpoint == nil { // A server's old process must end before its new one starts.
		_ = stale.conn.Close()
	}
	fresh, err := s.connect(ctx)
	if err != nil {
		return err
	}
	if !s.replace(stale, fresh) {
		fresh.close()
		return errClosed
	}
	s.dropHeldQuestions()
	if stale.standalone.isWanted.Load() {
		s.awaitStream(ctx)
	}
	if following := stale.followed.Load(); following != nil {
		s.FollowLists(*following)
	}
	if s.options.OnRenew != nil {
		s.options.OnRenew(fresh.Handshake)
	}
	return nil
}

// replace makes fresh the current link. It returns false if the session is closed.
func (s *Session) replace(stale, fresh *link) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isClosed(s.closed) {
		return false
	}
	s.link.Store(fresh)
	s.closeIfUnused(stale)
	return true
}

// shutDown rules out further renewals, and closes the replaced links that are
// still in use. It returns the current link for the caller to close.
func (s *Session) shutDown() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !isClosed(s.closed) {
		close(s.closed)
	}
	current := s.link.Load()
	for l := range s.inUse {
		if l != current && l.endpoint != nil {
			_ = l.conn.Close()
		}
	}
	return current
}
