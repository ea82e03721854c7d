package term

import (
	"bytes"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// line is the text that is being edited, split at the cursor. Its methods count in bytes, and a character is one
// as a reader counts them: with its accents, or a whole emoji.
type line struct {
	before []byte
	after  string
}

func (l *line) String() string { return string(l.before) + l.after }

func (l *line) isEmpty() bool { return len(l.before) == 0 && l.after == "" }

func (l *line) insert(text string) { l.before = append(l.before, text...) }

func (l *line) deleteBefore(length int) { l.before = l.before[:len(l.before)-length] }

func (l *line) moveLeft(length int) {
	l.after = string(l.before[len(l.before)-length:]) + l.after
	l.deleteBefore(length)
}

func (l *line) moveRight(length int) {
	l.insert(l.after[:length])
	l.after = l.after[length:]
}

// transpose swaps the characters around the cursor, or at the end of the line the last two.
func (l *line) transpose() {
	if len(l.before) == 0 {
		return
	}
	if l.after == "" {
		l.moveLeft(l.characterBefore())
	}
	first := string(l.before[len(l.before)-l.characterBefore():])
	l.deleteBefore(len(first))
	l.moveRight(l.characterAfter())
	l.insert(first)
}

func (l *line) characterBefore() (length int) {
	for characters := displaywidth.BytesGraphemes(l.before); characters.Next(); {
		length = len(characters.Value())
	}
	return length
}

func (l *line) characterAfter() int {
	if characters := displaywidth.StringGraphemes(l.after); characters.Next() {
		return len(characters.Value())
	}
	return 0
}

const blanks = " \t\n"

// wordBefore returns the length back to the start of a word.
func (l *line) wordBefore() int {
	return len(l.before) - (bytes.LastIndexAny(bytes.TrimRight(l.before, blanks), blanks) + 1)
}

// wordAfter returns the length up to the start of the next word.
func (l *line) wordAfter() int {
	end := strings.IndexAny(l.after, blanks)
	if end < 0 {
		return len(l.after)
	}
	return len(l.after) - len(strings.TrimLeft(l.after[end:], blanks))
}
