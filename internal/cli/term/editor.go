package term

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	xterm "golang.org/x/term"

	"mcp-cli/internal/render"
	"mcp-cli/internal/text"
)

const (
	escape     = "\x1b"
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	// maxCompletionWait is short, since no key works meanwhile. A slow list goes on for the next Tab.
	maxCompletionWait = 2 * time.Second
)

// Editor reads lines from a person, with editing, history and completion.
type Editor struct {
	ctx         context.Context
	console     *Console
	completions func(ctx context.Context, line string) []string
	history     []string

	line line
	// drafts are the history and the new line, each as it has been edited. recalled is the index of line.
	drafts   []string
	recalled int
	// drawn is the text on the screen up to the cursor, with the character under it.
	drawn string
}

// NewEditor returns an editor that reads until ctx ends. Tab offers what completions returns for the last word of
// the text before the cursor.
func (c *Console) NewEditor(ctx context.Context, completions func(context.Context, string) []string) *Editor {
	return &Editor{ctx: ctx, console: c, completions: completions}
}

// ReadLine returns the next line, and leaves the terminal as it found it.
func (e *Editor) ReadLine() (string, error) {
	in := int(e.console.In.Fd())
	state, err := xterm.MakeRaw(in)
	if err != nil {
		return "", err
	}
	defer func() { _ = xterm.Restore(in, state) }()
	e.write("\x1b[?2004h") // The terminal then marks pastes.
	defer e.write("\x1b[?2004l")

	e.line, e.drafts, e.recalled = line{}, append(slices.Clone(e.history), ""), len(e.history)
	err = e.edit()
	typed := e.line.String()
	e.replaceLineWith(prompt + visible(typed))
	if err != nil {
		return "", err
	}
	if strings.TrimSpace(typed) != "" {
		e.history = slices.Compact(append(e.history, typed))
	}
	return typed, nil
}

// edit handles keys until Enter. Ctrl-D on an empty line is io.EOF.
func (e *Editor) edit() error {
	for {
		if len(e.console.keyboard.unread) == 0 { // Keys that came together are drawn together.
			e.draw()
		}
		key, err := e.readKey()
		switch {
		case err != nil:
			return err
		case key == "\r", key == "\n":
			return nil
		case key == "\x04" && e.line.isEmpty():
			return io.EOF
		case key == pasteStart:
			err = e.readPaste()
		default:
			e.press(key)
		}
		if err != nil {
			return err
		}
	}
}

// press handles a key of readline's, in each form that terminals send it.
func (e *Editor) press(key string) {
	l := &e.line
	switch key {
	case "\x01", "\x1b[H", "\x1bOH", "\x1b[1~", "\x1b[7~": // Ctrl-A, Home
		l.moveLeft(len(l.before))
	case "\x05", "\x1b[F", "\x1bOF", "\x1b[4~", "\x1b[8~": // Ctrl-E, End
		l.moveRight(len(l.after))
	case "\x02", "\x1b[D", "\x1bOD": // Ctrl-B, Left
		l.moveLeft(l.characterBefore())
	case "\x06", "\x1b[C", "\x1bOC": // Ctrl-F, Right
		l.moveRight(l.characterAfter())
	case "\x1bb", "\x1b[1;3D", "\x1b[1;5D": // Alt-B, Alt-Left, Ctrl-Left
		l.moveLeft(l.wordBefore())
	case "\x1bf", "\x1b[1;3C", "\x1b[1;5C": // Alt-F, Alt-Right, Ctrl-Right
		l.moveRight(l.wordAfter())
	case "\x7f", "\x08": // Backspace
		l.deleteBefore(l.characterBefore())
	case "\x04", "\x1b[3~": // Ctrl-D, Delete
		l.after = l.after[l.characterAfter():]
	case "\x17", "\x1b\x7f": // Ctrl-W, Alt-Backspace
		l.deleteBefore(l.wordBefore())
	case "\x15": // Ctrl-U
		l.before = nil
	case "\x0b": // Ctrl-K
		l.after = ""
	case "\x14": // Ctrl-T
		l.transpose()
	case "\x10", "\x1b[A", "\x1bOA": // Ctrl-P, Up
		e.recall(e.recalled - 1)
	case "\x0e", "\x1b[B", "\x1bOB": // Ctrl-N, Down
		e.recall(e.recalled + 1)
	case "\x0c": // Ctrl-L
		e.write("\x1b[H\x1b[2J")
		e.drawn = ""
	case "\x03": // Ctrl-C
		e.line = line{}
		e.replaceLineWith("Ctrl-D or /exit ends the chat.")
	case "\t":
		e.complete()
	default:
		if isCharacter(key) {
			l.insert(key)
		}
	}
}

