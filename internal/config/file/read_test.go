package file

import (
	"strings"
	"testing"

	"mcp-cli/internal/fault"
)

func TestSyntaxAdvice(t *testing.T) {
	for content, want := range map[string]string{
		" \n// a comment":               "is empty",
		"```json\n{}\n```":              "Markdown fence",
		"{}\n```":                       "Markdown fence",
		`{"é": "C:\programs"}`:          "backslash",
		"{\n" + `"a": "C:\users"}`:      "backslash",
		`{"a": "C:\\\u00d"}`:            "backslash",
		`{"a": "it\'s"}`:                "backslash",
		`{"a": "C:\\` + "\n" + `"}`:     "missing comma",
		`{"a": "C:\\u0` + "\n" + `"}`:   "missing comma",
		`{'a': 1}`:                      "straight double quotes",
		`{“a”: 1}`:                      "straight double quotes",
		"{\"a\": \"it's `x`\" \"b\":1}": "missing comma",
		`{"a": 1`:                       "missing comma",
		"{\"a\": 1\n":                   "missing comma",
	} {
		_, err := Parse("it", []byte(content))
		if got := fault.From(err).Suggestion; !strings.Contains(got, want) {
			t.Errorf("%q gets the advice %q, want %q in it", content, got, want)
		}
	}
}
