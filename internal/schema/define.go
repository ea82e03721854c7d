package schema

import (
	"encoding/json"

	"mcp-cli/internal/rawjson"
)

// Define returns the definition of a tool that mcp-cli provides itself.
func Define(name, description string, input rawjson.Object, isReadOnly bool) json.RawMessage {
	definition := rawjson.Object{}.
		With("name", name).
		With("description", description).
		With("inputSchema", input.JSON())
	if isReadOnly {
		definition = definition.With("annotations", json.RawMessage(`{"readOnlyHint":true}`))
	}
	return definition.JSON()
}

// Builder gathers the schema of an object, member by member.
type Builder struct {
	properties rawjson.Object
	required   []string
}

// Add declares a member. Of a repeated name, the last schema counts.
func (b *Builder) Add(name string, schema json.RawMessage, isRequired bool) {
	b.properties = append(b.properties, rawjson.Member{Key: name, Value: schema})
	if isRequired {
		b.required = append(b.required, name)
	}
}

// Open returns the schema of an object that may have other members too.
func (b *Builder) Open() rawjson.Object {
	object := rawjson.Object{}.With("type", "object").With("properties", rawjson.Object{}.WithAll(b.properties).JSON())
	if b.required != nil {
		object = object.With("required", b.required)
	}
	return object
}

// Closed returns the schema of an object that has no other members.
func (b *Builder) Closed() rawjson.Object { return b.Open().With("additionalProperties", false) }
