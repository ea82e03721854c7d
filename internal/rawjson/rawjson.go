// Package rawjson reads and builds JSON as text, so that key order, unknown
// fields and every digit survive.
package rawjson

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// Text is data as a string without a copy, so data must not change afterwards.
func Text(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Parse reads the Text of data.
func Parse(data []byte) gjson.Result { return gjson.Parse(Text(data)) }

// Get is Parse followed by a lookup.
func Get(data []byte, path string) gjson.Result { return Parse(data).Get(path) }

// Bytes returns a value's text without copying it. It must not be changed.
func Bytes(value gjson.Result) json.RawMessage {
	if value.Raw == "" {
		return nil
	}
	return unsafe.Slice(unsafe.StringData(value.Raw), len(value.Raw))
}

// Elements is gjson's Array without the slice, which takes 80 bytes an element.
func Elements(value gjson.Result) iter.Seq[gjson.Result] {
	if value.IsArray() {
		return value.Values()
	}
	return slices.Values(value.Array())
}

// Strings returns the text of each element of an array.
func Strings(array gjson.Result) []string {
	var all []string
	for _, element := range array.Array() {
		all = append(all, element.String())
	}
	return all
}

// Marshal encodes one of our own values, without escaping HTML. It panics on
// a value that has no JSON form, which is a programming error.
func Marshal(value any) json.RawMessage {
	if s, isString := value.(string); isString && isPlain(s) {
		return appendString(make([]byte, 0, len(s)+2), s)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// Indent lays a value out, and ends its last line. A very deep one stays
// compact, since its indentation would grow with the square of its depth.
func Indent(value []byte, options *pretty.Options) []byte {
	const maxIndentedDepth = 100
	if isDeeper(value, maxIndentedDepth) {
		return append(pretty.Ugly(value), '\n')
	}
	return pretty.PrettyOptions(value, options)
}

// isPlain reports whether a string needs no escapes, as most keys and names do.
func isPlain(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' })
}

func appendString(out []byte, s string) []byte {
	if !isPlain(s) {
		return append(out, Marshal(s)...)
	}
	return append(append(append(out, '"'), s...), '"')
}

// Array joins JSON values into an array.
func Array(values []json.RawMessage) json.RawMessage {
	size := len("[]")
	for _, value := range values {
		size += len(value) + len(",")
	}
	out := append(make([]byte, 0, size), '[')
	for i, value := range values {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, value...)
	}
	return append(out, ']')
}
