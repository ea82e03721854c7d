package hub

import (
	"context"
	"encoding/json"

	"mcp-cli/internal/adapter/clitool"
	"mcp-cli/internal/adapter/openapi"
	"mcp-cli/internal/build"
	"mcp-cli/internal/config"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/store"
	"mcp-cli/internal/wire"
)

// adapter is a server made from a document. It runs inside each command.
type adapter interface {
	wire.Toolbox
	// Fingerprint changes with the document's local files, and is quick. It is
	// "" if only reading the document would tell, and then nothing is cataloged.
	Fingerprint() string
	// Preview returns what a call would do, as text and as JSON and without
	// secrets, or the fault that the call would be refused with.
	Preview(ctx context.Context, tool string, arguments json.RawMessage) (text string, value json.RawMessage, err error)
}

// adapterFor returns nil for a server that speaks MCP itself. It reads nothing.
func adapterFor(entry *config.Server) adapter {
	if entry.OpenAPI != "" {
		return openapi.New(entry)
	}
	if entry.CLI != "" {
		return clitool.New(entry)
	}
	return nil
}

// catalogKey is "" while the server cannot be cataloged.
func (s *Server) catalogKey() string {
	home := s.hub.home(s.Entry)
	family := store.Digest(home, s.Entry.Name)[:8] + "-" // by which old definitions are pruned
	if s.adapter == nil {
		return family + store.Digest(home, s.definition)
	}
	fingerprint := s.adapter.Fingerprint()
	if fingerprint == "" {
		return ""
	}
	return family + store.Digest(home, s.definition, build.Version, fingerprint)
}

// followEdits drops the lists of a document that has changed.
func (s *Server) followEdits() {
	if s.adapter == nil {
		return
	}
	if key := s.catalogKey(); key != s.key {
		s.key = key
		for kind := range s.shelves {
			shelf := &s.shelves[kind]
			shelf.record, shelf.loaded, shelf.asked = nil, false, false
		}
	}
}

// trustsCatalog reports whether asking the server could tell a need nothing new.
func (s *Server) trustsCatalog(need Need) bool {
	return s.adapter != nil && (need != ToRefuse || !openapi.IsRemote(s.Entry.OpenAPI))
}

// Preview returns what Call would send. The text is "" where the JSON says it best.
func (s *Server) Preview(ctx context.Context, tool schema.Tool, arguments json.RawMessage) (text string, value json.RawMessage, err error) {
	if s.adapter != nil && tool.Kind == schema.Tools {
		return s.adapter.Preview(ctx, tool.OwnName(), arguments)
	}
	_, params, err := session.Request(tool, arguments)
	return "", params.JSON(), err
}
