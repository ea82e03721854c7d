package session

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

const headerAnnotation = "x-mcp-header"

// mirrorsParameters reports whether x-mcp-header applies, which it does only
// to modern HTTP.
func (s *Session) mirrorsParameters() bool {
	return s.current.Load().isModernHTTP()
}

// headerBindings maps each header that a schema asks for to the path of its
// argument. It fails for annotations that the specification forbids.
func headerBindings(input gjson.Result) (map[string]string, error) {
	bindings := map[string]string{}
	var invalid error
	// The path is empty at the root. A node is reachable if only "properties" lead to it.
	var walk func(node gjson.Result, path string, reachable bool)
	walk = func(node gjson.Result, path string, reachable bool) {
		if node.Type != gjson.JSON || !strings.Contains(node.Raw, headerAnnotation) {
			return
		}
		for key, value := range node.All() {
			switch key.Str {
			case headerAnnotation:
				name := http.CanonicalHeaderKey("Mcp-Param-" + value.Str)
				isProperty := reachable && path != ""
				if err := checkBinding(value.Str, node, isProperty, bindings[name] != ""); err != nil {
					invalid = fmt.Errorf("its %s %s %w", headerAnnotation, value.Raw, err)
				}
				bindings[name] = strings.TrimPrefix(path, ".")
			case "properties":
				for name, property := range value.All() {
					walk(property, path+"."+gjson.Escape(name.Str), reachable)
				}
			case "default", "const", "enum", "examples": // These hold data, not schemas.
			default:
				walk(value, path, false)
			}
		}
	}
	walk(input, "", true)
	return bindings, invalid
}

func checkBinding(name string, property gjson.Result, isProperty, isTaken bool) error {
	switch {
	case !protocol.IsToken(name):
		return errors.New("is no valid header name")
	case isTaken:
		return errors.New("is used twice")
	case !isProperty:
		return errors.New("is not on a plain property")
	}
	for _, kind := range rawjson.Strings(property.Get("type")) {
		if kind == "number" || kind == "object" || kind == "array" || property.Get("type").Str == "null" {
			return errors.New("is not on a string, an integer or a boolean")
		}
	}
	return nil
}

// ParameterHeaders returns a header for each of the arguments that a tool marks with x-mcp-header.
func ParameterHeaders(tool schema.Tool, arguments json.RawMessage) http.Header {
	bindings, _ := headerBindings(tool.Input()) // List drops the tools for which this fails.
	headers := http.Header{}
	for name, path := range bindings {
		switch value := rawjson.Get(arguments, path); value.Type {
		case gjson.String, gjson.True, gjson.False:
			headers.Set(name, headerValue(value.String()))
		case gjson.Number:
			headers.Set(name, strconv.FormatInt(value.Int(), 10))
		}
	}
	return headers
}

// NameHeader returns the Mcp-Name header of a request, or nil if its method has
// none.
func NameHeader(method string, params json.RawMessage) http.Header {
	key, named := map[string]string{
		"tools/call": "name", "prompts/get": "name", "resources/read": "uri",
		"tasks/get": "taskId", "tasks/update": "taskId", "tasks/cancel": "taskId",
	}[method]
	if !named {
		return nil
	}
	return http.Header{"Mcp-Name": {headerValue(rawjson.Get(params, key).Str)}}
}

const encodedPrefix, encodedSuffix = "=?base64?", "?="

// headerValue wraps in base64 what a header cannot carry as it is.
func headerValue(value string) string {
	looksEncoded := strings.HasPrefix(value, encodedPrefix) && strings.HasSuffix(value, encodedSuffix)
	if looksEncoded || !isPrintableASCII(value) || value != strings.TrimSpace(value) {
		return encodedPrefix + base64.StdEncoding.EncodeToString([]byte(value)) + encodedSuffix
	}
	return value
}

func isPrintableASCII(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
}

// Mismatch returns the name of a mirrored header that a client left out, or sent
// with another value. It is "" if all agree.
func Mismatch(mirrored, sent http.Header) string {
	for name := range mirrored {
		value := sent.Get(name)
		if len(sent.Values(name)) != 1 || !isPrintableASCII(value) {
			return name
		}
		if inner, found := strings.CutPrefix(value, encodedPrefix); found && strings.HasSuffix(inner, encodedSuffix) {
			decoded, err := base64.StdEncoding.Strict().DecodeString(strings.TrimSuffix(inner, encodedSuffix))
			if err != nil {
				return name
			}
			value = headerValue(string(decoded))
		}
		if value != mirrored.Get(name) {
			return name
		}
	}
	return ""
}
