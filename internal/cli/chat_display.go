package cli

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/render"
	"mcp-cli/internal/text"
)

const (
	spinnerFrames   = `|/-\`
	spinnerInterval = 120 * time.Millisecond
)

// turnDisplay is the chat.Display of one turn: the answer on stdout, and all else on stderr.
type turnDisplay struct {
	console *term.Console
	// stopTurn is called once stdout fails.
	stopTurn  func()
	hidesText bool
	hasCalled bool
	closed    chan struct{}

	// mu guards the rest, and keeps the spinner from drawing in the middle of other output.
	mu sync.Mutex
	// markdown is nil if the answer is printed as it is. isMidLine is then set while its last line is open.
	markdown  *render.Markdown
	isMidLine bool
	// waitingSince is zero unless the spinner shows.
	waitingSince time.Time
}

// newTurnDisplay returns a display, which the caller closes.
func newTurnDisplay(cmd cmdline.Command, console *term.Console, stopTurn func()) *turnDisplay {
	d := &turnDisplay{console: console, stopTurn: stopTurn, hidesText: cmd.JSON, closed: make(chan struct{})}
	if console.Out.Terminal && !cmd.Output.Raw {
		d.markdown = render.NewMarkdown(console.Out, console.ClearStatus)
	}
	if console.ShowsStatus() {
		go d.spin()
	}
	return d
}

func (d *turnDisplay) spin() {
	ticker := time.NewTicker(spinnerInterval)
	defer ticker.Stop()
	for {
		select {
		case <-d.closed:
			return
		case <-ticker.C:
			d.mu.Lock()
			d.drawSpinner()
			d.mu.Unlock()
		}
	}
}

// drawSpinner also shows the end of the text that does not yet fill a row.
func (d *turnDisplay) drawSpinner() {
	if d.waitingSince.IsZero() {
		return
	}
	waited := time.Since(d.waitingSince)
	frame := string(spinnerFrames[int(waited/spinnerInterval)%len(spinnerFrames)])
	status := fmt.Sprintf("%s Thinking, %.0f s", frame, waited.Seconds())
	if d.markdown != nil {
		const reserved = len(" | ")
		if unprinted := d.markdown.Unprinted(d.console.Out.Width - reserved); unprinted != "" {
			status = unprinted + " " + frame
		}
	}
	d.console.Status(status)
}

func (d *turnDisplay) Wait() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.endText()
	d.waitingSince = time.Now()
	d.drawSpinner()
}

func (d *turnDisplay) Text(piece string) {
	if d.hidesText {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	out := d.console.Out
	if d.markdown != nil {
		d.markdown.Write(piece)
		d.drawSpinner()
	} else { // The text may reach the same terminal, where the spinner would overwrite its open line.
		d.waitingSince = time.Time{}
		d.console.ClearStatus()
		out.Print(out.Safe(piece))
		d.isMidLine = !strings.HasSuffix(piece, "\n")
	}
	if out.Err != nil {
		d.stopTurn()
	}
}

func (d *turnDisplay) Call(name, arguments string) {
	d.pause()
	d.hasCalled = true
	d.console.Note(func(s *render.Stream) {
		line := "→ " + name + " " + arguments
		if s.Terminal {
			line = s.Fit(line)
		}
		s.Print(s.Paint(render.Dim, text.Clip(text.OneLine(line), 200)) + "\n")
	})
}

func (d *turnDisplay) Result(outcome string, isError bool) {
	if !d.console.ShowsStatus() {
		return
	}
	style := render.Dim
	if isError {
		style = render.Yellow
	}
	d.console.Note(func(s *render.Stream) { s.Print(s.Paint(style, s.Fit("← "+outcome)) + "\n") })
}

func (d *turnDisplay) warn(message string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.endText()
	d.console.Warn(message)
}

func (d *turnDisplay) close() {
	d.pause()
	close(d.closed)
}

// pause ends the text and the spinner, so that others can use the terminal.
func (d *turnDisplay) pause() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waitingSince = time.Time{}
	d.endText()
}

// endText prints what is left of the text, and ends its line. The caller holds mu.
func (d *turnDisplay) endText() {
	d.console.ClearStatus()
	if d.markdown != nil {
		d.markdown.Flush()
	}
	if d.isMidLine {
		d.console.Out.Print("\n")
	}
	d.isMidLine = false
}
