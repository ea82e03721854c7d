package schema

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

var typeNames = []string{"string", "number", "integer", "boolean", "null", "object", "array"}

func kindOf(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return "string"
	case value.Type == gjson.Number:
		return "number"
	case value.IsBool():
		return "boolean"
	case value.IsObject():
		return "object"
	case value.IsArray():
		return "array"
	}
	return "null"
}

// hasType reports whether a value has one of the types. Servers make up types that JSON Schema
// does not have, and any value passes for those.
func hasType(value, types gjson.Result) bool {
	names := rawjson.Strings(types)
	isWhole := value.Type == gjson.Number && value.Num == math.Trunc(value.Num)
	for _, name := range names {
		if name == kindOf(value) || !slices.Contains(typeNames, name) {
			return true
		}
		if name == "integer" && isWhole {
			return true
		}
	}
	return len(names) == 0
}

func equal(a, b gjson.Result) bool {
	if a.Type != gjson.JSON {
		return a.Type == b.Type && a.Str == b.Str && a.Num == b.Num
	}
	return reflect.DeepEqual(a.Value(), b.Value())
}

// checkBounds says how a value is out of range, or returns "".
func checkBounds(keywords map[string]gjson.Result, value gjson.Result) string {
	switch kindOf(value) {
	case "number":
		return checkNumber(keywords, value)
	case "array":
		if keywords["minItems"].Exists() || keywords["maxItems"].Exists() {
			return checkCount(keywords["minItems"], keywords["maxItems"], int(value.Get("#").Int()), "elements")
		}
	case "string":
		if pattern := keywords["pattern"].Str; breaksPattern(pattern, value.Str) {
			return fmt.Sprintf("must match %s, but is %s", pattern, literal(value))
		}
		return checkCount(keywords["minLength"], keywords["maxLength"], utf8.RuneCountInString(value.Str), "characters")
	}
	return ""
}

// breaksPattern reports whether a string certainly does not match. A pattern that Go cannot
// compile, such as a lookahead, is the server's to check.
func breaksPattern(pattern, value string) bool {
	if pattern == "" || dependsOnUnicode(pattern, value) {
		return false
	}
	compiled, err := regexp.Compile(pattern)
	return err == nil && !compiled.MatchString(value)
}

// dependsOnUnicode reports whether engines may disagree: in Python's and Rust's, \w takes é.
func dependsOnUnicode(pattern, value string) bool {
	if utf8.RuneCountInString(value) == len(value) {
		return false
	}
	isUsed := func(class string) bool { return strings.Contains(pattern, class) }
	return slices.ContainsFunc([]string{`\w`, `\b`, `\d`, `\s`}, isUsed)
}

func checkNumber(keywords map[string]gjson.Result, value gjson.Result) string {
	for _, rule := range []struct {
		keyword, words string
		holds          func(bound float64) bool
	}{
		{"minimum", "at least", func(bound float64) bool { return value.Num >= bound }},
		{"maximum", "at most", func(bound float64) bool { return value.Num <= bound }},
		{"exclusiveMinimum", "above", func(bound float64) bool { return value.Num > bound }},
		{"exclusiveMaximum", "below", func(bound float64) bool { return value.Num < bound }},
		{"multipleOf", "a multiple of", func(bound float64) bool { return isMultiple(value.Num, bound) }},
	} {
		if bound := keywords[rule.keyword]; bound.Type == gjson.Number && !rule.holds(bound.Num) {
			return fmt.Sprintf("must be %s %s, but is %s", rule.words, bound.Raw, literal(value))
		}
	}
	return ""
}

// isMultiple allows for rounding errors, and is true if it cannot tell, as for a step of zero.
func isMultiple(number, step float64) bool {
	remainder := math.Abs(math.Remainder(number/step, 1))
	return remainder <= 1e-6 || math.IsNaN(remainder)
}

func checkCount(lower, upper gjson.Result, count int, unit string) string {
	switch {
	case lower.Type == gjson.Number && float64(count) < lower.Num:
		return fmt.Sprintf("must have at least %s %s, but has %d", lower.Raw, unit, count)
	case upper.Type == gjson.Number && float64(count) > upper.Num:
		return fmt.Sprintf("must have at most %s %s, but has %d", upper.Raw, unit, count)
	}
	return ""
}
