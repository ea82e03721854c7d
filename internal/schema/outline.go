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

func (n Node) outline(prefix string, depth int, budget *int) (lines []Parameter) {
	if array, isArray := n.variant("array"); isArray && len(n.members()) == 0 && depth < DefaultDetail.Depth {
		return array.Item(0).outline(prefix+"0.", depth+1, budget)
	}
	for _, property := range n.members() {
		if *budget--; depth > 0 && (*budget < 0 || depth > DefaultDetail.Depth) {
			break
		}
		kind := strings.ReplaceAll(property.Type(Detail{Depth: 1, Choices: 100, Fields: 1}), "{…}", "object")
		if len(property.members()) > 0 && len(property.Variants()) == 1 {
			kind = "object"
		}
		if remarks := property.remarks(); len(remarks) > 0 {
			kind += " (" + strings.Join(remarks, ", ") + ")"
		}
		lines = append(lines, Parameter{prefix + property.Name, kind, cmp.Or(property.Get("description").Str, property.Variants()[0].Get("description").Str)})
		lines = append(lines, property.outline(prefix+property.Name+".", depth+1, budget)...)
	}
	return lines
}

func (p Property) remarks() (remarks []string) {
	if p.Required {
		remarks = append(remarks, "required")
	}
	for keyword := range strings.FieldsSeq("default format minimum exclusiveMinimum maximum exclusiveMaximum multipleOf minLength maxLength pattern minItems maxItems") {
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
