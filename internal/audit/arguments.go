package audit

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

const (
	maxArgumentBytes = 1 << 10
	mask             = "***"
)

// maskedArguments returns arguments without their secrets. Past the limit it returns their start, as a string.
func maskedArguments(arguments json.RawMessage, redact func(string) string) json.RawMessage {
	if arguments == nil {
		return json.RawMessage("{}")
	}
	masked := appendMasked(nil, rawjson.Parse(arguments), redact)
	if len(masked) <= maxArgumentBytes {
		return masked
	}
	const ellipsis = "…"
	return rawjson.Marshal(strings.ToValidUTF8(string(masked[:maxArgumentBytes-len(ellipsis)]), "") + ellipsis)
}

// appendMasked stops once out is past the limit, so large arguments cost little.
func appendMasked(out []byte, value gjson.Result, redact func(string) string) []byte {
	if value.Type == gjson.String {
		return append(out, rawjson.Marshal(text.Clip(redact(value.Str), maxArgumentBytes))...)
	}
	if value.Type != gjson.JSON {
		return append(out, value.Raw...)
	}
	out = append(out, value.Raw[0])
	separator := ""
	for key, member := range value.All() {
		if len(out) > maxArgumentBytes {
			return out
		}
		out = append(out, separator...)
		separator = ","
		if value.IsObject() {
			out = append(appendMasked(out, key, redact), ':')
		}
		if text.IsSecretName(key.Str) {
			out = append(out, rawjson.Marshal(mask)...)
		} else {
			out = appendMasked(out, member, redact)
		}
	}
	if value.IsObject() {
		return append(out, '}')
	}
	return append(out, ']')
}

// Words returns the words of a refused command line as arguments for a Call. It masks each value that follows
// a secret's name, as in token=VALUE and --token VALUE.
func Words(words []string) json.RawMessage {
	shown := make([]json.RawMessage, len(words))
	for i, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		previous := words[max(0, i-1)]
		followsFlag := i > 0 && strings.HasPrefix(previous, "--") && !strings.Contains(previous, "=")
		switch isJSON := strings.HasPrefix(word, "{"); {
		case followsFlag && text.IsSecretName(previous):
			shown[i] = rawjson.Marshal(mask)
		case isJSON && json.Valid([]byte(word)):
			shown[i] = json.RawMessage(word)
		case isJSON: // Its secrets cannot be told from the rest.
			shown[i] = rawjson.Marshal("{…")
		case hasValue && text.IsSecretName(name):
			shown[i] = rawjson.Marshal(name + "=" + mask)
		case strings.HasPrefix(value, "{"), strings.HasPrefix(value, "["):
			shown[i] = rawjson.Marshal(name + "=" + maskedValue(value))
		default:
			shown[i] = rawjson.Marshal(word)
		}
	}
	return rawjson.Array(shown)
}

// maskedValue returns the JSON of a name=value without the values of secrets' names.
func maskedValue(value string) string {
	if !json.Valid([]byte(value)) {
		return value[:1] + "…"
	}
	return string(appendMasked(nil, gjson.Parse(value), func(s string) string { return s }))
}
