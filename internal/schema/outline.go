package schema

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// Parameter is a line of a tool's help.
type Parameter struct {
	// Name is as name=value takes it, and Type includes the limits and the default.
	Name, Type, Description string
}

// Outline returns every parameter, each followed by its nested fields.
func (n Node) Outline() []Parameter {
	budget := 4 * DefaultDetail.Fields
	return n.outline("", 0, &budget)
}

// outline returns the lines for the node's members, whose names start with prefix. Nested fields
// end when the budget is used up, but every top-level parameter is listed.
func (n Node) outline(prefix string, depth int, budget *int) (lines []Parameter) {
	members := n.members()
	if len(members) == 0 && depth < DefaultDetail.Depth {
		if array, isArray := n.variant("array"); isArray {
			return array.Item(0).outline(prefix+"0.", depth+1, budget)
		}
	}
	for _, property := range members {
		*budget--
		isPastLimit := *budget < 0 || depth > DefaultDetail.Depth
		if depth > 0 && isPastLimit {
			break
		}
		lines = append(lines, Parameter{
			Name:        prefix + property.Name,
			Type:        property.outlineType(),
			Description: cmp.Or(property.Get("description").Str, property.Variants()[0].Get("description").Str),
		})
		lines = append(lines, property.outline(prefix+property.Name+".", depth+1, budget)...)
	}
	return lines
}

// outlineType spells a type without its fields, which get lines of their own.
func (p Property) outlineType() string {
	kind := strings.ReplaceAll(p.Type(Detail{Depth: 1, Choices: 100, Fields: 1}), "{…}", "object")
	if len(p.members()) > 0 && len(p.Variants()) == 1 {
		kind = "object"
	}
	if remarks := p.remarks(); len(remarks) > 0 {
		kind += " (" + strings.Join(remarks, ", ") + ")"
	}
	return kind
}

func (p Property) remarks() (remarks []string) {
	if p.Required {
		remarks = append(remarks, "required")
	}
	const keywords = "default format minimum exclusiveMinimum maximum exclusiveMaximum multipleOf " +
		"minLength maxLength pattern minItems maxItems"
	for keyword := range strings.FieldsSeq(keywords) {
		value := p.Get(keyword)
		if !value.Exists() {
			value = p.Variants()[0].Get(keyword)
		}
		if value.Type != gjson.Null {
			remarks = append(remarks, keyword+" "+literal(value))
		}
	}
	return remarks
}
