package hub

import (
	"context"

	"mcp-cli/internal/adapter/clitool"
	"mcp-cli/internal/adapter/openapi"
	"mcp-cli/internal/config"
)

// ReviewDocument reads an entry's local document, and returns the program that it runs or the hosts that it
// contacts. It starts and contacts nothing.
func ReviewDocument(ctx context.Context, entry *config.Server) (program, hosts []string, err error) {
	switch {
	case entry.CLI != "":
		program, err = clitool.New(entry).Command()
	case entry.OpenAPI != "" && !openapi.IsRemote(entry.OpenAPI):
		hosts, err = openapi.New(entry).Hosts(ctx)
	}
	return program, hosts, err
}
