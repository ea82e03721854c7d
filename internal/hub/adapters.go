package hub

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/adapter/clitool"
	"mcp-cli/internal/adapter/openapi"
	"mcp-cli/internal/config"
	"mcp-cli/internal/demo"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

// adapter is a server made from a document. It runs inside each command.
type adapter interface {
	wire.LocalServer
	// Fingerprint changes with the document's local files, and is quick. It is
	// "" if only reading the document would tell, and then nothing is cataloged.
	Fingerprint() string
	// IsDestructive stands for the annotation that the adapter's tools lack.
	IsDestructive(tool schema.Tool) bool
	// Preview returns what a call would do, as text and as JSON and without
	// secrets, or the fault that the call would be refused with.
	Preview(ctx context.Context, tool string, arguments json.RawMessage) (string, json.RawMessage, error)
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

// builtinTransport returns the way to a server inside the binary, or nil.
func builtinTransport(name string) mcp.Transport {
	if name == "demo" {
		return wire.InProcess{Server: demo.NewServer()}
	}
	return nil
}
