package result

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCutKeepsTheFormOfAResult(t *testing.T) {
	const image = `{"type":"image","data":"AA==","mimeType":"image/png"}`
	const cut = `"text":"0123\n… cut after 4 of 10 bytes. The whole is in FILE"`
	for name, test := range map[string]struct{ result, want string }{
		"call": {
			`{"content":[` + image + `,{"type":"text","text":"0123456789"}],` +
				`"structuredContent":{"a":1},"isError":true}`,
			`{"isError":true,"content":[{"type":"text",` + cut + `},` + image + `]}`,
		},
		"resource": {
			`{"contents":[{"uri":"a:b","text":"0123456789"},{"uri":"a:c","blob":"AA=="}]}`,
			`{"contents":[{"uri":"a:b",` + cut + `},{"uri":"a:c","blob":"AA=="}]}`,
		},
		"prompt": {
			`{"messages":[{"role":"user","content":{"type":"text","text":"0123456789"}},` +
				`{"role":"assistant","content":` + image + `}]}`,
			`{"messages":[{"role":"user","content":{"type":"text",` + cut + `}},` +
				`{"role":"assistant","content":` + image + `}]}`,
		},
	} {
		dir := t.TempDir()
		got, err := Limit{MaxText: 4, Dir: dir}.Cut(json.RawMessage(test.result))
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		if err != nil || len(files) != 1 {
			t.Fatalf("%s: saved %v, %v", name, files, err)
		}
		if whole, _ := os.ReadFile(files[0]); string(whole) != "0123456789" {
			t.Errorf("%s: saved %q", name, whole)
		}
		if shown := strings.ReplaceAll(string(got), files[0], "FILE"); shown != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, shown, test.want)
		}
	}
}

func TestCutLeavesShortResultsAndQuestions(t *testing.T) {
	for _, result := range []string{
		`{"content":[{"type":"text","text":"0123"}],"structuredContent":{"longer":"than the limit"}}`,
		`{"resultType":"input_required","inputRequests":{"name":{"method":"elicitation/create"}}}`,
	} {
		if got, err := (Limit{MaxText: 4, Dir: t.TempDir()}).Cut(json.RawMessage(result)); string(got) != result {
			t.Errorf("%s became %s, %v", result, got, err)
		}
	}
}

func TestMask(t *testing.T) {
	redact := strings.NewReplacer("a/b&key", "***", "1234567", "***", "image", "***").Replace
	for _, test := range []struct{ result, want string }{
		{`{"content":[{"type":"text","text":"a/b&key"}]}`, ""},
		{`{"isError":true,"content":[{"type":"image","data":"1234567=","mimeType":"image/png"}]}`, ""},
		{
			`{"isError":true,"content":[{"type":"text","text":"bad a\/b\u0026key \"x\""}]}`,
			`{"isError":true,"content":[{"type":"text","text":"bad *** \"x\""}]}`,
		},
		{
			`{"isError":true,"structuredContent":{"a/b&key":[1234567,-1e3,true,"\u00e9"]}}`,
			`{"isError":true,"structuredContent":{"***":["***",-1e3,true,"\u00e9"]}}`,
		},
		{`{"isError":true,"content":"a/b&key"}`, `{"isError":true,"content":"***"}`},
	} {
		result, want := test.result, test.want
		if want == "" {
			want = result
		}
		if got := Mask(json.RawMessage(result), redact); string(got) != want {
			t.Errorf("%s\n got %s\nwant %s", result, got, want)
		}
	}
}
