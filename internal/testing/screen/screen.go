// Package screen shows what a terminal would make of a program's output. It knows only the escape sequences that
// the product sends, and panics on another.
package screen

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Screen is a terminal's rows, with those that have scrolled out of sight.
type Screen struct {
	columns, height int
	// rows have a string for each column. The second column of a wide character is empty.
	rows [][]string
	// column equals columns if the next character will wrap.
	row, column int
	unfinished  string
}

// New returns an empty screen.
func New(columns, height int) *Screen {
	s := &Screen{columns: columns, height: height}
	s.rows = [][]string{s.blank(columns)}
	return s
}

func (s *Screen) blank(count int) []string { return slices.Repeat([]string{" "}, count) }

func (s *Screen) Write(p []byte) (int, error) {
	s.unfinished += string(p)
	for s.unfinished != "" {
		if !s.takeOne() {
			break
		}
	}
	return len(p), nil
}

// takeOne handles the next character or escape sequence, and reports false if only a part of it has come.
func (s *Screen) takeOne() bool {
	if s.unfinished[0] == '\x1b' {
		end := strings.IndexFunc(s.unfinished, unicode.IsLetter)
		if end < 0 {
			return false
		}
		s.obey(s.unfinished[len("\x1b["):end], s.unfinished[end])
		s.unfinished = s.unfinished[end+1:]
		return true
	}
	if !utf8.FullRuneInString(s.unfinished) {
		return false
	}
	r, size := utf8.DecodeRuneInString(s.unfinished)
	s.put(r)
	s.unfinished = s.unfinished[size:]
	return true
}

func (s *Screen) obey(parameter string, command byte) {
	switch command {
	case 'm', 'h', 'l': // Colours and modes.
	case 'A':
		count, _ := strconv.Atoi(parameter)
		s.row = max(s.row-count, len(s.rows)-s.height, 0)
	case 'J':
		for below := s.row + 1; below < len(s.rows); below++ {
			s.rows[below] = s.blank(s.columns)
		}
		fallthrough
	case 'K':
		from := min(s.column, s.columns-1)
		copy(s.rows[s.row][from:], s.blank(s.columns-from))
	default:
		panic("unknown escape sequence: " + parameter + string(command))
	}
}

func (s *Screen) put(r rune) {
	cells := []string{string(r)}
	switch kind := width.LookupRune(r).Kind(); {
	case r == '\r':
		s.column = 0
		return
	case r == '\n':
		s.moveDown()
		return
	case unicode.Is(unicode.Mn, r):
		s.rows[s.row][s.column-1] += string(r)
		return
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
		cells = append(cells, "")
	}
	if s.column+len(cells) > s.columns {
		s.column = 0
		s.moveDown()
	}
	s.column += copy(s.rows[s.row][s.column:], cells)
}

func (s *Screen) moveDown() {
	if s.row++; s.row == len(s.rows) {
		s.rows = append(s.rows, s.blank(s.columns))
	}
}

// String returns every row, without blanks at their ends.
func (s *Screen) String() string { return s.WithCursor("") }

// WithCursor is String with a mark before the column that the cursor is in.
func (s *Screen) WithCursor(mark string) string {
	var all strings.Builder
	for i, cells := range s.rows {
		if i == s.row {
			cells = slices.Insert(slices.Clone(cells), s.column, mark)
		}
		all.WriteString(strings.TrimRight(strings.Join(cells, ""), " ") + "\n")
	}
	return strings.TrimRight(all.String(), "\n") + "\n"
}
