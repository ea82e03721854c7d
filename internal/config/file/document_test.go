package file

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"mcp-cli/internal/rawjson"
)

// However a config is laid out, edits leave it valid, in order, and with its comments.
func TestEditsKeepTheRest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		comments := 0
		gap := func() string {
			gaps := []string{"", " ", "\n", "\r\n\t", " // note, \"}\n  ", "/* note, ]\n */", "\n// note\r\n"}
			gap := rapid.SampledFrom(gaps).Draw(t, "gap")
			comments += strings.Count(gap, "note")
			return gap
		}
		list := func(items []string) (text string) {
			for i, item := range items {
				text += gap() + item + gap()
				if i < len(items)-1 || rapid.Bool().Draw(t, "trailing comma") {
					text += ","
				}
			}
			return text + gap()
		}
		name := rapid.SampledFrom([]string{"a", "b.c", "é*", `"`})
		names := rapid.SliceOfN(name, 0, 4).Draw(t, "names")
		var imports, entries []string
		for _, name := range names {
			entries = append(entries, string(rawjson.Marshal(name))+` : {"url": "http://x/*" /* inside */}`)
		}
		members := []string{`"mcpServers":` + gap() + "{" + list(entries) + "}"}
		if rapid.Bool().Draw(t, "has imports") {
			members = append(members, `"imports": [`+list(nil)+"]")
		}
		document := &Document{gap() + "{" + list(members) + "}" + gap()}
		for range 4 {
			name := name.Draw(t, "name")
			switch rapid.IntRange(0, 2).Draw(t, "edit") {
			case 0:
				document.SetServer(name, json.RawMessage(`{"args":["x"]}`))
				if !slices.Contains(names, name) {
					names = append(names, name)
				}
			case 1:
				if err := document.RemoveServer(name); err != nil {
					t.Fatal(err)
				}
				names = slices.DeleteFunc(names, func(other string) bool { return other == name })
			default:
				document.AddImport(name)
				imports = append(imports, name)
			}
			top, err := Parse("it", []byte(document.text))
			if err != nil {
				t.Fatalf("%v:\n%s", err, document.text)
			}
			got := fmt.Sprint(rawjson.Strings(top.Get("mcpServers.@keys")), rawjson.Strings(top.Get("imports")))
			if want := fmt.Sprint(names, imports); got != want {
				t.Fatalf("got %s, want %s:\n%s", got, want, document.text)
			}
		}
		if got := strings.Count(document.text, "note"); got != comments {
			t.Fatalf("%d of %d comments are left:\n%s", got, comments, document.text)
		}
	})
}

// FuzzEdit wants any text refused, or else edited into a config that has the change.
func FuzzEdit(f *testing.F) {
	for _, seed := range []string{
		"", `{"mcpServers":null,"imports":null}`,
		"\uFEFF{ // a\r\n\t\"mcpServers\": {\"a\": {}, /* , */ \"b\": {},},\r\n\"imports\": [\"x\" // y\n]}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		document, _, err := decode("it", []byte(text))
		if err != nil {
			return
		}
		get := func(path string) gjson.Result {
			top, err := Parse("it", []byte(document.text))
			if err != nil {
				t.Fatalf("%v: %q", err, document.text)
			}
			return top.Get(path)
		}
		if document.RemoveServer("a") == nil && get("mcpServers.a").Exists() {
			t.Fatalf("a is left in %q", document.text)
		}
		document.SetServer("b", json.RawMessage(`{"url":"new"}`))
		if !strings.Contains(get("mcpServers").Raw, `"new"`) {
			t.Fatalf("b is not set in %q", document.text)
		}
		document.AddImport("new")
		if !slices.Contains(rawjson.Strings(get("imports")), "new") {
			t.Fatalf("nothing is imported in %q", document.text)
		}
	})
}
