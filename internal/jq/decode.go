package jq

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// decoder turns valid JSON into gojq's values, in one pass. Package json would check and copy the text again,
// which is most of the time of a filter on a large result.
type decoder struct{ rest string }

func (d *decoder) value() any {
	switch d.next() {
	case '{':
		object := map[string]any{}
		for d.rest = d.rest[1:]; d.next() != '}'; {
			key := d.string()
			object[key] = d.value()
		}
		d.rest = d.rest[1:]
		return object
	case '[':
		list := []any{}
		for d.rest = d.rest[1:]; d.next() != ']'; {
			list = append(list, d.value())
		}
		d.rest = d.rest[1:]
		return list
	case '"':
		return d.string()
	}
	switch literal := d.literal(); literal {
	case "null":
		return nil
	case "true", "false":
		return literal == "true"
	default:
		return json.Number(literal) // It keeps every digit.
	}
}

// next passes over white space and separators, and returns the byte that follows them.
func (d *decoder) next() byte {
	for d.rest[0] <= ' ' || d.rest[0] == ',' || d.rest[0] == ':' {
		d.rest = d.rest[1:]
	}
	return d.rest[0]
}

func (d *decoder) string() string {
	token := gjson.Parse(d.rest)
	d.rest = d.rest[len(token.Raw):]
	return token.Str
}

func (d *decoder) literal() string {
	end := strings.IndexFunc(d.rest, func(r rune) bool { return r <= ' ' || r == ',' || r == ']' || r == '}' })
	if end < 0 {
		end = len(d.rest)
	}
	literal := d.rest[:end]
	d.rest = d.rest[end:]
	return literal
}
