// Package text prepares users' and servers' words for reading, matching and
// printing.
package text

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decoded reads r as UTF-8, or as the encoding that its byte-order mark names.
func Decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, utf.BOMOverride(transform.Nop))
}

// EscapeControls spells out the control characters that a terminal would obey.
// Tabs and line ends stay.
func EscapeControls(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for i, r := range s {
		switch {
		case r == '\n', r == '\t', r == '\r' && strings.HasPrefix(s[i+1:], "\n"), !unicode.IsControl(r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// Inert spells out every character that is not a visible one or a space, line ends included. So the text stays
// on one line, and a terminal obeys none of it.
func Inert(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// OneLine folds every run of white space into one space.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Clip cuts s to at most limit characters, marking the cut.
func Clip(s string, limit int) string {
	count := 0
	for i := range s {
		if count == limit {
			return s[:i] + "…"
		}
		count++
	}
	return s
}

// FirstSentence returns the opening of a description, on one short line. It
// passes over a Markdown heading that has text below it.
func FirstSentence(s string) string {
	const maxLength = 160
	s = strings.TrimSpace(s)
	if heading, body, found := strings.Cut(s, "\n"); found && strings.HasPrefix(heading, "#") {
		s = strings.TrimSpace(body)
	}
	paragraph, _, _ := strings.Cut(s, "\n\n")
	s = OneLine(Clip(paragraph, 4*maxLength))
	for i, r := range s {
		end := i + utf8.RuneLen(r)
		abbreviated := i >= 2 && s[i-2] == '.' // e.g. and i.e.
		isFullStop := strings.ContainsRune(".!?", r) && strings.HasPrefix(s[end:], " ") && !abbreviated
		if isFullStop || strings.ContainsRune("。！？", r) {
			return Clip(s[:end], maxLength)
		}
	}
	return Clip(s, maxLength)
}

// Quote returns s as one word of a POSIX shell.
func Quote(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:=@,+%", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Command returns words as a line that a shell reads back as those words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
