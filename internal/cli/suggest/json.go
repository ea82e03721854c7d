package suggest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// ErrNoObject is the cause of INVALID_JSON_ARGUMENTS for text that is no JSON object.
var ErrNoObject = errors.New("no JSON object")

// forBadJSON suggests what to do about an Object that is none.
func (c Call) forBadJSON(failure *fault.Error) error {
	if first, rest, _ := bytes.Cut(c.Object, []byte("\n")); json.Valid(first) && bytes.HasPrefix(rest, []byte("{")) {
		return failure.Suggest("for one call a line, pipe them into: %s", c.With("--each"))
	}
	repaired := repairJSON(string(c.Object))
	if repaired == "" {
		return failure.Suggest("%s", c.Example())
	}
	if word, _ := c.JSONWord(); word == string(c.Object) {
		return Correct(failure, c.WithJSON(repaired))
	}
	return failure.Suggest("%s", c.With(repaired))
}

// repairJSON returns the object that a common mistake of quoting hides, or "".
func repairJSON(typed string) string {
	const maxLength = 1000
	if len(typed) > maxLength {
		return ""
	}
	typed = strings.TrimSpace(typed)
	straight := strings.NewReplacer("“", `"`, "”", `"`, "‘", `"`, "’", `"`, "'", `"`).Replace(typed)
	for _, attempt := range []string{
		typed, // It may have comments or trailing commas.
		gjson.Parse(typed).Str,
		strings.Trim(typed, "'"),
		strings.TrimPrefix(strings.Trim(typed, "`"), "json"), // It may be fenced, as in Markdown.
		strings.ReplaceAll(typed, `\"`, `"`),
		straight,
		typed + "}",
		quoteBareWords(straight),
	} {
		if repaired := pretty.Spec([]byte(attempt)); json.Valid(repaired) && rawjson.Parse(repaired).IsObject() {
			return string(pretty.Ugly(repaired))
		}
	}
	return ""
}

// splitFunctionCall splits tool(name="value"), written as a signature is, into a name and a JSON object.
// The object is "" for any other word.
func splitFunctionCall(word string) (name, object string) {
	name, rest, _ := strings.Cut(word, "(")
	list, isCall := strings.CutSuffix(rest, ")")
	if !isCall || name == "" {
		return name, ""
	}
	return name, cmp.Or(repairJSON(list), repairJSON("{"+list+"}"))
}

// quoteBareWords restores the quotes that a shell took, or that JavaScript does without.
func quoteBareWords(rest string) string {
	var out strings.Builder
	var previous byte // It is the first byte of the last token that was not white space.
	for rest != "" {
		length := 1
		switch {
		case rest[0] == '"':
			length = max(1, len(gjson.Parse(rest).Raw))
		case rest[0] == '=' && previous == '"':
			rest = ":" + rest[1:]
		case !strings.ContainsAny(rest[:1], "{}[],: \t\r\n"):
			length = bareWordLength(rest, previous == ':')
			if word := strings.TrimSpace(rest[:length]); !gjson.Valid(word) {
				rest = asJSON(word) + rest[length:]
				continue
			}
		}
		if rest[0] > ' ' {
			previous = rest[0]
		}
		out.WriteString(rest[:length])
		rest = rest[length:]
	}
	return out.String()
}

// bareWordLength lets a value hold : and =, since it may be a URL.
func bareWordLength(s string, isValue bool) int {
	ends := "}],:="
	if isValue {
		ends = "}],"
	}
	return 1 + strings.IndexAny(s[1:]+",", ends)
}

// asJSON returns one of Python's literals as JSON's, and any other word as a string.
func asJSON(word string) string {
	switch word {
	case "None":
		return "null"
	case "True", "False":
		return strings.ToLower(word)
	}
	return string(rawjson.Marshal(word))
}
