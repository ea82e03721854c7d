package schema

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestRepair(t *testing.T) {
	const input = `"inputSchema":{"type":"object"}`
	for _, test := range []struct {
		kind                  Kind
		entry, want, problems string
	}{
		{Tools, `{"name": "x", "own": null, ` + input + `}`, `{"name": "x", "own": null, ` + input + `}`, ""},
		{Tools, `{"name":"x"}`, `{"name":"x",` + input + `}`, "inputSchema is missing"},
		{Tools, `{"name":"x","inputSchema":[]}`, `{"name":"x",` + input + `}`, "inputSchema is not an object"},
		{Tools, `{"inputSchema":{"type":"array"}}`, `{` + input + `}`, `inputSchema.type is not "object"`},
		{
			Tools, `{"title":{},"description":5,"_meta":[],"outputSchema":"x","annotations":1,` + input + `}`,
			`{` + input + `}`,
			"title is not a string; description is not a string; _meta is not an object; " +
				"outputSchema is not an object; annotations is not an object",
		},
		{
			Tools, `{"annotations":{"readOnlyHint":"yes","destructiveHint":true},` + input + `}`,
			`{"annotations":{"destructiveHint":true},` + input + `}`, "annotations.readOnlyHint is not true or false",
		},
		{
			Tools, `{"inputSchema":{"type":"object","required":["a",1],"properties":{"a":"string","b":false}}}`,
			`{"inputSchema":{"type":"object","required":["a"],"properties":{"a":{},"b":{"not":{}}}}}`,
			"inputSchema.required.1 is not a string; inputSchema.properties.a is not an object; " +
				"inputSchema.properties.b is not an object",
		},
		{
			Tools, `{"icons":[{},{"src":"a","sizes":"any"}],` + input + `}`, `{"icons":[{"src":"a"}],` + input + `}`,
			"icons.0 has no src; icons.1.sizes is not a list",
		},
		{
			Prompts, `{"name":"p","arguments":[{"name":"a","required":"no"},7]}`, `{"name":"p","arguments":[{"name":"a"}]}`,
			"arguments.0.required is not true or false; arguments.1 is not an object",
		},
		{
			Resources, `{"uri":"a:b","size":null,"annotations":{"priority":2,"lastModified":"2026-01-02T03:04:05Z"}}`,
			`{"uri":"a:b","annotations":{"lastModified":"2026-01-02T03:04:05Z"}}`,
			"size is not a number; annotations.priority is not a number from 0 to 1",
		},
	} {
		got, problems := Repair(test.kind.Wrap([]byte(test.entry)))
		if string(got) != test.want || strings.Join(problems, "; ") != test.problems {
			t.Errorf("%s became %s, with %q", test.entry, got, problems)
		}
		if _, again := Repair(test.kind.Wrap(got)); again != nil {
			t.Errorf("%s still has %q", got, again)
		}
	}
}

func TestLint(t *testing.T) {
	for schema, want := range map[string]struct{ invalid, unportable string }{
		`{"type":["string","null"],"default":{"type":"x"},"properties":{"type":{},"enum":true}}`: {},
		`{"items":{"$ref":"#/$defs/a"},"$defs":{"a":{"$ref":"#"}}}`:                              {},
		`{"$ref":"#a","$defs":{"a":{"$anchor":"a"}}}`:                                            {},

		`{"properties":{"a":{"type":"str"}}}`: {invalid: "s.properties.a.type is not a type of JSON Schema"},
		`{"not":{"$ref":"#/x"}}`:              {invalid: `s.not.$ref names "#/x", which is not in the schema`},
		`{"$ref":"b.json"}`:                   {invalid: `s.$ref names "b.json", which is not in the schema`},
		`{"items":[{},"string"]}`:             {invalid: "s.items.1 is not a schema"},
		`{"id":"a"}`:                          {invalid: "s.id is not a keyword since draft 6, which has $id"},
		`{"dependencies":{"a":["b"],"b":5}}`:  {invalid: "s.dependencies.b is not a schema"},
		`{"required":true}`:                   {invalid: "s.required is not a list of names"},
		`{"exclusiveMinimum":true}`:           {invalid: "s.exclusiveMinimum is not a number"},
		`{"enum":[]}`:                         {invalid: "s.enum is not a list with something in it"},
		`{"nullable":true}`:                   {invalid: "s has nullable without a type"},
		`{"type":"array"}`:                    {unportable: "s is an array without items"},
		`{"oneOf":[{}]}`:                      {unportable: "s has oneOf at its top"},
		`{"type":"object","required":["a"]}`:  {unportable: `s requires "a", which is not among its properties`},
	} {
		got := Lint("s", gjson.Parse(schema))
		if strings.Join(got.Invalid, ";") != want.invalid || strings.Join(got.Unportable, ";") != want.unportable {
			t.Errorf("%s has %+v", schema, got)
		}
	}
}

func TestPatternsOfJavaScript(t *testing.T) {
	for _, pattern := range strings.Fields(`^(?!x)(?<n>\d+)\k<n>$ [\w\-(?i]+? [^] \p{L}\u00e9 \(?a a{2,}`) {
		if !mayBeJavaScript(pattern) {
			t.Errorf("%s is refused", pattern)
		}
	}
	for _, pattern := range strings.Fields(`(?i)a (?P<n>a) \Aa\Z a\-b \_ [a (a a) * a++ a{ a] {x} [\:] a\`) {
		if mayBeJavaScript(pattern) {
			t.Errorf("%s is accepted", pattern)
		}
	}
}
