package hub

import (
	"context"
	"errors"
	"net/http"

	"mcp-cli/internal/auth"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

// Account is the sign-in side of a server.
type Account struct {
	Entry *config.Server
	conn  *connection
}

// Account returns what is needed to sign in to the server, and out again.
func (s *Server) Account() Account { return Account{s.Entry, s.conn} }

// Signer returns the server's sign-in, or nil if it has no URL.
func (a Account) Signer() *auth.Signer { return a.conn.signer }

// Traced returns a context under which --trace shows the HTTP exchanges of a sign-in.
func (a Account) Traced(ctx context.Context) context.Context {
	return wire.NewTrace(a.conn.tracer(), a.conn.redact).Attach(ctx)
}

// Challenge returns the WWW-Authenticate with which the server turns away a
// caller who has no token. It is nil if the server lists its tools to anyone.
func (a Account) Challenge(ctx context.Context) ([]string, error) {
	opened, err := session.Open(ctx, a.Entry, session.Options{
		LastHandshake: a.conn.lists.lastHandshake(), Retry: a.conn.hub.options.Retry, Debug: a.conn.debugf,
		Trace: a.conn.tracer(),
	})
	if err == nil {
		defer opened.Close()
		_, err = opened.List(ctx, schema.Tools)
	}
	if wire.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		status, _ := errors.AsType[*wire.StatusError](err)
		return status.Header.Values("WWW-Authenticate"), nil
	}
	if fault.Is(err, fault.ServerError) { // It is there, and may yet want a token for calls.
		return nil, nil
	}
	return nil, err
}

// Forget ends the session, and drops the lists, of whoever was signed in when the server was made.
func (a Account) Forget(ctx context.Context) {
	Instances{Hub: a.conn.hub, Name: a.Entry.Name}.End(ctx, "its sign-in was changed")
	removeSaved(a.conn.savedPath())
	for _, kind := range schema.AllKinds {
		a.conn.lists.file(kind).Forget()
	}
}
