package chat

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// parametersOf returns a tool's input schema as a plain object with properties, since OpenAI refuses any
// other. The rules are the keywords that had to go. Calls are still checked against the real schema.
func parametersOf(input gjson.Result) (parameters, rules rawjson.Object) {
	for _, member := range rawjson.Members(rawjson.Bytes(input)) {
		switch member.Key {
		case "anyOf", "oneOf", "allOf", "enum", "const", "not", "$ref":
			rules = append(rules, member)
		default:
			parameters = append(parameters, member)
		}
	}
	parameters = parameters.With("type", "object")
	if rules != nil {
		return withAllProperties(parameters, schema.NewNode(input)), rules
	}
	if !input.Get("properties").IsObject() { // LM Studio needs them too.
		parameters = parameters.With("properties", json.RawMessage("{}"))
	}
	return parameters, nil
}

// withAllProperties gives parameters the properties of every part and variant of a schema.
func withAllProperties(parameters rawjson.Object, root schema.Node) rawjson.Object {
	var properties rawjson.Object
	required := rawjson.Strings(rawjson.Parse(parameters.Get("required")))
	for _, property := range root.Properties() {
		properties = append(properties, rawjson.Member{Key: property.Name, Value: property.JSON()})
		if property.Required && !slices.Contains(required, property.Name) {
			required = append(required, property.Name)
		}
	}
	for _, variant := range root.Variants() { // This reaches into a union within a union.
		for _, property := range variant.Properties() {
			if properties.Get(property.Name) == nil {
				properties = append(properties, rawjson.Member{Key: property.Name, Value: property.JSON()})
			}
		}
	}
	if len(required) > 0 {
		parameters = parameters.With("required", required)
	}
	return parameters.With("properties", properties.JSON())
}
