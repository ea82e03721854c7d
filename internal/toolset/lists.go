package toolset

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// List is the entries of several servers.
type List struct {
	Entries []json.RawMessage
	// Expires is when the first of the servers' lists does.
	Expires time.Time
}

// List returns the servers' own tools, prompts, resources or skills, under the names that tell them apart.
// It fails only if every server does.
func (t *Toolset) List(ctx context.Context, kind schema.Kind) (list List, _ error) {
	err := t.withSurvey(ctx, t.Servers, kind, func(listed []hub.Listing, failures []*fault.Error) error {
		if listed == nil && failures == nil { // The client may use none of them.
			return nil
		}
		if listed == nil {
			return failures[0]
		}
		for _, failure := range failures {
			t.Box.Warn(failure.Message)
		}
		first := slices.MinFunc(listed, func(a, b hub.Listing) int { return a.Expires.Compare(b.Expires) })
		list.Expires = first.Expires
		switch kind {
		case schema.Tools:
			list.Entries = t.withReader(t.entriesOf(listed, kind))
		case schema.Skills:
			list.Entries = t.skillEntries(ctx, listed)
		default:
			list.Entries = t.entriesOf(listed, kind)
		}
		return nil
	})
	return list, err
}

func (t *Toolset) entriesOf(listed []hub.Listing, kind schema.Kind) (entries []json.RawMessage) {
	isTaken := map[string]bool{}
	for _, listing := range listed {
		server := listing.Entry.Name
		for _, tool := range listing.Tools {
			repaired, _ := schema.Repair(tool)
			entry := rawjson.Members(repaired)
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

// forStrictClients removes what would make a client drop the whole list, or refuse a result.
func (t *Toolset) forStrictClients(tool rawjson.Object) rawjson.Object {
	return slices.DeleteFunc(tool, func(member rawjson.Member) bool {
		switch member.Key {
		case "execution": // We wait for a task ourselves.
			return true
		case "outputSchema":
			// A result that was cut has no structuredContent to fit it. And clients compile it as they list.
			return t.Box.CutsResults() || schema.Lint(member.Key, rawjson.Parse(member.Value)).Invalid != nil
		}
		return string(member.Value) == "null"
	})
}
