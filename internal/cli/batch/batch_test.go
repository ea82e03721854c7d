package batch

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

func testTool() schema.Tool {
	return schema.NewTool([]byte(`{"name":"t","inputSchema":{"type":"object","required":["s"],"properties":{
		"s":{"type":"string"},"n":{"type":"number"},"ok":{"type":"boolean"},
		"to":{"type":"object","properties":{"zip":{"type":"string"}}}}}}`))
}

// itemsOf spells each item as its number and its JSON, or a ! if it is refused.
func itemsOf(input string) string {
	var all []string
	for item := range Items(strings.NewReader(input), testTool()) {
		shown := "!"
		if text := string(item.Text); item.Err == nil && rawjson.IsValid(text) {
			shown = rawjson.Compact(text)
		}
		all = append(all, fmt.Sprintf("%.1s%d%s", item.Unit, item.Number, shown))
	}
	return strings.Join(all, " ")
}

func TestItems(t *testing.T) {
	for _, test := range []struct{ name, input, want string }{
		{"nothing", " \n", ""},
		{"lines", "{\"n\":1}\r\n\n{\"n\":2}", `l1{"n":1} l3{"n":2}`},
		{
			"indented", "{\n  \"to\": {\n    \"zip\": \"}\"\n  }\n}\n{\"n\":1,\n \"s\":\"\"}\n{}",
			`l1{"to":{"zip":"}"}} l6{"n":1,"s":""} l8{}`,
		},
		{"not indented", "{\n\"a\": [\n{\"n\":1}\n]\n}\n{}", `l1{"a":[{"n":1}]} l6{}`},
		{
			"cut lines", "{\"n\":\n{\"n\":2}\n{\"a\":[\n{\"n\":4}\n{\"s\":\"x\n{\n{\"n\":7}",
			`l1! l2{"n":2} l3! l4{"n":4} l5! l6! l7{"n":7}`,
		},
		{"a cut line, then junk", "{\"n\":1,\noops\n{}", `l1! l2! l3{}`},
		{"no call from inside a broken value", "{\n  \"a\": }[\n    {\"n\":1}\n  ]}\n  {\"n\":2}\n}\n{}", `l1! l7{}`},
		{"an array", "\n[{\"s\":\"],\"},\n {\"n\":2}]\n", `e1{"s":"],"} e2{"n":2}`},
		{"arrays, then lines", "[]\n[{}]\n[{\"n\":1}]\n{}", `e1{} e2{"n":1} l4{}`},
		{"a broken element", `[{"n":1},{n},{"n":3}]`, `e1{"n":1} e2! e3{"n":3}`},
		{"a cut array", `[{"n":1},{"n":2}`, `e1{"n":1} e2!`},
		{"no array of objects", "[oops\n{}", `l1! l2{}`},
		{"CSV", "s,n,ok,to.zip\n007,1.50,TRUE,01234\n", `l2{"s":"007","n":1.50,"ok":true,"to":{"zip":"01234"}}`},
		{"TSV", "s\tn\n5\" nail, long\t2\n", `l2{"s":"5\" nail, long","n":2}`},
		{
			"Excel", "\ufeffsep=;\r\nS;n;\r\n\"a;\r\n\r\n\"\"b\"\"\";1;\r\n;;\r\n@c;;",
			`l3{"s":"a;\n\n\"b\"","n":1} l7{"s":"@c"}`,
		},
		{"CSV of a Macintosh", "s,n\ra,1\r\rb,2\r", `l2{"s":"a","n":1} l4{"s":"b","n":2}`},
		{"spaces after commas", "n, s\n1, \"a, b\"\n", `l2{"n":1,"s":"a, b"}`},
		{"a space in a cell", "n,s\n1, a\n", `l2{"n":1,"s":" a"}`},
		{"UTF-16", "\xff\xfes\x00\n\x00\xe9\x00", `l2{"s":"é"}`},
		{"an empty cell", "s;n\n;1\n", `l2{"s":"","n":1}`},
		{"bad rows", "s,n\na\nb,1,2\n\"c\"x,1\n\xe9,1\nd,1\n\"e,1\nf,1", `l2! l3! l4! l5! l6{"s":"d","n":1} l7!`},
		{"no header", "s,other\na,b\n{}", `l1! l2! l3{}`},
	} {
		if got := itemsOf(test.input); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

// The writer sends no more until the item has come, so a reader that waits for more would hang.
func TestAnItemComesBeforeTheNextIsWritten(t *testing.T) {
	for _, start := range []string{"{\"n\":1}\n", "{\n \"n\":1\n}\n", "[{\"n\":1},", "n,s\n1,\"a\nb\"\n"} {
		in, writer := io.Pipe()
		go func() { _, _ = io.WriteString(writer, start) }()
		for item := range Items(in, testTool()) {
			if rawjson.Get(item.Text, "n").Raw != "1" {
				t.Errorf("%q gives %+v", start, item)
			}
			break
		}
	}
}

func FuzzItems(f *testing.F) {
	for _, seed := range []string{"{\n \"a\":[\n", "[{},", "sep=\"\ns\n\"", "s;n\n\v\n1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for item := range Items(strings.NewReader(input), testTool()) {
			if item.Number < 1 || item.Err == nil && len(item.Text) == 0 {
				t.Errorf("%+v", item)
			}
		}
	})
}
