package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// Words writes arguments as the words of a command line. Those that no name=value would give back
// stay together as JSON, in the first word.
func (n Node) Words(arguments json.RawMessage) []string {
	var words []string
	var rest rawjson.Object
	for _, member := range rawjson.Members(arguments) {
		if word, ok := n.word(member.Key, rawjson.Parse(member.Value)); ok {
			words = append(words, word)
		} else {
			rest = append(rest, member)
		}
	}
	if len(rest) > 0 || len(words) == 0 {
		return append([]string{string(rest.JSON())}, words...)
	}
	return words
}

// word returns one argument as name=value, if reading that would give the same argument again.
func (n Node) word(name string, value gjson.Result) (string, bool) {
	spelled := value.Raw
	if value.Type == gjson.String {
		spelled = value.Str
	}
	if !IsName(name) || strings.ContainsRune(spelled, 0) {
		return "", false
	}
	target, problem := n.Resolve(name)
	if problem != nil || !slices.Equal(target.Path, Path{{Key: name}}) {
		return "", false
	}
	if readBack := target.toJSON(Setting{Value: spelled}, 0); !equal(rawjson.Parse(readBack), value) {
		return "", false
	}
	if strings.HasPrefix(spelled, "@") { // A single @ would name a file.
		spelled = "@" + spelled
	}
	return name + "=" + spelled, true
}

// IsName reports whether s can stand before the = of name=value.
func IsName(s string) bool {
	return s != "" && strings.IndexAny(s, "-@[") != 0 && !strings.ContainsAny(s, "={\"\x00")
}

// ExampleWords returns the words of a call with only the required arguments.
func (n Node) ExampleWords() []string { return n.Words(n.Example()) }
