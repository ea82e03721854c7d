package schema_test

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/testing/schematest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func nodeOf(drawn any) schema.Node { return schema.NewNode(rawjson.Parse(rawjson.Marshal(drawn))) }

func decoded(t rapid.TB, data []byte) (value any) {
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return value
}

func TestValuesSurviveAsArguments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := generator{t: t, unions: rapid.Bool().Draw(t, "unions")}
		drawn, value := g.input(0)
		node := nodeOf(drawn)
		want := rawjson.Marshal(value)
		words := node.Words(want)
		got, err := schematest.ParseWords(node, words)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(decoded(t, got), decoded(t, want)) {
			t.Fatalf("%s became %q, and then %s", want, words, got)
		}
		if strings.HasPrefix(words[0], "{") && !g.unions {
			t.Fatalf("%q needs JSON, though %s has no union", words, rawjson.Marshal(drawn))
		}
		if problem := node.Validate(got); problem != nil {
			t.Fatalf("%s is refused: %+v", got, problem)
		}
	})
}

func TestAnyTextBecomesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn, _ := generator{t: t, unions: true, conflicts: true}.schema(0)
		node := nodeOf(object{"properties": object{"p": drawn}})
		word := "p=" + rapid.OneOf(trickyText, rapid.StringMatching(`[-+.,01e\[\] ]{0,4}`)).Draw(t, "text")
		arguments, err := schematest.ParseWords(node, []string{word})
		if err != nil || !json.Valid(arguments) {
			t.Fatalf("%q became %s (%v)", word, arguments, err)
		}
	})
}

func TestSchemasGiveSignatureAndHelp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn, _ := generator{t: t, unions: true}.input(0)
		tool := schema.NewTool(rawjson.Marshal(object{"name": "t", "inputSchema": drawn}))
		if err := schematest.CheckHelp(tool); err != nil {
			t.Fatalf("%s: %v", tool.JSON, err)
		}
	})
}
