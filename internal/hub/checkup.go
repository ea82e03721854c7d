package hub

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/adapter/openapi"
	"mcp-cli/internal/auth"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// Checkup is what a fresh connection found out about a server.
type Checkup struct {
	Faults []*fault.Error
	// Warnings are what works here, and breaks other clients.
	Warnings []*fault.Error
	// Transport is empty unless it connected.
	Transport string
	Handshake protocol.Handshake
	StartUp   time.Duration
	Counts    [len(schema.Kinds)]int
	// Hints are advice that is neither.
	Hints []string
	// AskingTools are those whose calls by an agent need approval.
	AskingTools []string
	// MarksNoTool is set if neither the server nor its entry says of any tool whether it needs approval.
	MarksNoTool bool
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

	err = s.examineLists(ctx, &checkup)
	checkup.Warnings = append(checkup.Warnings, noiseWarnings(open.Noise())...)
	if err != nil {
		return checkup, err
	}
	if api, isAPI := s.conn.adapter.(*openapi.Service); isAPI {
		if err := api.CheckAddresses(ctx); err != nil {
			checkup.Faults = append(checkup.Faults, fault.From(err))
		}
	}
	return checkup, nil
}

func (s *Server) examineLists(ctx context.Context, checkup *Checkup) error {
	// Calls go to a warm instance, which may run older code than the one that was just started.
	isWarm := s.hasWarmInstance(ctx)
	s.Lists.storesNothing = isWarm
	for _, kind := range schema.Kinds {
		listing, err := s.Lists.Fetch(ctx, kind)
		if err != nil {
			return err
		}
		checkup.Counts[kind] = len(listing.Tools)
		if len(listing.Dropped) > 0 {
			checkup.Faults = append(checkup.Faults, fault.New(fault.ServerError, "some of its %v are left out", kind).
				Detail("%s", strings.Join(listing.Dropped, "\n")).Suggest("have its author mend those; the rest work"))
		}
		if s.conn.adapter == nil { // An adapter's definitions are our own work.
			checkup.Warnings = append(checkup.Warnings, listWarnings(kind, *s.Lists.snapshot(kind).record)...)
		}
		if isWarm && s.Lists.forgetIfOther(listing) {
			checkup.Hints = append(checkup.Hints, fmt.Sprintf(
				"its %v differ from those last listed, and calls still go to the instance that is running. "+
					"To end that: %s", kind, text.Command("mcp-cli", "stop", s.Entry.Name)))
		}
	}
	return nil
}

// hasWarmInstance reports whether any caller has a relay or a saved HTTP session for the server.
func (s *Server) hasWarmInstance(ctx context.Context) bool {
	if s.conn.adapter != nil {
		return false
	}
	instances := Instances{Hub: s.conn.hub, Name: s.Entry.Name}
	if len(instances.Running(ctx)) > 0 || len(instances.StatefulHTTP()) > 0 {
		return true
	}
	saved := loadSaved(s.conn.savedPath())
	return saved != nil && saved.SessionID != ""
}

// forgetIfOther removes the catalog's record unless it has the listing's entries, so that the next command asks
// the instance that it would call. It reports whether the record was a list.
func (l *Lists) forgetIfOther(listing Listing) (hadOtherList bool) {
	file := l.file(listing.Kind)
	stored := file.Load()
	if stored == nil {
		return false
	}
	isSame := func(a, b schema.Tool) bool { return bytes.Equal(pretty.Ugly(a.Listed()), pretty.Ugly(b.Listed())) }
	if stored.Failure == nil && slices.EqualFunc(stored.Tools, listing.Tools, isSame) {
		return false
	}
	file.Forget()
	return stored.Failure == nil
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
