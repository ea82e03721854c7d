package schema

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/rawjson"
)

// toJSON returns the value that a setting's text has under the schema. That is the first candidate
// that fits, or else the first of all, for validation to refuse. The depth counts enclosing lists.
func (n Node) toJSON(setting Setting, depth int) json.RawMessage {
	if setting.IsJSON {
		return json.RawMessage(setting.Value)
	}
	candidates := n.candidates(setting, depth)
	for _, candidate := range candidates {
		if len(candidates) == 1 || n.fits(candidate) {
			return candidate
		}
	}
	return candidates[0]
}

// candidates returns the values that a setting's text may stand for, the likeliest first: JSON
// for an object or a list, the schema's other types in its order, null, and then looser spellings
// such as "yes" or "a,b". The last is always the text as a string.
func (n Node) candidates(setting Setting, depth int) []json.RawMessage {
	const maxListDepth = 3
	asString := rawjson.Marshal(setting.Value)
	trimmed := strings.TrimSpace(setting.Value)
	container, containerKind := asContainer(trimmed)
	var containers, exact, nulls, loose []json.RawMessage
	addScalar := func(value json.RawMessage) {
		if value == nil {
			return
		}
		// A number with an exponent is loose, since an id such as 1e5 is more often a string.
		hasExponent := gjson.ParseBytes(value).Type == gjson.Number && strings.ContainsAny(trimmed, "eE")
		if string(value) == setting.Value && !hasExponent {
			exact = append(exact, value)
		} else {
			loose = append(loose, value)
		}
	}
	for _, variant := range n.Variants() {
		types := variant.Types()
		for _, choice := range variant.Choices() {
			if choice.Type == gjson.Null {
				types = append(types, "null")
			} else if choice.String() == setting.Value {
				exact = append(exact, rawjson.Bytes(choice))
			}
		}
		if variant.Get("nullable").Bool() {
			types = append(types, "null")
		}
		if container != nil && (len(types) == 0 || slices.Contains(types, containerKind)) {
			containers = append(containers, container)
		}
		if len(types) == 0 {
			types = []string{"string"}
		}
		for _, kind := range types {
			switch kind {
			case "string":
				exact = append(exact, asString)
			case "number", "integer":
				addScalar(asNumber(trimmed))
			case "boolean":
				addScalar(asBoolean(trimmed))
			case "null":
				if trimmed == "null" {
					nulls = append(nulls, json.RawMessage("null"))
				}
			case "array":
				isBrokenJSON := container == nil && !setting.IsFile && looksLikeList(trimmed)
				if depth < maxListDepth && !isBrokenJSON {
					loose = append(loose, variant.listFromText(setting, container != nil, depth))
				}
			}
		}
	}
	return slices.Concat(containers, exact, nulls, loose, []json.RawMessage{asString})
}

// looksLikeList is true of ['a','b'] and [a,b], which are better refused than
// split with their brackets on.
func looksLikeList(s string) bool {
	inside, opens := strings.CutPrefix(s, "[")
	return opens && (strings.HasSuffix(inside, "]") || strings.IndexAny(inside, `{"'`) == 0)
}

// listFromText returns the array that one setting stands for. JSON values in a row become its
// elements, and other text is split at commas. A file, one JSON value, prose and a glob with braces
// each stay one element.
func (n Node) listFromText(setting Setting, isJSON bool, depth int) json.RawMessage {
	pieces := []string{setting.Value}
	isProseOrGlob := strings.Contains(setting.Value, ", ") || strings.Contains(setting.Value, "{")
	isOneElement := isProseOrGlob && n.Item(0).fits(rawjson.Marshal(setting.Value))
	switch {
	case setting.Value == "" && !setting.IsFile:
		pieces = nil
	case !isJSON && n.takesLines(setting):
		pieces = jsonValues(setting.Value, math.MaxInt)
	case !setting.IsFile && !isJSON && !isOneElement:
		pieces = strings.Split(setting.Value, ",")
	}
	elements := make([]json.RawMessage, len(pieces))
	var item Node
	tupleLength := len(n.tuple())
	for i, piece := range pieces {
		if i <= tupleLength { // All elements after the tuple share one schema.
			item = n.Item(i)
		}
		elements[i] = item.toJSON(Setting{Value: piece, IsFile: setting.IsFile}, depth+1)
	}
	return rawjson.Array(elements)
}

// takesLines reports whether a setting holds JSON values that are each an element of this array. An
// array of strings takes them as one.
func (n Node) takesLines(setting Setting) bool {
	item := n.Item(0)
	first := jsonValues(setting.Value, 1)
	if len(first) == 0 || !gjson.Valid(first[0]) || item.allows("string") {
		return false
	}
	isContainer := strings.IndexAny(first[0], "{[") == 0
	isTypedFile := setting.IsFile && len(item.Types()) > 0
	return isContainer || isTypedFile
}

// jsonValues splits off up to limit of the values that jq prints one after another. From a mistake
// on, the rest is one piece, for validation to name.
func jsonValues(s string, limit int) (values []string) {
	decoder := json.NewDecoder(strings.NewReader(s))
	for len(values) < limit {
		var value json.RawMessage
		rest := s[decoder.InputOffset():]
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return append(values, strings.TrimSpace(rest))
		}
		values = append(values, string(value))
	}
	return values
}

// listFromRepeats returns the list that several settings of one name make. Each is
// one element, commas and all, unless only a list of its own would fit.
func (n Node) listFromRepeats(settings []Setting) json.RawMessage {
	var elements []json.RawMessage
	for _, setting := range settings {
		item := n.Item(len(elements))
		element := item.toJSON(setting, 1)
		if !item.fits(element) {
			if list := rawjson.Parse(n.toJSON(setting, 0)); list.IsArray() {
				for _, piece := range list.Array() {
					elements = append(elements, rawjson.Bytes(piece))
				}
				continue
			}
		}
		elements = append(elements, element)
	}
	return rawjson.Array(elements)
}

// asContainer returns s and its type if s is a JSON object or array, and otherwise nil.
func asContainer(s string) (json.RawMessage, string) {
	if strings.IndexAny(s, "{[") != 0 || rawjson.Check("", []byte(s)) != nil {
		return nil, ""
	}
	return pretty.Ugly([]byte(s)), kindOf(gjson.Parse(s))
}

// asNumber returns s as a JSON number with every digit, or nil. It also takes +1, 08 and .5, which
// JSON does not.
func asNumber(s string) json.RawMessage {
	sign, digits := "", strings.TrimPrefix(s, "+")
	if strings.HasPrefix(s, "-") {
		sign, digits = "-", s[1:]
	}
	if strings.IndexAny(digits, "0123456789.") != 0 {
		return nil
	}
	digits = strings.TrimLeft(digits, "0")
	if strings.IndexAny(digits, "123456789") != 0 {
		digits = "0" + digits
	}
	if !gjson.Valid(digits) {
		return nil
	}
	return json.RawMessage(sign + digits)
}

func asBoolean(s string) json.RawMessage {
	switch strings.ToLower(s) {
	case "true", "yes", "on", "1":
		return json.RawMessage("true")
	case "false", "no", "off", "0":
		return json.RawMessage("false")
	}
	return nil
}
