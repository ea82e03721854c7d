package hub

import (
	"context"
	"strings"
	"time"

	"mcp-cli/internal/adapter/openapi"
	"mcp-cli/internal/auth"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/schema"
)

// Checkup is what a fresh connection found out about a server.
type Checkup struct {
	Faults []*fault.Error
	// Transport is empty unless it connected.
	Transport string
	Handshake protocol.Handshake
	StartUp   time.Duration
	Counts    [len(schema.Kinds)]int
	// Hint is advice that is no fault, or "".
	Hint string
	// SignIn is nil for a server without a URL.
	SignIn *auth.Status
}

// Examine starts a server afresh and asks for all its lists. An error is the fault that ended the checkup early.
// It is for a Server that nobody else uses.
func (s *Server) Examine(ctx context.Context) (checkup Checkup, _ error) {
	if signer := s.conn.signer; signer != nil {
		defer func() { checkup.SignIn = new(signer.Status()) }()
	}
	started := time.Now()
	open, err := s.conn.connect(ctx, endsWithCommand)
	if err != nil {
		return checkup, err
	}
	checkup.StartUp = time.Since(started)
	checkup.Handshake = open.Handshake()
	checkup.Transport = s.transportName(checkup.Handshake)

	for _, kind := range schema.Kinds {
		listing, err := s.Lists.Fetch(ctx, kind)
		if err != nil {
			return checkup, err
		}
		checkup.Counts[kind] = len(listing.Tools)
		if len(listing.Dropped) > 0 {
			checkup.Faults = append(checkup.Faults, fault.New(fault.ServerError, "some of its %v are left out", kind).
				Detail("%s", strings.Join(listing.Dropped, "\n")).Suggest("have its author mend those; the rest work"))
		}
	}
	if api, isAPI := s.conn.adapter.(*openapi.Service); isAPI {
		if err := api.CheckAddresses(ctx); err != nil {
			checkup.Faults = append(checkup.Faults, fault.From(err))
		}
	}
	return checkup, nil
}

func (s *Server) transportName(handshake protocol.Handshake) string {
	switch {
	case handshake.SSE:
		return "sse"
	case s.Entry.URL != "":
		return "http"
	case s.Entry.Command != "":
		return "stdio"
	}
	return "in-process"
}
