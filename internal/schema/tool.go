// Package schema reads tool definitions and their JSON Schemas.
package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// Tool is a tool's definition, as its server sent it. A prompt or a resource
// is given such a definition too, so that it is found, shown and filled alike.
type Tool struct {
	Name string
	JSON json.RawMessage
	Kind Kind
	// AliasOf is the server's name for a tool that is under an alias from the config.
	AliasOf string
	// Flags maps the config's extra names for parameters to the parameters.
	Flags map[string]string

	// listed is a prompt or a resource as its server listed it. It is nil for a real tool.
	listed json.RawMessage
}

// NewTool wraps a definition. Name is empty if it has none.
func NewTool(definition json.RawMessage) Tool {
	return Tool{Name: rawjson.Get(definition, "name").Str, JSON: definition}
}

// OwnName returns the name that the server knows.
func (t Tool) OwnName() string { return cmp.Or(t.AliasOf, t.Name) }

// Alias returns the tool under another name.
func (t Tool) Alias(name string) Tool {
	t.JSON = rawjson.Members(t.JSON).With("name", name).With("aliasOf", t.Name).JSON()
	t.AliasOf = t.Name
	t.Name = name
	return t
}

// ResolveFlag returns an argument's name, such as msg.0, in the schema's own words.
// A parameter wins over a flag of its name.
func (t Tool) ResolveFlag(name string) string {
	first, _, _ := strings.Cut(name, ".")
	for flag, parameter := range t.Flags {
		if text.Squash(first) != text.Squash(flag) {
			continue
		}
		if own, _ := t.Parameters().Resolve(first); !own.Declared {
			return parameter + name[len(first):]
		}
	}
	return name
}

// ResolveFlags is ResolveFlag for each key of an object of arguments.
func (t Tool) ResolveFlags(arguments json.RawMessage) json.RawMessage {
	if len(t.Flags) == 0 {
		return arguments
	}
	renamed := rawjson.Members(arguments)
	for i := range renamed {
		renamed[i].Key = t.ResolveFlag(renamed[i].Key)
	}
	return renamed.JSON()
}

// Get looks up a path in the definition.
func (t Tool) Get(path string) gjson.Result { return rawjson.Get(t.JSON, path) }

// Description returns the description, or "".
func (t Tool) Description() string { return t.Get("description").Str }

// IsReadOnly reports whether the tool declares that it changes nothing.
func (t Tool) IsReadOnly() bool { return t.Get("annotations.readOnlyHint").Type == gjson.True }

// IsAppOnly reports whether the tool is only for the buttons of an MCP App, and to be kept from a model.
func (t Tool) IsAppOnly() bool {
	if !bytes.Contains(t.JSON, []byte(`"visibility"`)) { // Each listing asks this of every tool.
		return false
	}
	visibility := t.Get("_meta.ui.visibility")
	return visibility.IsArray() && !slices.Contains(rawjson.Strings(visibility), "model")
}

// Input returns the input schema, which may be absent or malformed.
func (t Tool) Input() gjson.Result { return t.Get("inputSchema") }

// Parameters returns the schema of the arguments.
func (t Tool) Parameters() Node { return NewNode(t.Input()) }

// Names returns the name of each tool.
func Names(tools []Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}

// Find returns the tool whose name is the first few words, joined by spaces, and how many words
// that took, or 0. A longer name wins. An exact name wins over one that differs in case or
// separators, which must be the only such.
func Find(tools []Tool, words []string) (Tool, int) {
	const maxWords = 8
	for used := min(len(words), maxWords); used > 0; used-- {
		name := strings.Join(words[:used], " ")
		if exact := slices.IndexFunc(tools, func(tool Tool) bool { return tool.Name == name }); exact >= 0 {
			return tools[exact], used
		}
		var alike []Tool
		for _, tool := range tools {
			if tool.answersTo(name) {
				alike = append(alike, tool)
			}
		}
		// A tool and its alias count as one.
		alike = slices.CompactFunc(alike, func(a, b Tool) bool { return a.OwnName() == b.OwnName() })
		if len(alike) == 1 {
			return alike[0], used
		}
		if len(alike) > 1 {
			break
		}
	}
	return Tool{}, 0
}

// answersTo reports whether name is the tool's but for case and separators. A resource also
// answers to the name that it is listed with, beside its URI.
func (t Tool) answersTo(name string) bool {
	if text.Fold(t.Name) == text.Fold(name) {
		return true
	}
	return t.Kind == Resources && rawjson.Get(t.listed, "name").Str == name
}
