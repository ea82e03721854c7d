package result

import (
	"encoding/json"
	"io"
	"runtime"
	"strings"
	"testing"

	"mcp-cli/internal/rawjson"
)

// longTexts differ in what the reading in pieces must get right: line ends, characters, and what is JSON.
func longTexts() map[string]string {
	repeat := func(s string) string { return strings.Repeat(s, minLongSize/len(s)+1) }
	return map[string]string{
		"a log":         repeat("[2026-01-02] \"é\" is \\ done\n"),
		"one line":      repeat("€\t"),
		"no last end":   repeat("line\r\n") + "end",
		"JSON":          "[\n" + repeat(" {\"a\": \"\\n\"},\n") + "1]",
		"lines of JSON": repeat("{\"a\": 1}\n"),
		"broken JSON":   "[\n" + repeat(" {\"a\": 1},\n"),
	}
}

func TestALongTextIsShownAsAnyOther(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	command := func(_ string, next Query) string { return strings.Join(next.Flags(), " ") }
	limit := Limit{MaxText: DefaultAgentLimit, ForAgent: true, Command: command}
	shown := func(c *Content) (all []string) {
		view := limit.whole(c)
		for _, printer := range []Printer{{}, {Raw: true}} {
			var out strings.Builder
			if err := printer.Show(&out, View{Content: c}); err != nil {
				t.Fatal(err)
			}
			all = append(all, out.String())
		}
		return append(all, view.text(), view.Note, c.Value())
	}
	for name, text := range longTexts() {
		long, copied := NewContent(resultOf("", text)), NewContent(resultOf("", text))
		if long.onlyLongText() == nil {
			t.Fatalf("%s is not read in pieces", name)
		}
		copied.blocks = func() []block { return []block{{kind: plain, body: text}} }
		want := shown(copied)
		for i, got := range shown(long) {
			if got != want[i] {
				t.Errorf("%s, output %d: got %d bytes, want %d:\n%.200s", name, i, len(got), len(want[i]), got)
			}
		}
	}
}

func TestALongTextIsNotCopied(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	text := strings.Repeat(longTexts()["a log"], 8)
	wrapped := rawjson.Object{}.With("content", text).JSON()
	c := NewContent(resultOf(string(wrapped), text))
	limit := Limit{MaxText: DefaultAgentLimit, ForAgent: true, Command: func(string, Query) string { return "" }}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := Printer{}.Show(io.Discard, View{Content: c})
	view, hasHiddenData := limit.whole(c), c.HasHiddenData()
	runtime.ReadMemStats(&after)
	if err != nil || view.Note == "" || hasHiddenData {
		t.Fatalf("error %v, note %q, hidden data: %v", err, view.Note, hasHiddenData)
	}
	if taken := after.TotalAlloc - before.TotalAlloc; taken > uint64(len(text)/2) {
		t.Errorf("%d bytes took %d", len(text), taken)
	}
}

func TestDataBesideALongTextIsNoticed(t *testing.T) {
	text := longTexts()["a log"]
	for _, data := range []json.RawMessage{
		rawjson.Object{}.With("content", text).With("count", 1).JSON(),
		rawjson.Object{}.With("content", rawjson.Object{}.With("inner", text).JSON()).JSON(),
		rawjson.Object{}.With("content", text+"more").JSON(),
	} {
		if !NewContent(resultOf(string(data), text)).HasHiddenData() {
			t.Errorf("%.30s…%s is taken for the text", data, data[len(data)-20:])
		}
	}
}
