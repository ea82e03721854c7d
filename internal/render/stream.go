// Package render lays out listings, definitions and errors: few tokens in a
// pipe, and for the eye on a terminal.
package render

import (
	"bufio"
	"cmp"
	"io"
	"strings"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// Stream is stdout or stderr, with what is known of its terminal. After a failed write it prints nothing more.
type Stream struct {
	Writer io.Writer
	// Terminal makes control characters harmless and lays text out for Width.
	Terminal bool
	Color    bool
	Width    int
	// QuotesLabels keeps untrusted lines from passing for our errors and warnings. It is for stderr.
	QuotesLabels bool
	// Err is the first failure to write.
	Err error

	hasStatus, isPrompting bool
}

// Style is a parameter of the terminal's escape sequence for colours (SGR).
type Style string

// The styles in use.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Italic Style = "3"
	Struck Style = "9"
	Red    Style = "1;31"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Buffer gathers what is printed into few writes, until release is called.
func (s *Stream) Buffer() (release func()) {
	original := s.Writer
	buffered := bufio.NewWriterSize(original, 32<<10)
	s.Writer = buffered
	return func() {
		s.Writer = original
		s.Err = cmp.Or(s.Err, buffered.Flush())
	}
}

// Bytes prints data as it is.
func (s *Stream) Bytes(data []byte) {
	s.ClearStatus()
	if s.Err == nil {
		_, s.Err = s.Writer.Write(data)
	}
}

// Print prints text that Safe or Paint has prepared.
func (s *Stream) Print(prepared string) {
	s.ClearStatus()
	if s.Err == nil {
		_, s.Err = io.WriteString(s.Writer, prepared)
	}
}

// Safe returns a server's or a user's text, with control characters escaped if it goes to a terminal,
// and our labels quoted if the stream does that.
func (s *Stream) Safe(untrusted string) string {
	if s.QuotesLabels {
		return text.QuoteLabels(s.escape(untrusted))
	}
	return s.escape(untrusted)
}

func (s *Stream) escape(untrusted string) string {
	if s.Terminal {
		return text.EscapeControls(untrusted)
	}
	return untrusted
}

// Paint is Safe with a style.
func (s *Stream) Paint(style Style, untrusted string) string {
	return s.styled(style, s.Safe(untrusted))
}

func (s *Stream) styled(style Style, prepared string) string {
	if !s.Color || prepared == "" || style == "" {
		return prepared
	}
	return "\x1b[" + string(style) + "m" + prepared + "\x1b[0m"
}

// Line prints any text, and ends its last line.
func (s *Stream) Line(untrusted string) {
	const maxCopied = 4 << 10 // Up to here, a copy costs less than a second write.
	line := s.Safe(untrusted)
	switch {
	case strings.HasSuffix(line, "\n"):
		s.Print(line)
	case len(line) <= maxCopied:
		s.Print(line + "\n")
	default:
		s.Print(line)
		s.Print("\n")
	}
}

// JSON prints one value: compact in a pipe, and indented on a terminal.
func (s *Stream) JSON(value []byte) {
	const maxCopied = 1 << 20
	switch {
	case s.Terminal:
	case len(value) <= maxCopied:
		s.Bytes(append(pretty.Ugly(value), '\n'))
		return
	default:
		defer s.Buffer()()
		for piece := range rawjson.CompactPieces(rawjson.Text(value)) {
			s.Print(piece)
		}
		s.Print("\n")
		return
	}
	value = []byte(text.EscapeControls(string(rawjson.Indent(value, nil))))
	if s.Color {
		value = pretty.Color(value, nil)
	}
	s.Bytes(value)
}
