package schema

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"
)

func TestAKindDoesNotInheritItsSiblings(t *testing.T) {
	pet := NewNode(gjson.Parse(`{"oneOf":[{"$ref":"#/$defs/cat"},{"$ref":"#/$defs/dog"}],"$defs":{
		"cat":{"allOf":[{"$ref":"#"},{"properties":{"purrs":{}}}]},
		"dog":{"allOf":[{"$ref":"#"},{"properties":{"barks":{}}}]}}}`))
	var got []string
	for _, variant := range pet.Variants() {
		got = append(got, variant.Fields(DefaultDetail))
	}
	if want := []string{"purrs?: any", "barks?: any"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExampleFitsAUnionBesideProperties(t *testing.T) {
	const properties = `"properties":{"a":{"type":"integer"},"b":{"type":"boolean"},"c":{}}`
	for keywords, want := range map[string]string{
		`"anyOf":[{"required":["b"]},{"required":["c"]}]`:                  `{"b":true}`,
		`"required":["a"],"oneOf":[{"required":["b"]},{"required":["c"]}]`: `{"a":1,"b":true}`,
		`"required":["a"],"anyOf":[{"required":["b"]},{"required":["a"]}]`: `{"a":1}`,
	} {
		if got := NewNode(gjson.Parse("{" + properties + "," + keywords + "}")).Example(); string(got) != want {
			t.Errorf("%s gives %s, want %s", keywords, got, want)
		}
	}
}

func TestEachPartOfAllOfIsChecked(t *testing.T) {
	for _, c := range []struct{ parts, value, want string }{
		{`{"type":"number"},{"type":"integer"}`, `1.5`, "p must be integer, but is 1.5"},
		{`{"items":{"type":"number"}},{"items":{"maximum":3}}`, `[1,4]`, "p.1 must be at most 3, but is 4"},
		{`{"additionalProperties":{}},{"additionalProperties":false}`, `{"x":1}`, "p.x is unknown"},
		{`{"additionalProperties":{}},{"additionalProperties":{"type":"null"}}`, `{"x":1}`,
			"p.x must be null, but is 1"},
	} {
		node := NewNode(gjson.Parse(`{"properties":{"p":{"allOf":[` + c.parts + `]}}}`))
		problem := node.Validate([]byte(`{"p":` + c.value + `}`))
		if problem == nil || problem.explain(nil) != c.want {
			t.Errorf("%s under %s gives %+v, want %q", c.value, c.parts, problem, c.want)
		}
	}
}

func TestExampleFitsAPattern(t *testing.T) {
	for keywords, want := range map[string]string{
		`"pattern":"^[a-z]+$"`:                      "id",
		`"pattern":"^I?\\d+[:|-]\\d+(?:;\\d+)*$"`:   "1-1",
		`"pattern":"^[0-9a-f]{4}-[89b].(png|svg)$"`: "aaaa-8apng",
		`"pattern":"^\\d+$","minLength":2`:          "id",
		`"pattern":"^(?=\\d)"`:                      "id",
	} {
		schema := `{"required":["id"],"properties":{"id":{"type":"string",` + keywords + `}}}`
		if got := NewNode(gjson.Parse(schema)).Example(); string(got) != `{"id":"`+want+`"}` {
			t.Errorf("%s gives %s", keywords, got)
		}
	}
}
