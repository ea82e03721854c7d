package rawjson

import (
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// Data is the reverse of Text. What it returns must not be changed.
func Data(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// IsValid reports whether text is one JSON value within MaxDepth. Unlike Check, it is quick to refuse prose.
func IsValid(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	if text == "" || !strings.ContainsAny(text[:1], `{["-0123456789tfn`) {
		return false
	}
	return !isDeeper(Data(text), MaxDepth) && gjson.Valid(text)
}

// Compact returns valid JSON without its white space.
func Compact(text string) string { return Text(pretty.Ugly(Data(text))) }
