package schema_test

import (
	"maps"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

type object = map[string]any

var trickyText = rapid.OneOf(
	rapid.String(),
	rapid.SampledFrom([]string{"", "01234", "1e5", "true", "null", "@a", "a,b", " a ", "[1]", `{"a":1}`}),
)

// No name here is a near miss of another, which validation would refuse where JSON Schema does not.
var (
	propertyNames = []string{"path", "dryRun", "a.b", "größe", "max_lines"}
	extraNames    = []string{"colour", "zip"}
)

// generator draws schemas, each with a value that fits it.
type generator struct {
	t *rapid.T
	// unions allows anyOf and oneOf, under which the same text may fit in two ways.
	unions bool
	// conflicts allows an allOf of unrelated schemas, which the value may then not fit.
	conflicts bool
}

func (g generator) chance(label string) bool { return rapid.Bool().Draw(g.t, label) }

func (g generator) pick(label string, options ...string) string {
	return rapid.SampledFrom(options).Draw(g.t, label)
}

func (g generator) schema(depth int) (object, any) {
	kinds := []string{"string", "pattern", "integer", "nullable", "ref", "enum"}
	if depth < 3 {
		kinds = append(kinds, "array", "object", "object", "allOf")
		if g.unions {
			kinds = append(kinds, "anyOf", "oneOf")
		}
	}
	switch kind := rapid.Permutation(kinds).Draw(g.t, "kind")[0]; kind { // SampledFrom favours the first.
	case "string":
		return object{"type": "string"}, strings.ReplaceAll(trickyText.Draw(g.t, "string"), "\x00", "")
	case "pattern":
		pattern := g.pick("pattern", `^[a-z]+$`, `^[0-9]{2,3}$`, `^(é|a,b)`, `[0-9]`)
		text := rapid.StringMatching(pattern).Draw(g.t, "match")
		return object{"type": "string", "pattern": pattern}, text
	case "integer":
		bounded := object{"type": "integer", "minimum": -50, "exclusiveMaximum": 50}
		return bounded, rapid.IntRange(-50, 49).Draw(g.t, "integer")
	case "nullable":
		return object{"type": []any{"number", "null"}}, rapid.Ptr(rapid.Float64(), true).Draw(g.t, "number")
	case "ref":
		return object{"$ref": "#/$defs/switch"}, g.chance("boolean")
	case "enum":
		choices := []any{"red", 7, "8", false}
		return object{"enum": choices}, rapid.SampledFrom(choices).Draw(g.t, "choice")
	case "array":
		return g.array(depth + 1)
	case "anyOf", "oneOf":
		one, value := g.schema(depth + 1)
		other, _ := g.schema(depth + 1)
		return object{kind: rapid.Permutation([]object{one, other}).Draw(g.t, "order")}, value
	case "allOf":
		return g.allOf(depth + 1)
	}
	return g.object(depth + 1)
}

func (g generator) array(depth int) (object, any) {
	item, value := g.schema(depth)
	length := rapid.IntRange(0, 2).Draw(g.t, "length")
	return object{"type": "array", "items": item, "maxItems": 2}, []any{value, value}[:length]
}

// allOf deals one schema's keywords out to two parts, or else joins two schemas.
func (g generator) allOf(depth int) (object, any) {
	if g.conflicts && g.chance("conflict") {
		draw := g.schema
		switch g.pick("parts", "objects", "arrays", "any") {
		case "objects":
			draw = func(depth int) (object, any) { return g.object(depth) }
		case "arrays":
			draw = g.array
		}
		one, value := draw(depth)
		other, _ := draw(depth)
		return object{"allOf": rapid.Permutation([]object{one, other}).Draw(g.t, "order")}, value
	}
	whole, value := g.schema(depth)
	parts := []object{{}, {}}
	for _, keyword := range slices.Sorted(maps.Keys(whole)) {
		part := rapid.IntRange(0, 1).Draw(g.t, "part")
		if keyword == "properties" || keyword == "additionalProperties" { // The second depends on the first.
			part = 1
		}
		parts[part][keyword] = whole[keyword]
	}
	return object{"allOf": parts}, value
}

func (g generator) object(depth int) (object, object) {
	properties, value := object{}, object{}
	required := []string{}
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(propertyNames), 1, 3, rapid.ID).Draw(g.t, "names") {
		properties[name], value[name] = g.schema(depth)
		if g.chance("required") {
			required = append(required, name)
		}
	}
	drawn := object{"type": "object", "properties": properties, "required": required}
	switch g.pick("additionalProperties", "absent", "false", "schema") {
	case "false":
		drawn["additionalProperties"] = false
	case "schema":
		drawn["additionalProperties"], value[g.pick("extra name", extraNames...)] = g.schema(depth + 1)
	}
	return drawn, value
}

// input draws the input schema of a tool.
func (g generator) input(depth int) (object, object) {
	drawn, value := g.object(depth)
	drawn["$defs"] = object{"switch": object{"type": "boolean"}}
	return drawn, value
}

// mutate returns a decoded value with one thing in it replaced, added or removed.
func (g generator) mutate(value any) any {
	other := func() any {
		_, other := g.schema(2)
		return other
	}
	switch value := value.(type) {
	case string:
		if !g.chance("other type") {
			return trickyText.Draw(g.t, "other string")
		}
	case []any:
		if len(value) == 0 || g.chance("append") {
			return append(value, other())
		}
		value[0] = g.mutate(value[0])
		return value
	case object:
		names := slices.Sorted(maps.Keys(value))
		change := g.pick("change", "inside", "inside", "inside", "add", "remove", "replace")
		switch {
		case change == "replace":
			return other()
		case change == "add" || len(names) == 0:
			value[g.pick("added", slices.Concat(extraNames, propertyNames)...)] = other()
		case change == "remove":
			delete(value, g.pick("removed", names...))
		default:
			name := g.pick("changed", names...)
			value[name] = g.mutate(value[name])
		}
		return value
	}
	return other()
}
