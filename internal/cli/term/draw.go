package term

import (
	"fmt"
	"strings"

	"github.com/clipperhouse/displaywidth"
	xterm "golang.org/x/term"
)

const prompt = "> "

// visible keeps a paste on one line, with signs for its line ends and tabs.
func visible(text string) string { return strings.NewReplacer("\n", "␤", "\t", "␉").Replace(text) }

// rowStarts returns where each row starts in a text that the terminal wraps. A wide character that does not fit
// moves to the next row whole.
func rowStarts(text string, width int) []int {
	starts := []int{0}
	offset, column := 0, 0
	for characters := displaywidth.StringGraphemes(text); characters.Next(); {
		if column += characters.Width(); column > width {
			starts, column = append(starts, offset), characters.Width()
		}
		offset += len(characters.Value())
	}
	return starts
}

func (e *Editor) size() (width, height int) {
	width, height, _ = xterm.GetSize(int(e.console.In.Fd()))
	if width < 2 || height < 1 {
		return 80, 24
	}
	return width, height
}

// draw shows the line with its cursor. Of a line that is taller than the screen, it shows the rows up to the cursor's.
func (e *Editor) draw() {
	width, height := e.size()
	before := prompt + visible(string(e.line.before))
	whole := before + visible(e.line.after) + " " // The space is the cursor's place at the end.
	starts := append(rowStarts(whole, width), len(whole))
	cursorRow := 0
	for starts[cursorRow+1] <= len(before) {
		cursorRow++
	}
	firstRow := max(0, cursorRow+1-height)
	lastRow := min(len(starts)-2, firstRow+height-1)

	under := displaywidth.StringGraphemes(whole[len(before):])
	under.Next()
	erasure := e.erasure(width)
	e.drawn = before[starts[firstRow]:] + under.Value()

	// Printing the text up to the cursor again puts that right even where a terminal has other widths than ours.
	toCursor := before[starts[firstRow]:]
	if starts[cursorRow] == len(before) { // A terminal goes to the next row only for a character that belongs there.
		toCursor = e.drawn + "\r"
	}
	e.write(erasure + whole[starts[firstRow]:starts[lastRow+1]] + moveUp(lastRow-firstRow) + toCursor)
}

// replaceLineWith prints a text where the line was. The line is then drawn below it.
func (e *Editor) replaceLineWith(prepared string) {
	width, _ := e.size()
	e.write(e.erasure(width) + prepared + "\r\n")
	e.drawn = ""
}

// erasure returns what removes the line from the screen. It takes it that a terminal whose width has changed has
// wrapped the line anew.
func (e *Editor) erasure(width int) string {
	// The first row is erased on its own, since some terminals save the screen if all of it is erased at once.
	return moveUp(len(rowStarts(e.drawn, width))-1) + " \x1b[J\r\x1b[K"
}

// moveUp returns what moves the cursor to the start of an earlier row.
func moveUp(rows int) string {
	if rows == 0 {
		return "\r"
	}
	return fmt.Sprintf("\r\x1b[%dA", rows)
}
