package openapi

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// maxParts bounds the schemas that are searched for one schema's readOnly properties.
const maxParts = 100

// parts returns the keywords of a schema, and of each that it includes by $ref or allOf.
func (c *converter) parts(schema value) (all []map[string]value) {
	queue := []value{schema}
	for i := 0; i < len(queue) && i < maxParts; i++ {
		fields := queue[i].fields()
		all = append(all, fields)
		queue = append(queue, fields["allOf"].elements()...)
		if ref := fields["$ref"]; ref.Type == gjson.String {
			if target, _, err := c.target(ref.file, ref.Str); err == nil {
				queue = append(queue, target)
			}
		}
	}
	return all
}

func (c *converter) isReadOnly(property value) bool {
	return slices.ContainsFunc(c.parts(property), func(part map[string]value) bool { return part["readOnly"].Bool() })
}

// required leaves out the readOnly properties, which only responses must have.
func (c *converter) required(list value, properties map[string]value) json.RawMessage {
	var names []json.RawMessage
	for _, name := range list.elements() {
		if !c.isReadOnly(properties[name.String()]) {
			names = append(names, rawjson.Marshal(name.String()))
		}
	}
	if names == nil {
		return nil
	}
	return rawjson.Array(names)
}

// isComposed reports whether one part of a schema may require a property that another declares.
func isComposed(fields map[string]value) bool {
	hasChoices := fields["anyOf"].Exists() || fields["oneOf"].Exists()
	hasOwnRules := fields["properties"].Exists() || fields["required"].Exists()
	return fields["allOf"].Exists() || hasOwnRules && (hasChoices || fields["$ref"].Exists())
}

// readOnlyNames returns the properties that any part of a schema declares as readOnly.
func (c *converter) readOnlyNames(schema value) map[string]bool {
	names := map[string]bool{}
	for _, part := range c.parts(schema) {
		for name, property := range part["properties"].members() {
			if c.isReadOnly(property) {
				names[name] = true
			}
		}
	}
	return names
}

// withoutRequired returns a converted schema in which no part requires the named properties.
func withoutRequired(schema json.RawMessage, names map[string]bool, needed definitionSet) json.RawMessage {
	if len(names) == 0 || !rawjson.Parse(schema).IsObject() {
		return schema
	}
	if inlined := targetIfRequiring(schema, names, needed); inlined != nil {
		return withoutRequired(inlined, names, nil) // Its own references stay, since they may go in a circle.
	}
	var out rawjson.Object
	for _, member := range rawjson.Members(schema) {
		list := rawjson.Parse(member.Value)
		var kept []json.RawMessage
		switch member.Key {
		case "required":
			for name := range list.Values() {
				if !names[name.Str] {
					kept = append(kept, rawjson.Bytes(name))
				}
			}
		case "allOf", "anyOf", "oneOf":
			for _, part := range list.Array() {
				kept = append(kept, withoutRequired(rawjson.Bytes(part), names, needed))
			}
		default:
			out = append(out, member)
		}
		if kept != nil {
			out = append(out, rawjson.Member{Key: member.Key, Value: rawjson.Array(kept)})
		}
	}
	return out.JSON()
}

// targetIfRequiring returns the target of a bare $ref if that requires one of the names, and otherwise nil.
// A copy of it must then take the reference's place, since the target stays as it is for its other uses.
func targetIfRequiring(schema json.RawMessage, names map[string]bool, needed definitionSet) json.RawMessage {
	members := rawjson.Members(schema)
	target := needed[strings.TrimPrefix(rawjson.Parse(members.Get("$ref")).Str, "#/$defs/")]
	if target == nil || len(members) != 1 {
		return nil
	}
	required := rawjson.Strings(rawjson.Get(target.schema, "required"))
	if !slices.ContainsFunc(required, func(name string) bool { return names[name] }) {
		return nil
	}
	maps.Copy(needed, target.needs)
	return target.schema
}
