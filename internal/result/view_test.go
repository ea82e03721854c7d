package result

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

func resultOf(structured string, texts ...string) json.RawMessage {
	var blocks []json.RawMessage
	for _, text := range texts {
		blocks = append(blocks, protocol.TextBlock(text))
	}
	result := rawjson.Object{}.With("content", rawjson.Array(blocks))
	if structured != "" {
		result = result.With("structuredContent", json.RawMessage(structured))
	}
	return result.JSON()
}

func TestValue(t *testing.T) {
	for _, test := range []struct {
		texts             []string
		structured, value string
		isHidden          bool
	}{
		{texts: []string{"prose"}},
		{texts: []string{" {\"a\": 1}\n"}, value: `{"a": 1}`},
		{texts: []string{"1\n\n{}", "[2]"}, value: `[1,{},[2]]`},
		{texts: []string{"{}", "prose"}},
		{structured: `{"a":1}`, value: `{"a":1}`},
		{texts: []string{"1 row"}, structured: `{"rows":[7]}`, value: `{"rows":[7]}`, isHidden: true},
		{texts: []string{`{"a":1}`}, structured: `{"a":2}`, value: `{"a":1}`, isHidden: true},
		{texts: []string{`[1,2]`}, structured: `{"a":[2,1]}`, value: `[1,2]`, isHidden: true},
		{texts: []string{`{"b": 1.0, "a": "\u00e9"}`}, structured: `{"a":"é","b":1}`, value: `{"b": 1.0, "a": "\u00e9"}`},
		{texts: []string{"prose"}, structured: `{"result":"prose"}`},
		{texts: []string{"a", "b"}, structured: `{"result":["a","b"]}`},
		{texts: []string{"a"}, structured: `{"content":[{"type":"text","text":"a"}]}`},
		{texts: []string{`{"a":1}`}, structured: `{"result":[{"a":1}]}`, value: `{"a":1}`},
	} {
		c := NewContent(resultOf(test.structured, test.texts...))
		if c.Value() != test.value || c.HasHiddenData() != test.isHidden {
			t.Errorf("%s has the value %q, and hidden data: %v", c.JSON, c.Value(), c.HasHiddenData())
		}
	}
}

// agentView returns the view of a text under an agent's limit. Its note ends in the next query's flags.
func agentView(t *testing.T, maxText int, query Query, text string) View {
	t.Helper()
	t.Setenv("TMPDIR", t.TempDir())
	selector, err := query.Compile()
	if err != nil {
		t.Fatal(err)
	}
	command := func(name string, next Query) string { return name + " " + strings.Join(next.Flags(), " ") }
	limit := Limit{MaxText: maxText, ForAgent: true, Command: command}
	view, err := limit.View(t.Context(), NewContent(resultOf("", text)), selector)
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func TestView(t *testing.T) {
	lines := strings.Repeat("abcd\n", 100)
	for _, test := range []struct {
		maxText          int
		query            Query
		text, want, next string
	}{
		{text: "{\n \"a b\": [1.0, 2]\n}", maxText: 15, want: `{"a b":[1.0,2]}`},
		{text: "a\r\nb\r\nab", query: Query{Grep: "b$", Lines: "2-"}, want: "2:b\n3:ab\n"},
		{text: "a", query: Query{Lines: "2"}, next: "--outline"},
		{
			text: lines, maxText: 30, next: "--lines 5-6",
			want: "abcd\nabcd\nabcd\nabcd\n… 100 lines in all; 470 bytes are left out, in lines 5-98 …\nabcd\nabcd\n",
		},
		{
			text: "abcd\nefgh\nijkl\n", maxText: 14, query: Query{Outline: true}, next: "--lines 1-1",
			want: "Outline of the result (15 bytes, 3 lines), which is text and no JSON; some lines:\n" +
				"1:abcd\n2:efgh\n3:ijkl\n",
		},
		{
			text: strings.Repeat("é", 50), maxText: 20, next: "--jq .[6:15]",
			want: "éééééé\n… 1 line in all; 82 bytes of it are left out …\nééé",
		},
		{
			text: strings.Repeat("a", 900) + "X" + strings.Repeat("b", 900), maxText: 300, query: Query{Grep: "X"},
			want: "1: … " + strings.Repeat("a", 100) + "X" + strings.Repeat("b", 100) + " …\n", next: "--outline",
		},
		{
			text: `[{"a":"=1+1","-b":[1, 2]},{"c":12345678901234567890,"a":"x,\"y\""},{"c":-1,"a":null}]`,
			want: "a,'-b,c\n'=1+1,\"[1,2]\",\n\"x,\"\"y\"\"\",,12345678901234567890\n,,-1\n", query: Query{CSV: true},
		},
		{text: `[{"a":null}]`, query: Query{CSV: true}, want: "a\n\"\"\n"},
	} {
		view := agentView(t, test.maxText, test.query, test.text)
		if view.text() != test.want || !strings.HasSuffix(view.Note, test.next) || (view.Note == "") != (test.next == "") {
			t.Errorf("%.40q, %+v:\n got %q\nwant %q\nnote %s", test.text, test.query, view.text(), test.want, view.Note)
		}
	}
}

func TestAStoredResultComesBackWhole(t *testing.T) {
	text := "[ " + strings.Repeat("1.0, ", 50) + "2 ]\r\n"
	note := agentView(t, 10, Query{}, text).Note
	_, id, _ := strings.Cut(note, Scheme)
	name := Scheme + id[:idLength]
	stored, err := Load(name, "")
	if err != nil || stored.text() != text {
		t.Fatalf("%s: %v", name, err)
	}

	dir, _ := SavedDir()
	path := storedPath(dir, stored.ID, "")
	if info, _ := os.Stat(path); info.Mode().Perm()&0o077 != 0 && os.PathSeparator == '/' {
		t.Errorf("its mode is %v", info.Mode())
	}
	for _, other := range []string{"result:../output/" + stored.ID, "result:./" + stored.ID[2:], stored.ID} {
		if _, err := Load(other, ""); err == nil {
			t.Errorf("%s is read", other)
		}
	}
	if err := os.WriteFile(path, []byte("mcp-cli result 2\n{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(name, ""); err == nil {
		t.Error("another format is read")
	}
}

func TestHasData(t *testing.T) {
	for value, want := range map[string]bool{
		`null`: false, `[{"a":null,"b":[""]}]`: false, `0`: true, `false`: true, `{"a":":"}`: true, `[null,"x"]`: true,
	} {
		if hasData(value) != want {
			t.Errorf("%s: want %v", value, want)
		}
	}
}
