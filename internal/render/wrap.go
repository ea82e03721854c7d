package render

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// maxCells bounds a row, even if it has no place to break.
const maxCells = 4096

// wrapper breaks styled text into rows of a terminal, between words or wide characters.
type wrapper struct {
	out   *Stream
	print func(prepared string)
	// prefix starts the row under way, and nextPrefix each later one.
	prefix, nextPrefix string
	// isEndless keeps the text in cells, up to maxCells, and prints nothing.
	isEndless bool

	// cells are the row under way, and width is theirs.
	cells []cell
	width int
	// breakAt is the number of cells before the last place where the row may break, or 0.
	breakAt int
}

// cell is one character as a reader counts them, with its accents.
type cell struct {
	text  string
	width int
	style Style
}

// add takes text without control characters, other than tabs.
func (w *wrapper) add(text string, style Style) {
	for characters := displaywidth.StringGraphemes(strings.ReplaceAll(text, "\t", " ")); characters.Next(); {
		w.addCell(cell{characters.Value(), characters.Width(), style})
	}
}

func (w *wrapper) addCell(next cell) {
	if len(w.cells) == maxCells {
		if w.isEndless {
			return
		}
		w.end()
	}
	if len(w.cells) == 0 && next.text == " " {
		return
	}
	if len(w.cells) > 0 && mayBreakBetween(w.cells[len(w.cells)-1], next) {
		w.breakAt = len(w.cells)
	}
	w.cells = append(w.cells, next)
	w.width += next.width
	// A word that is longer than a row is left for the terminal to wrap, so that a URL stays whole.
	isFull := w.width+displaywidth.String(w.prefix) >= w.out.Width && next.text != " "
	if isFull && w.breakAt > 0 && !w.isEndless {
		w.printUpTo(w.breakAt)
	}
}

func mayBreakBetween(before, after cell) bool {
	const closing = "。，、；：！？）」』"
	if after.text == " " || strings.Contains(closing, after.text) {
		return false
	}
	return before.text == " " || before.width > 1 || after.width > 1
}

// end prints the last row.
func (w *wrapper) end() { w.printUpTo(len(w.cells)) }

func (w *wrapper) printUpTo(count int) {
	row := w.cells[:count]
	for _, printed := range row {
		w.width -= printed.width
	}
	for len(row) > 0 && row[len(row)-1].text == " " {
		row = row[:len(row)-1]
	}
	w.print(strings.TrimRight(w.prefix+w.paint(row), " "))
	w.cells, w.breakAt, w.prefix = slices.Delete(w.cells, 0, count), 0, w.nextPrefix
}

func (w *wrapper) paint(cells []cell) string {
	var painted, run strings.Builder
	for i, c := range cells {
		run.WriteString(c.text)
		if i+1 == len(cells) || cells[i+1].style != c.style {
			painted.WriteString(w.out.styled(c.style, run.String()))
			run.Reset()
		}
	}
	return painted.String()
}

// unprinted returns the end of the row under way, without styles.
func (w *wrapper) unprinted() string {
	var row strings.Builder
	row.WriteString(w.prefix)
	for _, c := range w.cells[max(0, len(w.cells)-w.out.Width):] {
		row.WriteString(c.text)
	}
	return row.String()
}
