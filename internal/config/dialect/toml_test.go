package dialect

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"mcp-cli/internal/fault"
)

// FuzzTOML holds the walk to the library's own decoder.
func FuzzTOML(f *testing.F) {
	for _, seed := range []string{
		"[mcp_servers.a]\ncommand = 'x' # c\nargs = [\"a\\n\", 1_0, +1.5e3, 0x1f, inf, [1], {a = 1}]\nenv = {A = \"\"\"b\"\"\", \"c.d\".e = true}\n",
		"[[a]]\nb = 1979-05-27\n[[a]]\nb = 2\n[a.c]\n", "a = 1\na = 2", "a = [",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want map[string]any
		isValid := toml.Unmarshal([]byte(text), &want) == nil
		got, err := parseTOML("it", []byte(text))
		if err != nil {
			if !fault.Is(err, fault.ConfigInvalid) || isValid && !strings.Contains(err.Error(), "limit") {
				t.Fatal(err)
			}
			return
		}
		if !json.Valid([]byte(got.Raw)) {
			t.Fatalf("it became %s", got.Raw)
		}
		if !isValid {
			return
		}
		for key, value := range want {
			member, found := got.Map()[key]
			wantText, isString := value.(string)
			if !found || isString && member.Str != wantText {
				t.Fatalf("%q should be %q in %s", key, value, got.Raw)
			}
		}
	})
}
