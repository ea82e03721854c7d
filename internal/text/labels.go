package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// labels start the lines in which we speak, and which agents act on. They are in lower case, without spaces.
var labels = [...]string{"error[", "suggestion:", "details:", "fix:", "warning:"}

const quoteMark = "> "

// lineEnds holds every character that some reader takes for the end of a line.
const lineEnds = "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029"

// QuoteLabels keeps foreign text from passing for ours. It puts "> " before each line that starts like one of our
// labels, such as "Suggestion:", and spells out the controls that could redraw a line. Other text stays as it is.
func QuoteLabels(s string) string { return markLabels(s, quoteMark, false) }

// QuoteLabelsInPart is QuoteLabels for text that more may follow. It also quotes a last line that could yet
// become a label.
func QuoteLabelsInPart(s string) string { return markLabels(s, quoteMark, true) }

// QuoteLabelsInCommand is QuoteLabels for a line from Command, which ends lines only inside single quotes.
// Its mark is a pair of those, so a shell still reads the same words.
func QuoteLabelsInCommand(s string) string { return markLabels(s, "''", false) }

// CutLine splits s after its first line end of any kind.
func CutLine(s string) (line, rest string) {
	for i, r := range s {
		if (r < ' ' || r > '~') && strings.ContainsRune(lineEnds, r) {
			end := i + utf8.RuneLen(r)
			return s[:end], s[end:]
		}
	}
	return s, ""
}

func markLabels(s, mark string, mayContinue bool) string {
	s = EscapeRedraws(s)
	var out strings.Builder
	copied := 0
	for start := 0; start < len(s); {
		line, _ := CutLine(s[start:])
		last, _ := utf8.DecodeLastRuneInString(line)
		isOpen := mayContinue && !strings.ContainsRune(lineEnds, last)
		if startsLikeLabel(line, isOpen) {
			out.WriteString(s[copied:start])
			out.WriteString(mark)
			copied = start
		}
		start += len(line)
	}
	if out.Len() == 0 {
		return s
	}
	out.WriteString(s[copied:])
	return out.String()
}

// startsLikeLabel compares what can be seen of a line with each label. For an open line, a label's start is enough.
func startsLikeLabel(line string, isOpen bool) bool {
	for _, label := range labels {
		matched, isExhausted := matchVisible(line, label)
		if matched == len(label) || isOpen && isExhausted && matched > 0 {
			return true
		}
	}
	return false
}

// matchVisible counts the characters of label that line seems to start with, and reports whether it has no more.
func matchVisible(line, label string) (matched int, isExhausted bool) {
	for line != "" && matched < len(label) {
		r, size := utf8.DecodeRuneInString(line)
		switch {
		case r == escape:
			size = max(colorLength(line), size)
		case isInvisible(r):
		case resembles(r, label[matched]):
			matched++
		default:
			return matched, false
		}
		line = line[size:]
	}
	return matched, line == ""
}

func isInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' ' || r == '\x7f'
	}
	const blankBraille = '\u2800'
	if r == blankBraille || r == utf8.RuneError || !unicode.IsPrint(r) {
		return true
	}
	return unicode.In(r, unicode.Mark, unicode.Other_Default_Ignorable_Code_Point)
}

// resembles reports whether r may be read as an ASCII character. Unicode has too many lookalikes to list, so
// any letter with case may pass for a letter, and any sign for a sign.
func resembles(r rune, ascii byte) bool {
	if r < utf8.RuneSelf {
		return unicode.ToLower(r) == rune(ascii)
	}
	if unicode.IsLetter(rune(ascii)) {
		return unicode.In(r, unicode.Upper, unicode.Lower)
	}
	return unicode.In(r, unicode.Punct, unicode.Symbol, unicode.Lm)
}

const escape = '\x1b'

// colorLength returns the length of the escape sequence for colours (SGR) that s starts with, or 0.
func colorLength(s string) int {
	parameters, isSequence := strings.CutPrefix(s, "\x1b[")
	rest := strings.TrimLeft(parameters, "0123456789;:")
	if !isSequence || !strings.HasPrefix(rest, "m") {
		return 0
	}
	return len(s) - len(rest) + 1
}

// EscapeRedraws spells out the controls that move the cursor or reverse text. Colours and line ends stay.
func EscapeRedraws(s string) string {
	const redraws = "\b\x1b\u009b\u202e"
	var out strings.Builder
	for {
		i := strings.IndexAny(s, redraws)
		if i < 0 && out.Len() == 0 {
			return s
		}
		if i < 0 {
			return out.String() + s
		}
		if length := colorLength(s[i:]); length > 0 {
			out.WriteString(s[:i+length])
			s = s[i+length:]
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		fmt.Fprintf(&out, `%s\u%04x`, s[:i], r)
		s = s[i+size:]
	}
}
