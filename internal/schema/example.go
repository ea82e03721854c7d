package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// Example returns a value of the right shape, with only the required members.
func (n Node) Example() json.RawMessage {
	budget := DefaultDetail.Fields
	return n.example("object", "", &budget)
}

// example returns a value for the member called name, of defaultType if the schema gives no type.
// Each value that it makes up uses one of the budget, which keeps recursive schemas finite.
func (n Node) example(defaultType, name string, budget *int) json.RawMessage {
	variant := n.firstNonNullVariant()
	if name != "" {
		offered := slices.Concat(n.Get("examples").Array(), []gjson.Result{n.Get("default")}, variant.Choices())
		for _, value := range offered {
			if value.Type != gjson.Null && n.fits(rawjson.Bytes(value)) {
				return rawjson.Bytes(value)
			}
		}
	}
	*budget--
	kind := defaultType
	if types := slices.DeleteFunc(variant.Types(), isNullType); len(types) > 0 {
		kind = types[0]
	}
	switch kind {
	case "object":
		var object rawjson.Object
		needed := variant.exampleNames()
		for _, property := range variant.Properties() {
			if needed[property.Name] && *budget > 0 {
				object = object.With(property.Name, property.example("string", property.Name, budget))
			}
		}
		return object.JSON()
	case "array":
		var elements []json.RawMessage
		length := max(1, int(variant.Get("minItems").Int()))
		for i := 0; i < length && *budget > 0; i++ {
			elements = append(elements, variant.Item(i).example("string", name, budget))
		}
		return rawjson.Array(elements)
	case "integer", "number":
		return variant.exampleNumber()
	case "boolean":
		return json.RawMessage("true")
	}
	return rawjson.Marshal(variant.exampleString(name))
}

// firstNonNullVariant returns the first variant if all allow only null.
func (n Node) firstNonNullVariant() Node {
	variants := n.Variants()
	for _, variant := range variants {
		if !slices.Equal(variant.Types(), []string{"null"}) {
			return variant
		}
	}
	return variants[0]
}

func isNullType(kind string) bool { return kind == "null" }

// exampleNames returns the members that an object needs: the required ones, and those that the
// first branch of its union requires, unless some branch needs no more.
func (n Node) exampleNames() map[string]bool {
	names := n.required()
	isSatisfied := func(branch Node) bool {
		for name := range branch.required() {
			if !names[name] {
				return false
			}
		}
		return true
	}
	if branches := n.branches(); len(branches) > 0 && !slices.ContainsFunc(branches, isSatisfied) {
		maps.Copy(names, branches[0].required())
	}
	return names
}

// maxExampleLength bounds what is made up to give a string its length or its pattern.
const maxExampleLength = 200

// exampleString returns a placeholder, or if the pattern refuses that, a short string that it takes.
func (n Node) exampleString(name string) string {
	placeholder := n.placeholder(name)
	if pattern := n.Get("pattern").Str; breaksPattern(pattern, placeholder) {
		if sample := sampleOf(pattern); n.fits(rawjson.Marshal(sample)) {
			return sample
		}
	}
	return placeholder
}

// placeholder returns a sample of a known format, or else the member's name, padded or cut to the allowed length.
func (n Node) placeholder(name string) string {
	switch n.Get("format").Str {
	case "uri", "url":
		return "https://example.com"
	case "email":
		return "a@example.com"
	case "date":
		return "2030-01-31"
	case "date-time":
		return "2030-01-31T12:00:00Z"
	}
	padding := int(n.Get("minLength").Int()) - utf8.RuneCountInString(name)
	letters := []rune(name + strings.Repeat("x", min(maxExampleLength, max(0, padding))))
	if upper := n.Get("maxLength"); upper.Type == gjson.Number {
		letters = letters[:max(0, min(len(letters), int(upper.Int())))]
	}
	return string(letters)
}

func (n Node) exampleNumber() json.RawMessage {
	number := 1.0
	if above := n.Get("exclusiveMinimum"); above.Type == gjson.Number {
		number = max(number, above.Num+1)
	}
	if lower := n.Get("minimum"); lower.Type == gjson.Number {
		number = max(number, lower.Num)
	}
	if upper := n.Get("maximum"); upper.Type == gjson.Number {
		number = min(number, upper.Num)
	}
	if below := n.Get("exclusiveMaximum"); below.Type == gjson.Number && number >= below.Num {
		number = below.Num - 0.5
	}
	if encoded, err := json.Marshal(number); err == nil {
		return encoded
	}
	return json.RawMessage("1")
}
