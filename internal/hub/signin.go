package hub

import (
	"context"
	"errors"
	"net/http"
	"os"

	"mcp-cli/internal/auth"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

// Challenge returns the WWW-Authenticate with which the server turns away a
// caller who has no token. It is nil if the server lists its tools to anyone.
func (s *Server) Challenge(ctx context.Context) ([]string, error) {
	opened, err := session.Open(ctx, s.Entry, session.Options{LastHandshake: s.earlier(), Retry: s.hub.Retry, Debug: s.debugf})
	if err == nil {
		defer opened.Close()
		_, err = opened.List(ctx, schema.Tools)
	}
	if status, _ := errors.AsType[*wire.StatusError](err); status != nil && (status.Code == http.StatusUnauthorized || status.Code == http.StatusForbidden) {
		return status.Header.Values("WWW-Authenticate"), nil
	}
	if fault.Is(err, fault.ServerError) { // It is there, and may yet want a token for calls.
		return nil, nil
	}
	return nil, err
}

// hasSameAccount reports whether the server's key still names the sign-in.
func (s *Server) hasSameAccount() bool { return s.signer == nil || s.signer.Account() == s.account }

// Signer returns the server's sign-in, or nil if it has no URL.
func (s *Server) Signer() *auth.Signer { return s.signer }

// Leave ends the session, and forgets the lists, of the sign-in that s began with.
func (s *Server) Leave(ctx context.Context) {
	s.hub.Stop(ctx, s.Entry.Name)
	_ = os.Remove(s.keptPath())
	for _, kind := range schema.Kinds {
		s.file(kind).Forget()
	}
}
