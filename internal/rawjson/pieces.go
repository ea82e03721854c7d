package rawjson

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// This file reads valid JSON that is too large to copy. Package gjson copies a string twice whenever it meets one.

// stringEnd returns the length of the string literal that text starts with.
func stringEnd(text string) int {
	for end := 1; ; end++ {
		next := strings.IndexByte(text[end:], '"')
		if next < 0 {
			return len(text)
		}
		end += next
		backslashes := end - len(strings.TrimRight(text[:end], `\`))
		if backslashes%2 == 0 {
			return end + 1
		}
	}
}

// CutLongString takes the first string literal of at least minSize bytes out of a value, and returns it with
// what stands before and after it.
func CutLongString(value string, minSize int) (before, literal, after string, found bool) {
	for start := 0; len(value)-start >= minSize; start += len(literal) {
		next := strings.IndexByte(value[start:], '"')
		if next < 0 {
			break
		}
		start += next
		if literal = value[start:][:stringEnd(value[start:])]; len(literal) >= minSize {
			return value[:start], literal, value[start+len(literal):], true
		}
	}
	return value, "", "", false
}

// CompactPieces yields the parts of a value that lie between its white space.
func CompactPieces(value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i < len(value); i++ {
			if value[i] == '"' {
				i += stringEnd(value[i:]) - 1
			} else if value[i] <= ' ' {
				if i > start && !yield(value[start:i]) {
					return
				}
				start = i + 1
			}
		}
		if start < len(value) {
			yield(value[start:])
		}
	}
}

// Unescape yields the text of a string literal in pieces. All but the last have at least size bytes, and may end
// inside a character. Each overwrites the one before.
func Unescape(literal string, size int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		piece := make([]byte, 0, size+utf8.UTFMax)
		for rest := literal[1 : len(literal)-1]; rest != ""; {
			if rest[0] == '\\' {
				var r rune
				r, rest = cutEscape(rest)
				piece = utf8.AppendRune(piece, r)
			} else {
				plain, _, _ := strings.Cut(rest[:min(len(rest), size-len(piece))], `\`)
				piece, rest = append(piece, plain...), rest[len(plain):]
			}
			if len(piece) < size && rest != "" {
				continue
			}
			if !yield(piece) {
				return
			}
			piece = piece[:0]
		}
	}
}

// cutEscape returns the character of the escape that text starts with, and the rest of the text.
func cutEscape(text string) (r rune, rest string) {
	const unitSize = len(`\u0000`)
	if text[1] != 'u' {
		return rune("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, text[1])]), text[2:]
	}
	unit := func(escape string) rune {
		code, _ := strconv.ParseUint(escape[2:unitSize], 16, 16)
		return rune(code)
	}
	r, rest = unit(text), text[unitSize:]
	if utf16.IsSurrogate(r) && strings.HasPrefix(rest, `\u`) {
		if pair := utf16.DecodeRune(r, unit(rest)); pair != utf8.RuneError {
			return pair, rest[unitSize:]
		}
	}
	return r, rest
}
