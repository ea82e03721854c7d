package term

import (
	"context"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	xterm "golang.org/x/term"

	"mcp-cli/internal/render"
	"mcp-cli/internal/text"
)

// A paste stays on one line, to edit and to recall, with these for its line ends and tabs.
const pastedNewline, pastedTab = "␤", "␉"

// The keys and escape sequences that the editor acts on itself.
const (
	ctrlC      = "\x03"
	eraseLine  = "\x05\x15"
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// Editor reads lines from a person, with editing, history and completion.
type Editor struct {
	ctx         context.Context
	console     *Console
	terminal    *xterm.Terminal
	completions func(ctx context.Context, word string) []string
	// recentKeys are the last few bytes, to find escape sequences.
	recentKeys string
	isPasting  bool
}

// NewEditor returns an editor that reads until ctx ends. Tab offers what completions returns for a word.
func (c *Console) NewEditor(ctx context.Context, completions func(context.Context, string) []string) *Editor {
	e := &Editor{ctx: ctx, console: c, completions: completions}
	e.terminal = xterm.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyReader{e}, rawStderr{c}}, "> ")
	e.terminal.AutoCompleteCallback = e.onKey
	return e
}

// ReadLine returns the next line, and leaves the terminal as it found it.
func (e *Editor) ReadLine() (string, error) {
	in := int(e.console.In.Fd())
	state, err := xterm.MakeRaw(in)
	if err != nil {
		return "", err
	}
	defer func() { _ = xterm.Restore(in, state) }()
	if width, height, _ := xterm.GetSize(in); width > 0 {
		_ = e.terminal.SetSize(width, height)
	}
	e.terminal.SetBracketedPasteMode(true)
	defer e.terminal.SetBracketedPasteMode(false)
	line, err := e.terminal.ReadLine()
	if err != nil {
		_, _ = io.WriteString(rawStderr{e.console}, "\r\n")
	}
	return strings.NewReplacer(pastedNewline, "\n", pastedTab, "\t").Replace(line), err
}

// rawStderr writes the editor's own escape sequences, in turn with other writers of stderr.
type rawStderr struct{ console *Console }

func (w rawStderr) Write(p []byte) (n int, err error) {
	w.console.Note(func(s *render.Stream) { n, err = s.Writer.Write(p) })
	return n, err
}

// keyReader gives x/term its keys, less those that it would misread.
type keyReader struct{ *Editor }

func (r keyReader) Read(p []byte) (int, error) {
	typed, err := r.console.keyboard.nextKey(r.ctx)
	if err != nil {
		return 0, err
	}
	key := string([]byte{typed})
	r.recentKeys = r.recentKeys[max(0, len(r.recentKeys)+1-len(pasteStart)):] + key
	switch {
	case r.recentKeys == pasteStart || r.recentKeys == pasteEnd:
		r.isPasting = r.recentKeys == pasteStart
	case r.isPasting:
		key = r.pastedKey(key)
	case key == ctrlC: // x/term would take it for the end of input.
		r.printAbove("Ctrl-D or /exit ends the chat.")
		key = eraseLine
	default:
		key += knownEquivalent(r.recentKeys[max(0, strings.LastIndexByte(r.recentKeys, '\x1b')):])
	}
	return copy(p, key), nil
}

// pastedKey keeps a pasted line end from acting as Enter, and a tab from completing.
func (e *Editor) pastedKey(key string) string {
	switch {
	case strings.HasSuffix(e.recentKeys, "\r\n"):
		return ""
	case key == "\r" || key == "\n":
		return pastedNewline
	case key == "\t":
		return pastedTab
	}
	return key
}

// knownEquivalent returns a key that x/term knows for one that it skips: tmux's Home and End, and Ctrl with an arrow.
func knownEquivalent(sequence string) string {
	return map[string]string{
		"\x1b[1~": "\x01", "\x1b[4~": "\x05", "\x1b[1;5D": "\x1b[1;3D", "\x1b[1;5C": "\x1b[1;3C",
	}[sequence]
}

// printAbove prints above the line that is being edited.
func (e *Editor) printAbove(untrusted string) {
	_, _ = e.terminal.Write([]byte(e.console.err.Safe(untrusted) + "\n"))
}

// onKey sees each key that x/term would insert, and returns the new line and cursor if it handles the key itself.
func (e *Editor) onKey(line string, cursor int, key rune) (string, int, bool) {
	// x/term drops keys while the line has exactly this many characters.
	const droppingLength = 4096
	switch {
	case key == '\t':
		return e.complete(line, cursor)
	case key >= ' ' && utf8.ValidRune(key) && utf8.RuneCountInString(line) == droppingLength:
		return line[:cursor] + string(key) + line[cursor:], cursor + utf8.RuneLen(key), true
	}
	return "", 0, false
}

func (e *Editor) complete(line string, cursor int) (string, int, bool) {
	start := strings.LastIndexByte(line[:cursor], ' ') + 1
	word := line[start:cursor]
	if start > 0 && strings.HasPrefix(line[start:], "/") { // Only a line's first word can be a prompt.
		return "", 0, false
	}
	// No key works meanwhile. A slow list goes on for the next Tab.
	ctx, cancel := context.WithTimeout(e.ctx, 2*time.Second)
	defer cancel()
	found := e.completions(ctx, word)
	if len(found) == 0 {
		return "", 0, false
	}
	common := found[0] + " "
	for _, other := range found[1:] {
		for !strings.HasPrefix(other, common) {
			common = common[:len(common)-1]
		}
	}
	common = text.EscapeControls(strings.ToValidUTF8(common, ""))
	if common == word {
		e.printAbove(text.JoinFirst(found))
	}
	return line[:start] + common + line[cursor:], start + len(common), true
}
