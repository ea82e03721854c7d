// Package term is a command's standard streams, and the person who may sit at them: notes and warnings,
// prompts, and a line editor.
package term

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	xterm "golang.org/x/term"

	"mcp-cli/internal/ask"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/render"
	"mcp-cli/internal/text"
)

// Console is the standard streams of one command. Stderr may be used from any goroutine.
type Console struct {
	In *os.File
	// Out is stdout, which carries only the answer.
	Out *render.Stream
	// Started is when the command began.
	Started time.Time
	// HasAnswered is set once stdout has the value of --json, so that an error adds no second one.
	HasAnswered bool

	stdout    io.Writer
	interrupt interrupt
	keyboard  Keyboard
	errMu     sync.Mutex
	err       *render.Stream
}

// NewConsole returns a console. A stream that is a terminal gets colour and layout.
func NewConsole(in *os.File, out, err io.Writer) *Console {
	c := &Console{In: in, Out: newStream(out), err: newStream(err), stdout: out, Started: time.Now()}
	c.Out.Writer = c.interruptible(out)
	c.err.Writer = c.interruptible(err)
	c.err.QuotesLabels = true
	c.keyboard.console = c
	return c
}

func newStream(w io.Writer) *render.Stream {
	stream := &render.Stream{Writer: w, Width: 80}
	file, isFile := w.(*os.File)
	if !isFile || !IsTerminal(file) {
		return stream
	}
	stream.Terminal = true
	stream.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if width, _, _ := xterm.GetSize(int(file.Fd())); width > 0 {
		stream.Width = width
	}
	return stream
}

// IsTerminal reports whether a file is a terminal.
func IsTerminal(file *os.File) bool { return xterm.IsTerminal(int(file.Fd())) }

// Remeasure takes up a change in the terminal's width.
func (c *Console) Remeasure() {
	if width, _, _ := xterm.GetSize(int(c.In.Fd())); width > 0 {
		c.Out.Width = width
		c.Note(func(s *render.Stream) { s.Width = width })
	}
}

// ShowsStatus reports whether stderr is a terminal, where a line of status can be redrawn.
func (c *Console) ShowsStatus() bool { return c.err.Terminal }

// Person returns whoever sits at the terminal, or nil.
func (c *Console) Person() ask.Terminal {
	if !c.err.Terminal || !IsTerminal(c.In) {
		return nil
	}
	return &c.keyboard
}

// Answer prints the one value of --json.
func (c *Console) Answer(value json.RawMessage) {
	c.Out.JSON(value)
	c.HasAnswered = true
}

// AnswerOr prints the value if asJSON is set, and otherwise the line.
func (c *Console) AnswerOr(asJSON bool, value json.RawMessage, line string) {
	if asJSON {
		c.Answer(value)
	} else {
		c.Out.Line(line)
	}
}

// Report prints a failure on stderr. With asJSON that is only its first line, since stdout has the rest.
func (c *Console) Report(asJSON bool, failure *fault.Error) {
	c.Note(func(s *render.Stream) {
		if asJSON {
			s.ErrorLine(failure)
		} else {
			s.Error(failure)
		}
	})
}

// Note runs write with stderr to itself.
func (c *Console) Note(write func(*render.Stream)) {
	c.errMu.Lock()
	defer c.errMu.Unlock()
	write(c.err)
}

// Notef prints a line on stderr.
func (c *Console) Notef(format string, args ...any) {
	c.Note(func(s *render.Stream) { s.Line(fmt.Sprintf(format, args...)) })
}

// Warn prints something that the command got past.
func (c *Console) Warn(message string) { c.Note(func(s *render.Stream) { s.Warning(message) }) }

// Status shows a line on a terminal's stderr until anything else is printed there. Elsewhere it does nothing.
func (c *Console) Status(line string) {
	if c.ShowsStatus() {
		c.Note(func(s *render.Stream) { s.Status(line) })
	}
}

// ClearStatus removes the line of status or progress, if there is one.
func (c *Console) ClearStatus() { c.Note((*render.Stream).ClearStatus) }

// Notes returns stderr as a writer, for text that is not ours.
func (c *Console) Notes() io.Writer { return noteWriter{c} }

type noteWriter struct{ console *Console }

func (w noteWriter) Write(p []byte) (int, error) {
	w.console.Note(func(s *render.Stream) { s.Print(text.QuoteLabelsInPart(s.Safe(string(p)))) })
	return len(p), nil
}
