package clitool

import (
	"encoding/json"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// definition returns the tool as tools/list has it.
func (t Tool) definition() json.RawMessage {
	var input schema.Builder
	for _, arg := range t.Args {
		input.Add(arg.Name, arg.schema(), arg.Required)
	}
	return schema.Define(t.Name, t.Description, input.Closed(), t.ReadOnly)
}

func (a Arg) schema() json.RawMessage {
	value := rawjson.Object{}.With("type", a.Type)
	if a.Type == "array" {
		value = value.With("type", "string")
	}
	if a.OptionalValue {
		value = value.With("type", []string{"boolean", a.Type})
	} else if a.Enum != nil {
		value = value.With("type", "string").With("enum", a.Enum)
	}
	if a.Type == "array" {
		value = rawjson.Object{}.With("type", "array").With("items", value.JSON())
	} else if a.Repeatable {
		value = rawjson.Object{}.With("type", []string{a.Type, "array"}).With("items", value.JSON())
	}
	if a.Description != "" {
		value = value.With("description", a.Description)
	}
	return value.JSON()
}
