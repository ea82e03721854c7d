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
	Skills
)

// Kinds are those of MCP's core, whose changes a server can announce, and which are stored together.
var Kinds = [...]Kind{Tools, Prompts, Resources}

// AllKinds also has skills, which come from an extension and are listed only when they are needed.
var AllKinds = [...]Kind{Tools, Prompts, Resources, Skills}

// String returns the kind as methods and capabilities name it.
func (k Kind) String() string { return k.Singular() + "s" }

// Singular returns the word for one entry.
func (k Kind) Singular() string { return [...]string{"tool", "prompt", "resource", "skill"}[k] }

// Wrap returns an entry of this kind's list as a tool. A resource is named by
// its URI or template, and a skill by its folder's path.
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
	if k == Skills {
		name = strings.TrimPrefix(strings.TrimSuffix(fields["uri"].Str, "/SKILL.md"), "skill://")
		description = fields["frontmatter"].Get("description").Str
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

// SkillURI returns that of a skill's SKILL.md.
func (t Tool) SkillURI() string { return rawjson.Get(t.listed, "uri").Str }

// IsTemplate reports whether a resource has variables to fill.
func (t Tool) IsTemplate() bool { return strings.Contains(t.Name, "{") }
