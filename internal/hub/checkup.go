package hub

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"mcp-cli/internal/adapter/openapi"
	"mcp-cli/internal/auth"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/schema"
)

// Checkup is what a fresh connection found out about a server.
type Checkup struct {
	Name string
	// Done is closed once the fields below are set.
	Done   chan struct{}
	Faults []*fault.Error
	// Transport is empty unless it connected.
	Transport string
	Handshake protocol.Handshake
	StartUp   time.Duration
	Counts    [len(schema.Kinds)]int
	// SignIn is nil for a server without a URL.
	SignIn *auth.Status
}

// Check examines servers side by side, and returns with a function that waits
// for them to end.
func (h *Hub) Check(ctx context.Context, names []string) (checkups []*Checkup, wait func()) {
	var running sync.WaitGroup
	turns := h.newTurns()
	for _, name := range names {
		checkup := &Checkup{Name: name, Done: make(chan struct{})}
		checkups = append(checkups, checkup)
		if h.config != nil {
			checkup.Faults = h.KeyFaults(name)
		}
		server, err := h.Server(name)
		running.Go(func() {
			if err == nil {
				defer h.takeTurn(turns)()
				defer server.Close(ctx)
				err = server.examine(ctx, checkup)
			}
			if err != nil {
				checkup.Faults = append(checkup.Faults, fault.From(err))
			}
			close(checkup.Done)
		})
	}
	return checkups, running.Wait
}

// KeyFaults returns a fault for each unknown key of an entry, or with "" of the
// config's top level.
func (h *Hub) KeyFaults(name string) (faults []*fault.Error) {
	for _, unknown := range h.config.UnknownKeys(name) {
		file := cmp.Or(unknown.File, h.config.Source(name))
		failure := fault.New(fault.ConfigInvalid, "the key %q is unknown, and has no effect", unknown.Key).Suggest("remove it from %s", file)
		if unknown.Nearest != "" {
			failure.Suggest("change it to %q in %s", unknown.Nearest, file)
		}
		faults = append(faults, failure)
	}
	return faults
}

// examine is for a Server that nobody else uses.
func (s *Server) examine(ctx context.Context, checkup *Checkup) error {
	if s.signer != nil {
		defer func() { checkup.SignIn = new(s.signer.Status()) }()
	}
	started := time.Now()
	connected, err := s.connectedFor(ctx, passing)
	if err != nil {
		return err
	}
	checkup.StartUp, checkup.Handshake = time.Since(started), connected.Handshake()
	switch {
	case checkup.Handshake.SSE:
		checkup.Transport = "sse"
	case s.Entry.URL != "":
		checkup.Transport = "http"
	case s.Entry.Command != "":
		checkup.Transport = "stdio"
	default:
		checkup.Transport = "in-process"
	}
	for _, kind := range schema.Kinds {
		if err := s.fetch(ctx, kind); err != nil {
			return err
		}
		checkup.Counts[kind] = len(s.stored(kind).Tools)
		if dropped := s.stored(kind).Dropped; len(dropped) > 0 {
			checkup.Faults = append(checkup.Faults, fault.New(fault.ServerError, "some of its %v are left out", kind).
				Detail("%s", strings.Join(dropped, "\n")).Suggest("have its author mend those; the rest work"))
		}
	}
	if api, isAPI := s.adapter.(*openapi.Service); isAPI {
		if err := api.CheckAddresses(ctx); err != nil {
			checkup.Faults = append(checkup.Faults, fault.From(err))
		}
	}
	for _, idle := range s.idleNames() {
		checkup.Faults = append(checkup.Faults, fault.New(fault.ConfigInvalid, "%s", idle).Suggest("correct it in %s", s.hub.config.Source(s.Entry.Name)))
	}
	return nil
}
