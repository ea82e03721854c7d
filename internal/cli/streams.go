package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/render"
)

// Streams are the process's standard files.
type Streams struct{ In, Out, Err *os.File }

func newStream(file *os.File) *render.Stream {
	stream := &render.Stream{Writer: file, Terminal: term.IsTerminal(int(file.Fd())), Width: 80}
	if stream.Terminal {
		stream.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, _, _ := term.GetSize(int(file.Fd())); width > 0 {
			stream.Width = width
		}
	}
	return stream
}

// answer prints the one value of --json.
func (c *command) answer(value json.RawMessage) {
	c.out.JSON(value)
	c.answered = true
}

// answerOr prints the value with --json, and else the line.
func (c *command) answerOr(value json.RawMessage, line string) {
	if c.json {
		c.answer(value)
	} else {
		c.out.Line(line)
	}
}

// report prints a failure on stderr: only its first line if --json has the rest.
func (c *command) report(failure *fault.Error) {
	c.note(func(s *render.Stream) {
		if c.json {
			s.ErrorLine(failure)
		} else {
			s.Error(failure)
		}
	})
}

// note prints on stderr, from any goroutine.
func (c *command) note(write func(*render.Stream)) {
	c.noting.Lock()
	defer c.noting.Unlock()
	write(c.errOut)
}

func (c *command) notef(format string, args ...any) {
	c.note(func(s *render.Stream) { s.Line(fmt.Sprintf(format, args...)) })
}

func (c *command) warn(message string) { c.note(func(s *render.Stream) { s.Warning(message) }) }

// notes returns stderr as a writer that any goroutine may use.
func (c *command) notes() io.Writer { return noteWriter{c} }

type noteWriter struct{ *command }

func (w noteWriter) Write(p []byte) (int, error) {
	w.note(func(s *render.Stream) { s.Print(s.Safe(string(p))) })
	return len(p), nil
}
