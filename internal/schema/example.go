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

// example is of the usual type where the schema gives none. A string is the
// name of its member, as a placeholder.
func (n Node) example(usual, name string, budget *int) json.RawMessage {
	variants := n.Variants()
	variant := variants[max(0, slices.IndexFunc(variants, func(v Node) bool { return !slices.Equal(v.Types(), []string{"null"}) }))]
	if name != "" {
		for _, given := range slices.Concat(n.Get("examples").Array(), []gjson.Result{n.Get("default")}, variant.Choices()) {
			if given.Type != gjson.Null && n.fits(rawjson.Bytes(given)) {
				return rawjson.Bytes(given)
			}
		}
	}
	*budget--
	kinds := append(slices.DeleteFunc(variant.Types(), func(kind string) bool { return kind == "null" }), usual)
	switch kinds[0] {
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
		for i := 0; i < max(1, int(variant.Get("minItems").Int())) && *budget > 0; i++ {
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

// exampleNames returns the members that an object needs: the required ones, and those that the
// first branch of its union requires, unless some branch is content without more.
func (n Node) exampleNames() map[string]bool {
	names := n.required()
	isContent := func(branch Node) bool {
		for name := range branch.required() {
			if !names[name] {
				return false
			}
		}
		return true
	}
	if branches := n.branches(); len(branches) > 0 && !slices.ContainsFunc(branches, isContent) {
		maps.Copy(names, branches[0].required())
	}
	return names
}

func (n Node) exampleString(name string) string {
	const longest = 200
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
	letters := []rune(name + strings.Repeat("x", min(longest, max(0, int(n.Get("minLength").Int())-utf8.RuneCountInString(name)))))
	if most := n.Get("maxLength"); most.Type == gjson.Number {
		letters = letters[:max(0, min(len(letters), int(most.Int())))]
	}
	return string(letters)
}

func (n Node) exampleNumber() json.RawMessage {
	number := 1.0
	if above := n.Get("exclusiveMinimum"); above.Type == gjson.Number {
		number = max(number, above.Num+1)
	}
	if least := n.Get("minimum"); least.Type == gjson.Number {
		number = max(number, least.Num)
	}
	if most := n.Get("maximum"); most.Type == gjson.Number {
		number = min(number, most.Num)
	}
	if below := n.Get("exclusiveMaximum"); below.Type == gjson.Number && number >= below.Num {
		number = below.Num - 0.5
	}
	if encoded, err := json.Marshal(number); err == nil {
		return encoded
	}
	return json.RawMessage("1")
}
