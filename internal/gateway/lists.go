package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/toolset"
)

// maxListTTL is the longest that a client is told to cache a list.
const maxListTTL = time.Minute

func listTools(ctx context.Context, req *clientRequest) (json.RawMessage, error) {
	if req.tools().IsLazy() {
		tools, err := req.tools().Tools(ctx)
		return rawjson.Object{}.With("tools", rawjson.Array(tools)).JSON(), err
	}
	list, err := req.tools().List(ctx, schema.Tools)
	if !req.isModern() {
		for i, tool := range list.Entries {
			list.Entries[i] = withLegacyOutputSchema(tool)
		}
	}
	return listResult(req, "tools", list), err
}

// listResources returns, under key, the resources whose URI is under uriKey.
func listResources(ctx context.Context, req *clientRequest, key, uriKey string) (json.RawMessage, error) {
	list, err := req.tools().List(ctx, schema.Resources)
	list.Entries = slices.DeleteFunc(list.Entries, func(entry json.RawMessage) bool {
		return toolset.URIKey(rawjson.Members(entry)) != uriKey
	})
	return listResult(req, key, list), err
}

// listResult gives a modern client only what is left of the list's time to live.
func listResult(req *clientRequest, key string, list toolset.List) json.RawMessage {
	result := rawjson.Object{}.With(key, rawjson.Array(list.Entries))
	if req.isModern() {
		ttl := min(max(time.Until(list.Expires), 0), maxListTTL)
		result = result.With("resultType", "complete").With("ttlMs", ttl.Milliseconds())
	}
	return result.JSON()
}
