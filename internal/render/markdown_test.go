package render

import (
	"flag"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

// layOut returns the rows for a terminal of 30 columns, with each style written as <1>…</>.
func layOut(hasColor bool, pieces ...string) string {
	var shown strings.Builder
	m := NewMarkdown(&Stream{Writer: &shown, Terminal: true, Color: hasColor, Width: 30}, func() {})
	for _, piece := range pieces {
		m.Write(piece)
	}
	m.Flush()
	rows := strings.ReplaceAll(strings.TrimSuffix(shown.String(), "\n"), "\x1b[0m", "</>")
	return regexp.MustCompile("\x1b\\[([0-9;]+)m").ReplaceAllString(rows, "<$1>")
}

func TestMarkdown(t *testing.T) {
	for _, c := range [][2]string{
		{"\n\n## A *b*\r\n\n\n\ntext\n\n", "<1>A </><1;3>b</>\n\ntext"},
		{"**a *b***, `*c*`, ~~d~~ _e_", "<1>a </><1;3>b</>, <36>*c*</>, <9>d</> <3>e</>"},
		{"[docs](http://a.test) \\*", "docs<2> (http://a.test)</> *"},
		{"- one two three four five six seven\n  10. in", "• one two three four five six\n  seven\n  10. in"},
		{"> one two three four five six seven\n>", "│ one two three four five six\n│ seven\n│"},
		{"一二三四五六七八九十一二三四。五", "一二三四五六七八九十一二三\n四。五"},
		{"see http://a.test/0123456789/0123456789 now", "see\nhttp://a.test/0123456789/0123456789\nnow"},
		{"```sh\n# *a*\n\n\tb\n```", "<2>─── sh</>\n<36># *a*</>\n\n<36>\tb</>\n<2>───</>"},
		{"* * *", "<2>" + strings.Repeat("─", 29) + "</>"},
		{"|a|b|\n|-|:-:|\n|`x\\|y`|z|\nend", "<1>a</>    <1>b</>\n<2>───  ─</>\n<36>x|y</>  z\nend"},
		{"|a|b|\n|-|-|\n|one two three four|five six seven|", "<1>a: </>one two three four\n<1>b: </>five six seven"},
		{"a\x1b[2J\u009b", `a\u001b[2J\u009b`},
	} {
		if got := layOut(true, c[0]); got != c[1] {
			t.Errorf("%q:\ngot  %q\nwant %q", c[0], got, c[1])
		}
	}
}

func TestWhatOnlyLooksLikeMarkdownStays(t *testing.T) {
	for _, line := range []string{
		"read_file and a_b_c", "2*3*4 and 2 * 3 * 4", "src/*/*.go", "*.go and *.md", "__init__.py", "a[i](x) [1] [",
		"**open `open", `C:\new ~/a ~/b`, "#hash", "-5 and 1.5", "2**3",
	} {
		if got := layOut(true, line); got != line {
			t.Errorf("%q: got %q", line, got)
		}
	}
	if line := "# A `b` ~~c~~"; layOut(false, line) != line {
		t.Errorf("without colour: got %q", layOut(false, line))
	}
}

func TestPiecesDoNotMatter(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	token := rapid.SampledFrom([]string{
		"*", "**", "_", "`", "```", "~~", "\\", "[", "](", "a.b", ")", " ", " ", "\n", "#", "- ", "1. ", ">", "|",
		"---", "word", "some more words ", "漢字",
	})
	onlyLetters := func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	rapid.Check(t, func(t *rapid.T) {
		whole := strings.Join(rapid.SliceOfN(token, 0, 40).Draw(t, "tokens"), "")
		want := layOut(true, whole)
		if got := layOut(true, strings.Split(whole, "")...); got != want {
			t.Fatalf("%q:\nin pieces %q\nwhole     %q", whole, got, want)
		}
		if !strings.ContainsAny(whole, "|[") && onlyLetters(want) != onlyLetters(whole) {
			t.Fatalf("%q lost text: %q", whole, want)
		}
	})
}