func isCharacter(key string) bool {
	return utf8.ValidString(key) && !strings.ContainsFunc(key, unicode.IsControl)
}

// readKey returns one character, or one escape sequence.
func (e *Editor) readKey() (string, error) {
	var key []byte
	for !isWholeKey(key) {
		next, err := e.console.keyboard.nextKey(e.ctx)
		if err != nil {
			return "", err
		}
		if next < ' ' { // Such as Enter after a lone Escape: it is part of no sequence.
			key = key[:0]
		}
		key = append(key, next)
	}
	return string(key), nil
}

func isWholeKey(key []byte) bool {
	sequence, isEscaped := strings.CutPrefix(string(key), escape)
	switch {
	case !isEscaped:
		return utf8.FullRune(key)
	case strings.HasPrefix(sequence, "["), strings.HasPrefix(sequence, "O"):
		const maxLength = 32
		return len(sequence) > 1 && sequence[len(sequence)-1] >= '@' || len(sequence) > maxLength
	}
	return utf8.FullRuneInString(sequence)
}

// readPaste inserts a paste, in which a line end is no Enter, and a tab completes nothing.
func (e *Editor) readPaste() error {
	for previous := ""; ; {
		key, err := e.readKey()
		switch {
		case err != nil, key == pasteEnd:
			return err
		case key == "\n" && previous == "\r":
		case key == "\r", key == "\n":
			e.line.insert("\n")
		case key == "\t", isCharacter(key):
			e.line.insert(key)
		}
		previous = key
	}
}

func (e *Editor) recall(nth int) {
	if nth < 0 || nth >= len(e.drafts) {
		return
	}
	e.drafts[e.recalled] = e.line.String()
	e.line, e.recalled = line{before: []byte(e.drafts[nth])}, nth
}

// complete extends the word before the cursor as far as its completions agree. If that adds nothing, it lists them.
func (e *Editor) complete() {
	before := string(e.line.before)
	word := before[strings.LastIndexByte(before, ' ')+1:]
	ctx, cancel := context.WithTimeout(e.ctx, maxCompletionWait)
	defer cancel()
	found := slices.DeleteFunc(e.completions(ctx, before), func(one string) bool { return !isCharacter(one) })
	if len(found) == 0 {
		return
	}
	common := commonPrefix(found)
	switch {
	case len(found) == 1 && !strings.HasSuffix(common, "="):
		common += " "
	case len(found) > 1 && (common == word || !strings.HasPrefix(common, word) || strings.Contains(common, " ")):
		e.replaceLineWith(text.JoinFirst(found))
		return
	}
	e.line.deleteBefore(len(word))
	e.line.insert(common)
}

func commonPrefix(words []string) string {
	common := words[0]
	for _, word := range words {
		for !strings.HasPrefix(word, common) {
			common = common[:len(common)-1]
		}
	}
	return strings.ToValidUTF8(common, "")
}

// write prints the editor's own escape sequences, in turn with other writers of stderr.
func (e *Editor) write(prepared string) {
	e.console.Note(func(s *render.Stream) { s.Print(prepared) })
}
