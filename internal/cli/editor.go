package cli

import (
	"context"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"mcp-cli/internal/text"
)

// A paste stays on one line, to edit and to recall, with these for its line ends and tabs.
const pastedNewline, pastedTab = "␤", "␉"

// editor reads lines with editing, history and completion.
type editor struct {
	io.Writer
	ctx         context.Context
	keyboard    *keyboard
	in          int
	terminal    *term.Terminal
	completions func(ctx context.Context, word string) []string
	// recent is the last keys, to find the marks around a paste.
	recent    string
	isPasting bool
}

func newEditor(ctx context.Context, keys *keyboard, streams Streams, completions func(context.Context, string) []string) *editor {
	e := &editor{Writer: streams.Err, ctx: ctx, keyboard: keys, in: int(streams.In.Fd()), completions: completions}
	e.terminal = term.NewTerminal(e, "> ")
	e.terminal.AutoCompleteCallback = e.press
	return e
}

// line leaves the terminal as it found it.
func (e *editor) line() (string, error) {
	state, err := term.MakeRaw(e.in)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(e.in, state) }()
	if width, height, _ := term.GetSize(e.in); width > 0 {
		_ = e.terminal.SetSize(width, height)
	}
	e.terminal.SetBracketedPasteMode(true)
	defer e.terminal.SetBracketedPasteMode(false)
	line, err := e.terminal.ReadLine()
	if err != nil {
		_, _ = io.WriteString(e, "\r\n")
	}
	return strings.NewReplacer(pastedNewline, "\n", pastedTab, "\t").Replace(line), err
}

// Read gives term.Terminal its keys. It would take Ctrl-C for the end of input,
// and a pasted line end for Enter.
func (e *editor) Read(p []byte) (int, error) {
	const ctrlC, eraseLine, pasteStart, pasteEnd = "\x03", "\x05\x15", "\x1b[200~", "\x1b[201~"
	typed, err := e.keyboard.key(e.ctx)
	if err != nil {
		return 0, err
	}
	key := string([]byte{typed})
	e.recent = e.recent[max(0, len(e.recent)+1-len(pasteStart)):] + key
	switch {
	case e.recent == pasteStart || e.recent == pasteEnd:
		e.isPasting = e.recent == pasteStart
	case !e.isPasting && key == ctrlC:
		e.say("Ctrl-D or /exit ends the chat.")
		key = eraseLine
	case !e.isPasting: // It passes over tmux's Home and End, and Ctrl with an arrow, so a key that it knows follows.
		sequence := e.recent[max(0, strings.LastIndexByte(e.recent, '\x1b')):]
		key += map[string]string{"\x1b[1~": "\x01", "\x1b[4~": "\x05", "\x1b[1;5D": "\x1b[1;3D", "\x1b[1;5C": "\x1b[1;3C"}[sequence]
	case strings.HasSuffix(e.recent, "\r\n"):
		key = ""
	case key == "\r" || key == "\n":
		key = pastedNewline
	case key == "\t":
		key = pastedTab
	}
	return copy(p, key), nil
}

// say prints above the line that is being edited.
func (e *editor) say(untrusted string) {
	_, _ = e.terminal.Write([]byte(text.EscapeControls(untrusted) + "\n"))
}

// press sees each key that term.Terminal has no use for but to insert it. That
// drops keys while the line has exactly stuckAt characters, so we insert that one.
func (e *editor) press(line string, at int, key rune) (string, int, bool) {
	const stuckAt = 4096
	switch {
	case key == '\t':
		return e.complete(line, at)
	case key >= ' ' && utf8.ValidRune(key) && utf8.RuneCountInString(line) == stuckAt:
		return line[:at] + string(key) + line[at:], at + utf8.RuneLen(key), true
	}
	return "", 0, false
}

func (e *editor) complete(line string, at int) (string, int, bool) {
	start := strings.LastIndexByte(line[:at], ' ') + 1
	if start > 0 && strings.HasPrefix(line[start:], "/") {
		return "", 0, false
	}
	ctx, cancel := context.WithTimeout(e.ctx, 2*time.Second) // No key works meanwhile. A slow list goes on for the next Tab.
	defer cancel()
	found := e.completions(ctx, line[start:at])
	if len(found) == 0 {
		return "", 0, false
	}
	common := found[0] + " "
	for _, other := range found[1:] {
		for !strings.HasPrefix(other, common) {
			common = common[:len(common)-1]
		}
	}
	if common = text.EscapeControls(strings.ToValidUTF8(common, "")); common == line[start:at] {
		e.say(text.JoinFirst(found))
	}
	return line[:start] + common + line[at:], start + len(common), true
}
