package schema

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// Detail says where a signature is cut.
type Detail struct {
	// Depth is how many levels of nested objects and arrays are spelled out.
	Depth int
	// Choices is how many values of an enum are shown.
	Choices int
	// Fields is how many nested fields are shown in all.
	Fields int

	// ancestors holds the schemas of the arrays and objects that are being spelled out.
	ancestors []string
}

// DefaultDetail is enough to call nearly any tool.
var DefaultDetail = Detail{Depth: 5, Choices: 12, Fields: 60}

// Signature returns a line such as read(path: string, head?: number = 10).
func (t Tool) Signature() string { return t.Name + "(" + t.Parameters().Fields(DefaultDetail) + ")" }

// Fields spells out an object's members.
func (n Node) Fields(detail Detail) string {
	var fields []string
	for _, property := range n.Properties() {
		fields = append(fields, detail.field(property, 0))
	}
	return strings.Join(fields, ", ")
}

// Field spells out one member.
func (p Property) Field(detail Detail) string { return detail.field(p, 0) }

// Type spells out a value's type.
func (n Node) Type(detail Detail) string { return strings.Join(detail.alternatives(n, 0), "|") }

func (d *Detail) field(property Property, depth int) string {
	field := property.Name
	if strings.ContainsAny(field, " \t\n,:()") {
		field = string(rawjson.Marshal(field))
	}
	alternatives := d.alternatives(property.Node, depth)
	if !property.Required {
		field += "?"
		if len(alternatives) > 1 { // Leaving it out says the same.
			alternatives = slices.DeleteFunc(alternatives, isNullType)
		}
	}
	field += ": " + strings.Join(alternatives, "|")
	if fallback := property.Get("default"); fallback.Type != gjson.Null {
		field += " = " + literal(fallback)
	}
	return field
}

// literal returns a value as short, compact JSON.
func literal(value gjson.Result) string {
	if value.Type == gjson.String { // Servers often send non-ASCII as escapes.
		return string(rawjson.Marshal(text.Clip(value.Str, 60)))
	}
	return text.Clip(string(pretty.Ugly([]byte(value.Raw))), 60)
}

// alternatives spells each type or choice that a value may have, once.
func (d *Detail) alternatives(n Node, depth int) []string {
	var all []string
	add := func(kind string) {
		if len(all) <= d.Choices && !slices.Contains(all, kind) {
			all = append(all, kind)
		}
	}
	for _, variant := range n.Variants() {
		choices, types := variant.Choices(), variant.Types()
		for _, choice := range choices {
			add(literal(choice))
		}
		switch {
		case len(choices) > 0:
		case len(types) == 0:
			add("any")
		default:
			for _, kind := range types {
				add(d.spellType(variant, kind, depth))
			}
		}
	}
	if len(all) > d.Choices {
		all[d.Choices] = "…"
	}
	return all
}

// spellType spells one type of a variant. For an array or an object, that uses up d.Fields.
func (d *Detail) spellType(n Node, kind string, depth int) string {
	if kind != "array" && kind != "object" {
		return kind
	}
	content := kind + n.Get("items").Raw + n.Get("properties").Raw + n.Get("additionalProperties").Raw
	isRecursive := slices.Contains(d.ancestors, content)
	cut := depth >= d.Depth || d.Fields <= 0 || isRecursive
	d.ancestors = append(d.ancestors, content)
	defer func() { d.ancestors = d.ancestors[:len(d.ancestors)-1] }()
	if kind == "array" {
		if cut {
			return "[…]"
		}
		d.Fields--
		return d.array(n, depth+1)
	}
	properties := n.Properties()
	values := n.Get("additionalProperties")
	switch {
	case len(properties) == 0 && len(values.Map()) == 0:
		return "object"
	case cut:
		return "{…}"
	case len(properties) == 0:
		d.Fields--
		return "{[key]: " + strings.Join(d.alternatives(n.child(values), depth+1), "|") + "}"
	}
	var fields []string
	for _, property := range properties {
		d.Fields--
		if d.Fields < 0 {
			fields = append(fields, "…")
			break
		}
		fields = append(fields, d.field(property, depth+1))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func (d *Detail) array(n Node, depth int) string {
	if length := len(n.tuple()); length > 0 {
		tuple := make([]string, length)
		for i := range tuple {
			tuple[i] = strings.Join(d.alternatives(n.Item(i), depth), "|")
		}
		return "[" + strings.Join(tuple, ", ") + "]"
	}
	elements := d.alternatives(n.Item(0), depth)
	if len(elements) > 1 {
		return "(" + strings.Join(elements, "|") + ")[]"
	}
	return elements[0] + "[]"
}
