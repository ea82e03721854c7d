package schema_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"mcp-cli/internal/rawjson"
)

// impossible gives, for each keyword that must be tried with both verdicts, a value of it that
// refuses whatever the keyword is applied to.
var impossible = object{
	"pattern":              `\b\B`,
	"oneOf":                []any{false},
	"allOf":                []any{false},
	"additionalProperties": false,
}

// Validation gives the verdict of jsonschema-go, but for the two things that relax describes.
func TestValidationAgreesWithTheSDK(t *testing.T) {
	// These count the cases in which a keyword was the reason for the verdict.
	acceptedBy, refusedBy := map[string]int{}, map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		g := generator{t: t, unions: true, conflicts: true}
		drawn, value := g.input(1)
		arguments := rawjson.Marshal(value)
		switch g.pick("value", "mutated", "fitting", "mutated", "unrelated") {
		case "mutated":
			arguments = rawjson.Marshal(g.mutate(decoded(t, arguments)))
		case "unrelated":
			_, value = g.input(1)
			arguments = rawjson.Marshal(value)
		}
		// sdkAccepts judges the arguments by a copy of the schema, with each subschema changed.
		sdkAccepts := func(change func(object)) bool {
			changed := decoded(t, rawjson.Marshal(drawn))
			eachSubschema(changed, change)
			return sdkValidate(t, changed, arguments) == nil
		}

		problem := nodeOf(drawn).Validate(arguments)
		isValid := sdkAccepts(func(object) {})
		if problem != nil && isValid {
			t.Fatalf("%s fits %s, but we say %+v", arguments, rawjson.Marshal(drawn), problem)
		}
		if problem == nil && !sdkAccepts(relax) {
			t.Fatalf("%s does not fit %s, but we accept it", arguments, rawjson.Marshal(drawn))
		}

		for keyword, refusing := range impossible {
			remove := func(s object) { delete(s, keyword) }
			tighten := func(s object) {
				if s[keyword] != nil {
					s[keyword] = refusing
				}
			}
			if problem != nil && sdkAccepts(remove) {
				refusedBy[keyword]++
			}
			if isValid && !sdkAccepts(tighten) {
				acceptedBy[keyword]++
			}
		}
	})
	const minCases = 10
	for keyword := range impossible {
		t.Logf("%s accepted %d values and refused %d", keyword, acceptedBy[keyword], refusedBy[keyword])
		if acceptedBy[keyword] < minCases || refusedBy[keyword] < minCases {
			t.Errorf("%s needs at least %d cases of each verdict", keyword, minCases)
		}
	}
}

// relax rewrites a subschema as validation reads it, since servers are often as lenient: a value
// may fit several branches of a oneOf, and a name that one part of an allOf declares is not
// additional in another.
func relax(s object) {
	if branches, found := s["oneOf"]; found {
		s["anyOf"] = branches // The generator never puts both in one subschema.
		delete(s, "oneOf")
	}
	names := declaredNames(s)
	for _, part := range partsOf(s) {
		properties, _ := part["properties"].(object)
		for _, name := range names {
			if properties != nil && properties[name] == nil {
				properties[name] = true
			}
		}
	}
}

// declaredNames returns the properties of a schema's parts, and of the branches of their unions.
func declaredNames(s object) (names []string) {
	for _, part := range partsOf(s) {
		properties, _ := part["properties"].(object)
		names = slices.AppendSeq(names, maps.Keys(properties))
		for _, branch := range subschemas(part["anyOf"]) {
			names = append(names, declaredNames(branch)...)
		}
	}
	return names
}

// partsOf returns a schema and the members of its allOf, however deep they nest.
func partsOf(s object) []object {
	parts := []object{s}
	for _, member := range subschemas(s["allOf"]) {
		parts = append(parts, partsOf(member)...)
	}
	return parts
}

func subschemas(list any) (schemas []object) {
	elements, _ := list.([]any)
	for _, element := range elements {
		schemas = append(schemas, element.(object))
	}
	return schemas
}

// eachSubschema calls change on every object in a decoded schema, the inner ones first.
func eachSubschema(value any, change func(object)) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			eachSubschema(element, change)
		}
	case object:
		for _, member := range value {
			eachSubschema(member, change)
		}
		change(value)
	}
}

func sdkValidate(t rapid.TB, drawn any, arguments json.RawMessage) error {
	var reference jsonschema.Schema
	if err := json.Unmarshal(rawjson.Marshal(drawn), &reference); err != nil {
		t.Fatal(err)
	}
	resolved, err := reference.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(decoded(t, arguments))
}
