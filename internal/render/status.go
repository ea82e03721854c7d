package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"mcp-cli/internal/text"
)

// Status shows a temporary line on a terminal, until anything else is printed.
func (s *Stream) Status(untrusted string) {
	if s.isPrompting {
		return
	}
	s.hasStatus = false // The new line overwrites the old, so Print need not clear it.
	s.Print("\r" + s.styled(Dim, s.Fit(s.Safe(text.OneLine(untrusted)))) + "\x1b[K")
	s.hasStatus = true
}

// Fit returns the start of a text as one row of the terminal, with its control characters escaped.
func (s *Stream) Fit(untrusted string) string {
	const maxRead = 4000 // It is more than any row shows.
	line := text.EscapeControls(text.OneLine(text.Clip(untrusted, maxRead)))
	return displaywidth.TruncateString(line, max(s.Width-1, 2), "…")
}

// Progress shows how far a server has come: as a bar on a terminal, and as a
// line elsewhere. A total of zero is unknown.
func (s *Stream) Progress(server string, done, total float64, message string) {
	const width = 20
	number := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	var amount string
	switch {
	case total > 0 && s.Terminal:
		share := min(max(done/total, 0), 1)
		filled := int(share * width)
		amount = fmt.Sprintf("[%s%s] %.0f%%", strings.Repeat("#", filled), strings.Repeat("-", width-filled), 100*share)
	case total > 0:
		amount = number(done) + "/" + number(total)
	case done > 0:
		amount = number(done)
	}
	line := text.OneLine(server + ": " + amount + " " + message)
	if s.Terminal {
		s.Status(line)
	} else {
		s.Line(line)
	}
}

// Prompt prints a question, and keeps Status off its line until EndPrompt.
func (s *Stream) Prompt(untrusted string) {
	s.Print(s.Paint(Bold, untrusted))
	s.isPrompting = true
}

// EndPrompt follows Prompt, once the answer has been typed.
func (s *Stream) EndPrompt() { s.isPrompting = false }

// ClearStatus removes the line that Status showed.
func (s *Stream) ClearStatus() {
	if s.hasStatus {
		s.hasStatus = false
		s.Print("\r\x1b[K")
	}
}
