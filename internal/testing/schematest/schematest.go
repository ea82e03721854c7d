// Package schematest holds the checks that generated schemas and real servers' schemas share.
package schematest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// ParseWords reads what [schema.Node.Words] writes, as the command line does.
func ParseWords(node schema.Node, words []string) (json.RawMessage, error) {
	object := json.RawMessage("{}")
	var settings []schema.Setting
	for _, word := range words {
		if strings.HasPrefix(word, "{") {
			object = json.RawMessage(word)
			continue
		}
		name, value, _ := strings.Cut(word, "=")
		target, problem := node.Resolve(name)
		if problem != nil {
			return nil, fmt.Errorf("%s: %+v", name, problem)
		}
		value = strings.TrimPrefix(value, "@") // Words doubles a leading @.
		settings = append(settings, schema.Setting{Path: target.Path, Node: target.Node, Value: value})
	}
	arguments, problem := node.Assemble(object, settings, false)
	if problem != nil {
		return nil, fmt.Errorf("%q: %+v", words, problem)
	}
	return arguments, nil
}

// ErrExampleRefused marks an error of CheckHelp where only the example is at fault.
var ErrExampleRefused = errors.New("the example is refused")

// CheckHelp returns an error unless the tool's signature and outline name each parameter, and
// its example is a valid call. Examples are not made to match patterns, so those are ignored.
func CheckHelp(tool schema.Tool) error {
	parameters := tool.Parameters()
	signature := tool.Signature()
	var outlined []string
	for _, parameter := range parameters.Outline() {
		outlined = append(outlined, parameter.Name)
	}
	for name := range tool.Get("inputSchema.properties").Map() {
		if !strings.Contains(signature, name) || !slices.Contains(outlined, name) {
			return fmt.Errorf("%s is not in both %s and %q", name, signature, outlined)
		}
	}

	example, err := ParseWords(parameters, parameters.ExampleWords())
	if err != nil {
		return err
	}
	relaxed := schema.NewNode(rawjson.Parse(withoutPatterns(tool.Input())))
	if problem := relaxed.Validate(example); problem != nil {
		return fmt.Errorf("%w: %s: %+v", ErrExampleRefused, example, problem)
	}
	return nil
}

func withoutPatterns(value gjson.Result) json.RawMessage {
	switch {
	case value.IsArray():
		var elements []json.RawMessage
		for element := range value.Values() {
			elements = append(elements, withoutPatterns(element))
		}
		return rawjson.Array(elements)
	case value.IsObject():
		var object rawjson.Object
		for key, member := range value.All() {
			if key.Str != "pattern" || member.Type != gjson.String {
				object = append(object, rawjson.Member{Key: key.Str, Value: withoutPatterns(member)})
			}
		}
		return object.JSON()
	}
	return rawjson.Bytes(value)
}
