package toolbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/result"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/trust"
)

// pinnedKeys are the parts of a definition that a model reads, or that a policy rests on.
var pinnedKeys = []string{"title", "description", "inputSchema", "outputSchema", "annotations"}

// pinnedForm returns those parts without secrets, and with sorted keys, since some servers list them in any order.
func pinnedForm(entry *config.Server, tool schema.Tool) json.RawMessage {
	isOther := func(member rawjson.Member) bool { return !slices.Contains(pinnedKeys, member.Key) }
	parts := slices.DeleteFunc(rawjson.Members(tool.JSON), isOther).JSON()
	return pretty.Ugly(pretty.PrettyOptions(result.MaskJSON(parts, entry.Redact), &pretty.Options{SortKeys: true}))
}

// checkPin returns TOOL_CHANGED if a server is pinned, and the tool is new or differs.
func checkPin(entry *config.Server, tool schema.Tool) error {
	pin, err := entry.Pin()
	if tool.Kind != schema.Tools || pin == nil && err == nil {
		return nil
	}
	if err == nil {
		pinned, wasListed := pin.Tools[tool.OwnName()]
		if bytes.Equal(pinned, pinnedForm(entry, tool)) {
			return nil
		}
		change := "has changed"
		if !wasListed {
			change = "is new"
		}
		err = fault.New(fault.ToolChanged, "%s/%s %s since the server was pinned", entry.Name, tool.OwnName(), change)
	}
	return fault.From(err).Suggest("ask a person to run: %s", entry.PinCommand())
}

// isPinned also counts a pin that cannot be read.
func isPinned(entry *config.Server) bool {
	pin, err := entry.Pin()
	return err != nil || pin != nil
}

// hasOtherInstructions reports whether a server is pinned with other instructions.
func hasOtherInstructions(entry *config.Server, instructions string) bool {
	pin, err := entry.Pin()
	return err != nil || pin != nil && pin.Instructions != entry.Redact(instructions)
}

// warnOfChanges says in one line what differs from a server's pin.
func (p Policy) warnOfChanges(listing hub.Listing, warn func(message string)) {
	entry := listing.Entry
	pin, err := entry.Pin()
	if listing.Kind != schema.Tools || pin == nil && err == nil {
		return
	}
	var changed []string
	if hasOtherInstructions(entry, listing.Instructions) {
		changed = append(changed, "its instructions")
	}
	for _, tool := range listing.Tools {
		if entry.Allows(tool.Name) && checkPin(entry, tool) != nil {
			changed = append(changed, tool.Name)
		}
	}
	problem := fmt.Sprintf("%s has changed since it was pinned: %s", entry.Name, text.JoinFirst(changed))
	switch {
	case len(changed) == 0:
		return
	case err != nil:
		problem = err.Error()
	case p.Agent: // A new tool's name is the server's text too.
		problem = entry.Name + " has changed since it was pinned, and what has changed is hidden"
	}
	warn(problem + "; a person can run: " + entry.PinCommand())
}

// CurrentPin asks the server for what a pin would hold.
func (s *Server) CurrentPin(ctx context.Context) (trust.Pin, error) {
	listing, err := s.hub.Lists.Fetch(ctx, schema.Tools)
	pin := trust.Pin{Instructions: s.Entry.Redact(listing.Instructions), Tools: map[string]json.RawMessage{}}
	for _, tool := range listing.Tools {
		pin.Tools[tool.Name] = pinnedForm(s.Entry, tool)
	}
	return pin, err
}

// PinChange is one part that differs between two pins.
type PinChange struct {
	// Tool is empty for the server's instructions. Key is the part of its definition.
	Tool, Key string
	// Old and New are JSON, or nil where the part is absent.
	Old, New json.RawMessage
}

// ComparePins returns the parts that differ, by their tools' names.
func ComparePins(before, now trust.Pin) (changes []PinChange) {
	if before.Instructions != now.Instructions {
		changes = append(changes, PinChange{
			Key: "instructions", Old: rawjson.Marshal(before.Instructions), New: rawjson.Marshal(now.Instructions),
		})
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before.Tools)), maps.Keys(now.Tools))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		old, current := before.Tools[name], now.Tools[name]
		if old == nil || current == nil {
			changes = append(changes, PinChange{Tool: name, Old: old, New: current})
			continue
		}
		for _, key := range pinnedKeys {
			change := PinChange{name, key, rawjson.Members(old).Get(key), rawjson.Members(current).Get(key)}
			if !bytes.Equal(change.Old, change.New) {
				changes = append(changes, change)
			}
		}
	}
	return changes
}
