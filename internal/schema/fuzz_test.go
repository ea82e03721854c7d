package schema

import (
	"encoding/json"
	"testing"
)

// FuzzArguments takes any definition that a server may send, and any name=value.
func FuzzArguments(f *testing.F) {
	f.Add(`{"name":"t","inputSchema":{"properties":{"a":{"type":["integer","null"],"minimum":1,"multipleOf":0.5}},"required":["a"]}}`,
		"a", "1e3")
	f.Add(`{"name":"t","inputSchema":{"properties":{"a":{"$ref":"#"},"b":{"anyOf":[{"$ref":"#/properties/b"},{"type":"array","items":{"enum":[1,"x"]}}]}}}}`,
		"a.a.b.0", "x,1")
	f.Add(`{"name":"t","inputSchema":{"allOf":[{"properties":{"s":{"type":"string","pattern":"^(?=a)","minLength":3,"format":"date"}}}]}}`,
		"S", "")
	f.Add(`{"name":"t","inputSchema":{"properties":{"l":{"prefixItems":[{"type":"boolean"}],"minItems":2}},"additionalProperties":{"type":"object"}}}`,
		"l[]", `{"k":[`)
	f.Add(`{"name":"p","uriTemplate":"u://{+a}/{b:3}{?c*,d}","arguments":[{"name":"a","required":true}]}`,
		"c", "x y,/")
	f.Fuzz(func(t *testing.T, definition, name, value string) {
		if !json.Valid([]byte(definition)) || !IsName(name) {
			return
		}
		for _, kind := range Kinds {
			tool := kind.Wrap(json.RawMessage(definition))
			if repaired, _ := Repair(tool); tool.Name != "" && !json.Valid(repaired) {
				t.Fatalf("the repair is %s", repaired)
			}
			Lint("", tool.Input())
			parameters := tool.Parameters()
			_, _, _ = tool.Signature(), parameters.Outline(), parameters.ExampleWords()
			if example := parameters.Example(); !json.Valid(example) || !json.Valid(tool.JSON) {
				t.Fatalf("%s gives the example %s", tool.JSON, example)
			}
			target, _ := parameters.Resolve(name)
			settings := []Setting{{Path: target.Path, Node: target.Node, Typed: name, Value: value}}
			arguments, problem := Assign(json.RawMessage("{}"), settings)
			if problem == nil {
				if !json.Valid(arguments) {
					t.Fatalf("would send %s", arguments)
				}
				_, _ = tool.URI(arguments)
				problem = parameters.Validate(arguments)
			}
			if problem != nil && problem.Fault(tool, settings).Message == "" {
				t.Fatal("the error says nothing")
			}
		}
	})
}
