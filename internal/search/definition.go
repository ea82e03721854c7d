package search

import (
	"strings"

	"github.com/tidwall/gjson"
)

// addDefinition sorts a tool's strings into fields. It makes one pass over the
// JSON, where walking it with gjson would make one for each level.
func (b *builder) addDefinition(json string) {
	// keys holds the latest key of each open object, and an array repeats its own.
	// A parameter's name is not kept, so that it cannot pass for a keyword.
	keys := make([]string, 1, 16)
	for i := 0; i < len(json); i++ {
		depth := len(keys) - 1
		switch json[i] {
		case '{', '[':
			keys = append(keys, keys[depth])
		case '}', ']':
			keys = keys[:max(1, depth)]
		case '"':
			s, size := readString(json[i:])
			i += size - 1
			isKey := strings.HasPrefix(strings.TrimLeft(json[i+1:], " \t\r\n"), ":")
			switch {
			case !isKey:
				b.addValue(keys[1:], s)
			case depth > 2 && keys[1] == "inputSchema" && keys[depth-1] == "properties":
				b.add(inParameter, s)
				keys[depth] = ""
			default:
				keys[depth] = s
			}
		}
	}
}

// readString decodes the string that json begins with, and returns its size in json.
func readString(json string) (s string, size int) {
	s, _, _ = strings.Cut(json[1:], `"`)
	if !strings.Contains(s, `\`) {
		return s, min(len(s)+2, len(json))
	}
	escaped := gjson.Parse(json)
	return escaped.Str, len(escaped.Raw)
}

// addValue adds a string to the field that its path of keys belongs to, if there is one.
func (b *builder) addValue(path []string, s string) {
	if len(path) == 0 {
		return
	}
	top, key := path[0], path[len(path)-1]
	switch {
	case top == "description":
		b.addDescription(s)
	case top == "title", top == "annotations" && key == "title":
		if b.documents[len(b.documents)-1].lengths[inTitle] == 0 {
			b.add(inTitle, s)
			b.noteDeprecation(s)
		}
	case top == "inputSchema" && key == "description":
		b.addRepeated(inParameterText, s)
	case top == "inputSchema" && key == "enum":
		b.add(inParameter, s)
	}
}

func (b *builder) addDescription(s string) {
	b.noteDeprecation(s)
	s = strings.TrimSpace(s)
	summary := s
	for _, end := range []string{"\n", ". ", "。"} {
		summary, _, _ = strings.Cut(summary, end)
	}
	b.add(inSummary, summary)
	b.add(inDetail, s[len(summary):])
}

func (b *builder) noteDeprecation(s string) {
	if saysDeprecated(s) {
		b.documents[len(b.documents)-1].isDeprecated = true
	}
}
