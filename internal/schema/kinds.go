package schema

import (
	"cmp"
	"encoding/json"
	"strings"

	"mcp-cli/internal/rawjson"
)

// Kind is one of the lists of a server.
type Kind int

// The kinds. Resources include templates.
const (
	Tools Kind = iota
	Prompts
	Resources
)

// Kinds lists every kind.
var Kinds = [...]Kind{Tools, Prompts, Resources}

// String returns the kind as methods and capabilities name it.
func (k Kind) String() string { return k.Singular() + "s" }

// Singular returns the word for one entry.
func (k Kind) Singular() string { return [...]string{"tool", "prompt", "resource"}[k] }

// Wrap returns an entry of this kind's list as a tool. A resource is named by
// its URI or template.
func (k Kind) Wrap(entry json.RawMessage) Tool {
	if k == Tools {
		return NewTool(entry)
	}
	fields := rawjson.Parse(entry).Map()
	name := fields["name"].Str
	description := fields["description"].Str
	var input Builder
	if k == Resources {
		if title := cmp.Or(fields["title"].Str, name); title != "" {
			description = strings.TrimSuffix(title+": "+description, ": ")
		}
		name = cmp.Or(fields["uri"].Str, fields["uriTemplate"].Str)
		input.addVariables(name)
	}
	for argument := range fields["arguments"].Values() {
		property := rawjson.Object{}.With("type", "string").With("description", argument.Get("description").Str)
		input.Add(argument.Get("name").Str, property.JSON(), argument.Get("required").Bool())
	}
	return Tool{Name: name, JSON: Define(name, description, input.Closed(), false), Kind: k, listed: entry}
}

// Listed returns the entry as the server listed it.
func (t Tool) Listed() json.RawMessage {
	if t.Kind == Tools {
		return t.JSON
	}
	return t.listed
}

// IsTemplate reports whether a resource has variables to fill.
func (t Tool) IsTemplate() bool { return strings.Contains(t.Name, "{") }
