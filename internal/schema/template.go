package schema

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// URI templates are RFC 6570's. The SDK's library for them escapes a character
// beyond ASCII by its code point, where the RFC asks for its UTF-8.

// expression is the text between a pair of braces.
type expression struct {
	operator  string
	variables []variable
}

type variable struct {
	name     string
	explodes bool
	prefix   int // how many characters to keep, or 0 for all
}

func parseExpression(source string) (e expression) {
	if strings.IndexAny(source, "+#./;?&") == 0 {
		e.operator, source = source[:1], source[1:]
	}
	for spec := range strings.SplitSeq(source, ",") {
		var v variable
		spec, v.explodes = strings.CutSuffix(spec, "*")
		v.name, spec, _ = strings.Cut(spec, ":")
		v.prefix, _ = strconv.Atoi(spec)
		e.variables = append(e.variables, v)
	}
	return e
}

// addVariables declares a parameter for each variable of a template. One that brings its own
// separator, as in {?page}, is optional.
func (b *Builder) addVariables(template string) {
	for _, piece := range strings.Split(template, "{")[1:] {
		source, _, _ := strings.Cut(piece, "}")
		e := parseExpression(source)
		for _, v := range e.variables {
			property := `{"type":"string"}`
			if v.explodes {
				property = `{"type":["array","object"],"items":` + property + "}"
			}
			b.Add(v.name, json.RawMessage(property), e.operator == "" || e.operator == "+")
		}
	}
}

// URI returns a resource's address, with its variables filled and escaped.
func (t Tool) URI(arguments json.RawMessage) (string, error) {
	pieces := strings.Split(t.Name, "{")
	values := rawjson.Parse(arguments).Map()
	for i, piece := range pieces[1:] {
		source, literal, closed := strings.Cut(piece, "}")
		if !closed || source == "" {
			return "", fault.New(fault.Usage, "%s is no valid URI template", t.Name).
				Suggest("give the whole URI, with any brace as %%7B or %%7D")
		}
		pieces[i+1] = parseExpression(source).expand(values) + literal
	}
	return strings.Join(pieces, ""), nil
}

func (e expression) expand(values map[string]gjson.Result) string {
	var parts []string
	for _, v := range e.variables {
		parts = append(parts, e.parts(v, values[v.name])...)
	}
	if parts == nil {
		return ""
	}
	separator := e.operator
	switch e.operator {
	case "", "+", "#":
		separator = ","
	case "?":
		separator = "&"
	}
	return strings.TrimPrefix(e.operator, "+") + strings.Join(parts, separator)
}

// parts spells one variable: as one part, or exploded, as one for each member.
func (e expression) parts(v variable, value gjson.Result) (parts []string) {
	isNamed := strings.ContainsAny(e.operator, ";?&")
	named := func(name, text string) string {
		if e.operator == ";" && text == "" {
			return name
		}
		return name + "=" + text
	}
	var joined []string
	for key, member := range value.All() { // A string is its own only member.
		text := member.String()
		if runes := []rune(text); v.prefix > 0 && v.prefix < len(runes) {
			text = string(runes[:v.prefix])
		}
		text = e.escape(text)
		switch {
		case member.Type == gjson.Null:
		case v.explodes && value.IsObject():
			parts = append(parts, named(e.escape(key.Str), text))
		case v.explodes && isNamed:
			parts = append(parts, named(v.name, text))
		case v.explodes:
			parts = append(parts, text)
		case value.IsObject():
			joined = append(joined, e.escape(key.Str), text)
		default:
			joined = append(joined, text)
		}
	}
	if joined == nil {
		return parts
	}
	if isNamed {
		return []string{named(v.name, strings.Join(joined, ","))}
	}
	return []string{strings.Join(joined, ",")}
}

func (e expression) escape(value string) string {
	if e.operator == "+" || e.operator == "#" {
		return text.PercentEncode(value, ":/?#[]@!$&'()*+,;=%")
	}
	return text.PercentEncode(value, "")
}
