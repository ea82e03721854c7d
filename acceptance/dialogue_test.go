//go:build unix

package acceptance

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	testscreen "mcp-cli/internal/testing/screen"
)

const (
	terminalRows = 24
	// maxPromptWait only turns a prompt that never comes into a failure.
	maxPromptWait = time.Minute
)

// terminalOutput is what a program has written to its terminal.
type terminalOutput interface {
	io.Writer
	fmt.Stringer
	// takePrompt reports whether a prompt is there to be answered.
	takePrompt(prompt string) bool
}

// rawOutput has every byte. A prompt must come after the last one that was answered.
type rawOutput struct {
	strings.Builder
	answeredUpTo int
}

func (t *rawOutput) String() string { return strings.ReplaceAll(t.Builder.String(), "\r\n", "\n") }

func (t *rawOutput) takePrompt(prompt string) bool {
	isThere := strings.Contains(t.Builder.String()[t.answeredUpTo:], prompt)
	if isThere {
		t.answeredUpTo = t.Len()
	}
	return isThere
}

// screenOutput has what a person sees. A prompt may have a ▮ where the cursor must be.
type screenOutput struct{ *testscreen.Screen }

func (t screenOutput) takePrompt(prompt string) bool {
	return strings.Contains(t.WithCursor("▮"), prompt)
}

// typeAtPrompts plays the dialogue until the program closes the terminal.
func typeAtPrompts(terminal *os.File, shown terminalOutput, dialogue []step, program *os.Process) {
	overdue := time.AfterFunc(maxPromptWait, func() { _ = program.Kill() })
	defer overdue.Stop()
	buffer := make([]byte, 4096)
	for {
		if len(dialogue) == 0 {
			overdue.Stop()
		}
		count, err := terminal.Read(buffer)
		_, _ = shown.Write(buffer[:count])
		if err != nil {
			break
		}
		if len(dialogue) > 0 && shown.takePrompt(dialogue[0].prompt) {
			dialogue[0].play(terminal, program)
			dialogue = dialogue[1:]
			overdue.Reset(maxPromptWait)
		}
	}
	if len(dialogue) > 0 {
		exitOn(fmt.Errorf("no prompt %q in:\n%s", dialogue[0].prompt, shown))
	}
}

// play types the step's keys, or else the key or signal that they name.
func (s step) play(terminal *os.File, program *os.Process) {
	if signal := unix.SignalNum(s.keys); signal != 0 {
		_ = program.Signal(signal)
		return
	}
	named := map[string]string{"^C": "\x03", "^D": "\x04"}
	_, _ = terminal.WriteString(cmp.Or(named[s.keys], s.keys+s.ending))
}
