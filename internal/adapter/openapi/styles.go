package openapi

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

func hasControl(s string) bool { return strings.ContainsFunc(s, unicode.IsControl) }

func escape(s string) string { return text.PercentEncode(s, "") }

func verbatim(s string) string { return s }

// valueText returns a string's text, and any other value's JSON.
func valueText(v gjson.Result) string {
	if v.Type == gjson.String {
		return v.Str
	}
	return string(pretty.Ugly(rawjson.Bytes(v)))
}

// pair is a name and a value, both escaped. In the styles without names, only
// the members of an exploded object have one.
type pair struct{ name, text string }

// pairs spells a value in the parameter's style.
func (p parameter) pairs(v gjson.Result, escape func(string) string) (all []pair) {
	name := escape(p.Name)
	if p.In == "header" || p.In == "path" && p.Style != "matrix" {
		name = ""
	}
	switch {
	case isJSON(p.MediaType):
		return []pair{{name, escape(string(pretty.Ugly(rawjson.Bytes(v))))}}
	case p.Style == "" || v.Type != gjson.JSON:
		return []pair{{name, escape(valueText(v))}}
	case p.Style == "deepObject":
		return deepPairs(nil, name, v, escape)
	}
	var pieces []string
	for key, member := range v.All() {
		text := escape(valueText(member))
		switch {
		case member.Type == gjson.Null:
		case p.Explode && v.IsArray():
			all = append(all, pair{name, text})
		case p.Explode && p.Style == "form" && member.IsArray():
			list := parameter{Name: key.Str, Style: p.Style, Explode: true}
			all = append(all, list.pairs(member, escape)...)
		case p.Explode:
			all = append(all, pair{escape(key.Str), text})
		case v.IsArray():
			pieces = append(pieces, text)
		default:
			pieces = append(pieces, escape(key.Str), text)
		}
	}
	if pieces == nil {
		return all
	}
	delimiter := ","
	switch p.Style {
	case "spaceDelimited":
		delimiter = escape(" ")
	case "tabDelimited":
		delimiter = escape("\t")
	case "pipeDelimited":
		delimiter = escape("|")
	}
	return []pair{{name, strings.Join(pieces, delimiter)}}
}

// deepPairs goes on below the one level that the specification defines, as
// a[b][0], which is what servers that nest expect.
func deepPairs(all []pair, name string, v gjson.Result, escape func(string) string) []pair {
	if v.Type != gjson.JSON {
		return append(all, pair{name, escape(valueText(v))})
	}
	i := 0
	for key, member := range v.All() {
		if v.IsArray() {
			key.Str = strconv.Itoa(i)
		}
		i++
		if member.Type != gjson.Null {
			all = deepPairs(all, name+escape("["+key.Str+"]"), member, escape)
		}
	}
	return all
}

// serialize returns a value as it stands in its place: a path, a query or a form, a
// header, or the Cookie header.
func (p parameter) serialize(v gjson.Result) string {
	encode := escape
	prefix, separator := "", "&"
	switch {
	case p.In == "header":
		encode = verbatim
		separator = ","
	case p.In == "cookie": // Many servers do not decode cookies, so what RFC 6265 allows stays.
		encode = func(s string) string { return text.PercentEncode(s, "!#$&'()*+/:<=>?@[]^`{|}") }
		separator = "; "
	case p.In == "path" && p.Style == "label":
		prefix, separator = ".", "."
	case p.In == "path" && p.Style == "matrix":
		prefix, separator = ";", ";"
	case p.In == "path" && p.Steps != "":
		encode = func(s string) string { return text.PercentEncode(s, "/") }
		separator = ","
	case p.In == "path":
		separator = ","
	case p.AllowReserved: // Those that would end the value or change it are still escaped.
		encode = func(s string) string { return text.PercentEncode(s, ":/?@!$'()*,;=%") }
	}
	var pieces []string
	for _, pair := range p.pairs(v, encode) {
		isEmptyInMatrix := pair.text == "" && prefix == ";"
		if pair.name == "" || isEmptyInMatrix {
			pieces = append(pieces, pair.name+pair.text)
		} else {
			pieces = append(pieces, pair.name+"="+pair.text)
		}
	}
	return prefix + strings.Join(pieces, separator)
}
