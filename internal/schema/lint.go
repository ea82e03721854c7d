package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// maxLintDepth bounds how deeply nested a subschema Lint looks at, since each level scans its text again.
const maxLintDepth = 64

// Findings are what other programs dislike in a schema that mcp-cli puts up with. Each is a sentence.
type Findings struct {
	// Invalid break the rules of JSON Schema, so that a validator cannot compile it.
	Invalid []string
	// Unportable keep those rules, and models' APIs refuse them all the same.
	Unportable []string
}

// Lint checks a schema. Its findings name each place by a path that starts with name.
func Lint(name string, root gjson.Result) Findings {
	l := linter{
		root:       Node{root: &rawjson.Document{Root: root}},
		ids:        strings.Count(root.Raw, `"$id"`),
		hasAnchors: strings.Contains(root.Raw, `"$anchor"`),
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if root.Get(keyword).Exists() {
			l.unportable("%s has %s at its top", name, keyword)
		}
	}
	l.check(name, root, 0)
	return l.Findings
}

type linter struct {
	Findings
	root Node
	// ids counts the $id keywords.
	ids        int
	hasAnchors bool
}

func (l *linter) invalid(format string, args ...any) {
	l.Invalid = append(l.Invalid, fmt.Sprintf(format, args...))
}

func (l *linter) unportable(format string, args ...any) {
	l.Unportable = append(l.Unportable, fmt.Sprintf(format, args...))
}

func (l *linter) check(path string, schema gjson.Result, depth int) {
	if schema.IsBool() || depth > maxLintDepth {
		return
	}
	if !schema.IsObject() {
		l.invalid("%s is not a schema", path)
		return
	}
	for key, value := range schema.All() {
		place := joinPath(path, key.Str)
		if want := keywordProblem(key.Str, value); want != "" {
			l.invalid("%s is not %s", place, want)
		} else if key.Str == "$ref" && !l.resolves(value.Str) {
			l.invalid("%s names %q, which is not in the schema", place, value.Str)
		} else {
			l.checkSubschemas(place, key.Str, value, depth+1)
		}
	}
	l.checkTogether(path, schema)
}

func (l *linter) checkSubschemas(path, keyword string, value gjson.Result, depth int) {
	switch keyword {
	case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
		for name, schema := range value.All() {
			l.check(joinPath(path, name.Str), schema, depth)
		}
	case "dependencies":
		for name, schema := range value.All() {
			if !schema.IsArray() {
				l.check(joinPath(path, name.Str), schema, depth)
			}
		}
	case "anyOf", "oneOf", "allOf", "prefixItems", "items":
		if !value.IsArray() {
			l.check(path, value, depth)
			return
		}
		for i, schema := range value.Array() {
			l.check(fmt.Sprintf("%s.%d", path, i), schema, depth)
		}
	case "not", "if", "then", "else", "contains", "propertyNames", "additionalProperties", "additionalItems",
		"unevaluatedProperties", "unevaluatedItems":
		l.check(path, value, depth)
	}
}

// checkTogether finds the keywords that lack another.
func (l *linter) checkTogether(path string, schema gjson.Result) {
	keywords := schema.Map()
	has := func(keyword string) bool { return keywords[keyword].Exists() }
	if has("nullable") && !has("type") {
		l.invalid("%s has nullable without a type", path)
	}
	if slices.ContainsFunc([]string{"$ref", "allOf", "anyOf", "oneOf"}, has) { // Those may supply what it lacks.
		return
	}
	if keywords["type"].Str == "array" && !has("items") && !has("prefixItems") {
		l.unportable("%s is an array without items", path)
	}
	if keywords["type"].Str != "object" || !keywords["required"].IsArray() || has("patternProperties") {
		return
	}
	properties := keywords["properties"].Map()
	for _, name := range keywords["required"].Array() {
		if isString(name) && !properties[name.Str].Exists() {
			l.unportable("%s requires %q, which is not among its properties", path, name.Str)
		}
	}
}

// resolves is true of a reference that may name an anchor or an $id, if the schema has any.
func (l *linter) resolves(ref string) bool {
	if l.root.resolve(ref).Exists() || ref == "#/" {
		return true
	}
	if strings.HasPrefix(ref, "#/") { // Under an inner $id, a pointer starts there.
		return l.ids > 1
	}
	return l.ids > 0 || l.hasAnchors
}

// keywordProblem returns what a keyword's value should have been, or "".
func keywordProblem(keyword string, value gjson.Result) (want string) {
	unless := func(fits bool, want string) string {
		if fits {
			return ""
		}
		return want
	}
	switch keyword {
	case "type":
		return unless(isTypeList(value), "a type of JSON Schema")
	case "$ref", "$id", "$schema", "format", "title", "description":
		return unless(isString(value), "a string")
	case "id":
		return "a keyword since draft 6, which has $id"
	case "pattern":
		return unless(isString(value) && mayBeJavaScript(value.Str), "a regular expression of JavaScript")
	case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
		return unless(value.IsObject(), "an object")
	case "anyOf", "oneOf", "allOf", "prefixItems", "enum":
		return unless(value.IsArray() && value.Get("0").Exists(), "a list with something in it")
	case "required":
		isOther := func(name gjson.Result) bool { return !isString(name) }
		return unless(value.IsArray() && !slices.ContainsFunc(value.Array(), isOther), "a list of names")
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return unless(isNumber(value), "a number")
	case "uniqueItems", "nullable":
		return unless(value.IsBool(), "true or false")
	}
	return ""
}

func isTypeList(value gjson.Result) bool {
	isUnknown := func(name gjson.Result) bool { return !slices.Contains(typeNames, name.Str) }
	names := value.Array()
	return len(names) > 0 && !slices.ContainsFunc(names, isUnknown)
}
