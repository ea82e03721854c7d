package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"mcp-cli/internal/address"
	"mcp-cli/internal/audit"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/schema"
)

// Server is one server under a toolbox's rules. It is safe for concurrent use.
type Server struct {
	Entry *config.Server

	hub       *hub.Server
	options   Options
	warn      func(message string)
	audit     *audit.Log
	isOffline bool
}

// With returns the same server and connection under other rules.
func (s *Server) With(options Options) *Server {
	other := *s
	other.options = options
	return &other
}

// ExpectCalls says that a call may follow, so that a server which is started for its list stays warm.
func (s *Server) ExpectCalls() {
	if !s.isOffline {
		s.hub.ExpectCalls()
	}
}

// Address returns a tool's full address.
func (s *Server) Address(tool schema.Tool) string {
	return address.Address{Server: s.Entry.Name, Tool: tool.Name}.String()
}

// Redact hides the entry's secrets and the sign-in's tokens in a message.
func (s *Server) Redact(message string) string { return s.hub.Redact(message) }

// Account returns what is needed to sign in to the server.
func (s *Server) Account() hub.Account { return s.hub.Account() }

// Check returns the error for a tool that the policy rules out.
func (s *Server) Check(tool schema.Tool) error { return s.options.Check(s.Entry, tool) }

// List returns what may be shown of one kind: from the catalog while that is fresh, or else from the server.
func (s *Server) List(ctx context.Context, kind schema.Kind) (hub.Listing, error) {
	listing, err := s.load(ctx, kind, s.hub.Lists.Fresh)
	if err != nil {
		return hub.Listing{}, err
	}
	return s.options.report(listing, s.warn), nil
}

// load returns a list by one of the hub's means, or offline as far as it is known.
func (s *Server) load(
	ctx context.Context, kind schema.Kind, online func(context.Context, schema.Kind) (hub.Listing, error),
) (hub.Listing, error) {
	if !s.isOffline {
		return online(ctx, kind)
	}
	listing, isKnown := s.hub.Lists.Known(kind)
	if !isKnown {
		return listing, fault.New(fault.ConnectionFailed, "%s has not been listed yet", s.Entry.Name)
	}
	return listing, nil
}

// Count returns the number of resources or prompts, if that takes no new connection.
func (s *Server) Count(ctx context.Context, kind schema.Kind) int { return s.hub.Count(ctx, kind) }

// Complete asks for the values that an argument of a prompt or a template may take, given the other arguments.
func (s *Server) Complete(
	ctx context.Context, tool schema.Tool, name, prefix string, others json.RawMessage,
) (json.RawMessage, error) {
	if err := cmp.Or(s.hub.ConfigRefusal(), s.Check(tool)); err != nil {
		return nil, err
	}
	connected, err := s.hub.Session(ctx)
	if err != nil {
		return nil, err
	}
	return connected.Complete(ctx, tool, name, prefix, others)
}

// Watch calls show at once and after each change of a resource, until that fails or the subscription ends.
func (s *Server) Watch(ctx context.Context, uri string, show func() error) error {
	return s.hub.Watch(ctx, uri, show)
}

// Ping connects, and then times one round trip.
func (s *Server) Ping(ctx context.Context) (protocol.Handshake, time.Duration, error) {
	connected, err := s.hub.Session(ctx)
	if err != nil {
		return protocol.Handshake{}, 0, err
	}
	started := time.Now()
	err = connected.Ping(ctx)
	return connected.Handshake(), time.Since(started), err
}
