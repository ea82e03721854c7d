package toolset

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// List returns the servers' own tools, prompts or resources, under the names that tell them apart.
// It fails only if every server does.
func (t *Toolset) List(ctx context.Context, kind schema.Kind) (entries []json.RawMessage, _ error) {
	err := t.withSurvey(ctx, t.Servers, kind, func(listed []hub.Listing, failures []*fault.Error) error {
		if listed == nil {
			return failures[0]
		}
		for _, failure := range failures {
			t.Box.Warn(failure.Message)
		}
		entries = t.entriesOf(listed, kind)
		return nil
	})
	return entries, err
}

func (t *Toolset) entriesOf(listed []hub.Listing, kind schema.Kind) (entries []json.RawMessage) {
	isTaken := map[string]bool{}
	for _, listing := range listed {
		server := listing.Entry.Name
		for _, tool := range listing.Tools {
			entry := rawjson.Members(tool.Listed())
			entry = entry.With("name", t.prefix(server)+cmp.Or(rawjson.Parse(entry.Get("name")).Str, tool.Name))
			if kind == schema.Tools {
				entry = t.forStrictClients(entry)
			} else if kind == schema.Resources && isTaken[tool.Name] {
				entry = entry.With(URIKey(entry), uriPrefix(server)+tool.Name)
			}
			entries = append(entries, entry.JSON())
			isTaken[tool.Name] = true
		}
	}
	return entries
}

// forStrictClients corrects what would make a client drop the whole list, or refuse a result.
func (t *Toolset) forStrictClients(tool rawjson.Object) rawjson.Object {
	if input := tool.Get("inputSchema"); rawjson.Get(input, "type").Str != "object" {
		tool = tool.With("inputSchema", rawjson.Members(input).With("type", "object").JSON())
	}
	return slices.DeleteFunc(tool, func(member rawjson.Member) bool {
		switch member.Key {
		case "execution": // We wait for a task ourselves.
			return true
		case "outputSchema": // A result that was cut has no structuredContent to fit it.
			if t.Box.CutsResults() {
				return true
			}
		}
		return string(member.Value) == "null"
	})
}
