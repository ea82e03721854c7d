package openapi

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// A reference is replaced by its target, except where that would never end or
// would multiply the size. Then the target goes under the tool's $defs.
const (
	maxInlinedSize  = 8 << 10
	maxInlinedTotal = 32 << 20 // in the whole document
	maxInlineDepth  = 48
	maxSchemaDepth  = 200
)

// converter turns a document's schemas into JSON Schemas that stand alone.
type converter struct {
	*loader
	warn        func(what string, err error)
	definitions map[string]*definition
	names       nameSet
	// inlined counts the bytes that have replaced references.
	inlined int
}

// definition is the target of a reference, converted once for all its uses.
type definition struct {
	name      string
	source    value
	isStarted bool
	schema    json.RawMessage // nil until it is done
	needs     definitionSet
}

// definitionSet holds, by name, the definitions that a converted schema still refers to.
type definitionSet map[string]*definition

// convert returns a schema as JSON Schema, and adds to needed the definitions that it refers to.
func (c *converter) convert(schema value, needed definitionSet, depth int) json.RawMessage {
	if schema.IsBool() {
		return rawjson.Bytes(schema.Result)
	}
	if !schema.IsObject() || depth > maxSchemaDepth {
		return json.RawMessage("{}")
	}
	fields := schema.fields()
	var out rawjson.Object
	for key, member := range schema.members() {
		if converted := c.keyword(key, member, fields, needed, depth+1); converted != nil {
			out = append(out, rawjson.Member{Key: key, Value: converted})
		}
	}
	if fields["x-nullable"].Bool() {
		out = out.With("nullable", true)
	}
	converted := out.JSON()
	if ref := fields["$ref"]; ref.Type == gjson.String {
		converted = overlay(c.reference(ref, needed, depth), out)
	}
	if isComposed(fields) {
		return withoutRequired(converted, c.readOnlyNames(schema), needed)
	}
	return converted
}

// keyword returns a keyword's value in JSON Schema 2020-12, or nil to drop it.
func (c *converter) keyword(
	key string, member value, siblings map[string]value, needed definitionSet, depth int,
) json.RawMessage {
	switch key {
	case "properties", "patternProperties", "dependentSchemas":
		var schemas rawjson.Object
		for name, schema := range member.members() {
			schemas = append(schemas, rawjson.Member{Key: name, Value: c.convert(schema, needed, depth)})
		}
		return schemas.JSON()
	case "allOf", "anyOf", "oneOf", "prefixItems", "items", "not", "if", "then", "else", "contains", "propertyNames",
		"additionalProperties", "additionalItems", "unevaluatedProperties", "unevaluatedItems", "contentSchema":
		if !member.IsArray() {
			return c.convert(member, needed, depth)
		}
		var schemas []json.RawMessage
		for _, schema := range member.elements() {
			schemas = append(schemas, c.convert(schema, needed, depth))
		}
		return rawjson.Array(schemas)
	case "required":
		return c.required(member, siblings["properties"].fields())
	case "type":
		if member.Str == "file" {
			return json.RawMessage(`"string"`)
		}
	case "enum":
		if siblings["type"].Str == "string" && member.IsArray() {
			return asStrings(member)
		}
	case "minimum", "maximum":
		if siblings["exclusiveM"+key[1:]].Type == gjson.True {
			return nil
		}
	case "exclusiveMinimum", "exclusiveMaximum": // Before 3.1, they qualify the bound beside them.
		switch member.Type {
		case gjson.True:
			return rawjson.Bytes(siblings["m"+strings.TrimPrefix(key, "exclusiveM")].Result)
		case gjson.False:
			return nil
		}
	case "definitions", "discriminator", "xml", "externalDocs", "collectionFormat":
		return nil
	}
	if strings.HasPrefix(key, "x-") || strings.HasPrefix(key, "$") {
		return nil
	}
	return rawjson.Bytes(member.Result)
}

// asStrings quotes the choices that a YAML author left bare, such as 1 or true.
func asStrings(choices value) json.RawMessage {
	var all []json.RawMessage
	for _, choice := range choices.elements() {
		if choice.Type == gjson.Number || choice.IsBool() {
			choice.Raw = strconv.Quote(choice.Raw)
		}
		all = append(all, rawjson.Bytes(choice.Result))
	}
	return rawjson.Array(all)
}

// overlay returns a schema with more keywords, which win over its own
// annotations.
func overlay(schema json.RawMessage, keywords rawjson.Object) json.RawMessage {
	if len(keywords) == 0 {
		return schema
	}
	merged := rawjson.Members(schema)
	for _, keyword := range []string{"properties", "required", "allOf"} {
		if merged.Get(keyword) != nil && keywords.Get(keyword) != nil {
			return rawjson.Object{}.With("allOf", rawjson.Array([]json.RawMessage{keywords.JSON(), schema})).JSON()
		}
	}
	return merged.WithAll(keywords).JSON()
}

// reference returns a reference's target, or else a $ref to it under the tool's $defs.
func (c *converter) reference(ref value, needed definitionSet, depth int) json.RawMessage {
	source, id, err := c.target(ref.file, ref.Str)
	if err != nil {
		c.warn("a schema, so any value passes for it", err)
		return json.RawMessage("{}")
	}
	target := c.definitions[id]
	if target == nil {
		name := c.names.unique(camelCase(path.Base(ref.Str), "schema"))
		target = &definition{name: name, source: source, needs: definitionSet{}}
		c.definitions[id] = target
	}
	if depth < maxInlineDepth {
		c.complete(target, depth)
	}
	size := len(target.schema)
	isDone := size > 0 // It is not while we are inside it.
	isSmallEnough := size <= maxInlinedSize || depth == 0
	if isDone && isSmallEnough && c.inlined < maxInlinedTotal {
		c.inlined += size
		maps.Copy(needed, target.needs)
		return target.schema
	}
	needed[target.name] = target
	return rawjson.Object{}.With("$ref", "#/$defs/"+target.name).JSON()
}

// complete converts a definition, unless that has begun already.
func (c *converter) complete(target *definition, depth int) {
	if !target.isStarted {
		target.isStarted = true
		target.schema = c.convert(target.source, target.needs, depth+1)
	}
}

// defs returns a tool's $defs: the needed definitions and those that they need, the nearest first.
// Past the budget of bytes, a definition allows any value.
func (c *converter) defs(needed definitionSet, budget int) (all rawjson.Object) {
	const tooLarge = `{"description":"Too large to show; see the API's document."}`
	queue := slices.Sorted(maps.Keys(needed))
	for i := 0; i < len(queue); i++ {
		target := needed[queue[i]]
		c.complete(target, 0)
		if len(target.schema) > budget {
			all = append(all, rawjson.Member{Key: target.name, Value: json.RawMessage(tooLarge)})
			continue
		}
		budget -= len(target.schema)
		all = append(all, rawjson.Member{Key: target.name, Value: target.schema})
		for _, name := range slices.Sorted(maps.Keys(target.needs)) {
			if needed[name] == nil {
				needed[name] = target.needs[name]
				queue = append(queue, name)
			}
		}
	}
	return all
}

// withDescription returns a schema with that description, unless it is empty.
func withDescription(schema json.RawMessage, description string) json.RawMessage {
	description = strings.TrimSpace(description)
	if description == "" {
		return schema
	}
	return overlay(schema, rawjson.Object{}.With("description", description))
}
