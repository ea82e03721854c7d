package complete

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// FuzzUnfinishedLine wants any line split, and a completed word read back as it was.
func FuzzUnfinishedLine(f *testing.F) {
	f.Add(`mcp-cli s/t "a b" 'c`, `it's $a "b" \ (c);`)
	f.Fuzz(func(t *testing.T, line, word string) {
		splitUnfinished(line)
		isForHistory := strings.Contains(word, "!") // Only bash knows what that expands to.
		if isForHistory || !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsControl) {
			return
		}
		for _, quote := range []string{"", "'", `"`} {
			line := "x " + quote + escapeForBash(word, quote)
			if words, open := splitUnfinished(line); len(words) != 2 || words[1] != word || open != quote {
				t.Fatalf("%s is read as %q, with %q open", line, words, open)
			}
		}
	})
}
