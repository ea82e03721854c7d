// Package result turns the result of a call, a read or a prompt into what is
// shown of it: masked, filtered, cut to a limit, stored, and printed as text or as bytes.
package result

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/render"
)

// Printer prints the content of results. The zero value prints text for a pipe.
type Printer struct {
	// Raw prints the content's exact bytes and saves nothing. On a terminal it has no effect.
	Raw bool
	// Terminal indents JSON and escapes control characters, and Color colours that JSON.
	Terminal, Color bool
	// Dir is where images, audio and blobs are saved. Empty means a private temporary folder.
	Dir string
	// Notes gets warnings, and with Raw the text that comes with binary content. It may be nil.
	Notes io.Writer
	// Warn, if set, gets the warnings in place of Notes.
	Warn func(message string)
}

// Print writes a result's content to w.
func (p Printer) Print(w io.Writer, result json.RawMessage) error {
	return p.Show(w, View{Content: NewContent(result)})
}

// Show writes the content of a view to w. If that is a query's outcome, what is no text is named in Notes.
func (p Printer) Show(w io.Writer, view View) error {
	out := &render.Stream{Writer: w, Terminal: p.Terminal, Color: p.Color}
	notes := &render.Stream{Writer: cmp.Or(p.Notes, io.Discard), Terminal: true, QuotesLabels: true}
	warn := p.Warn
	if warn == nil {
		warn = notes.Warning
	}
	var err error
	switch {
	case view.IsSelected:
		out.Print(out.Safe(view.text()))
		err = writeText(notes, warn, slices.DeleteFunc(slices.Clone(view.blocks()), block.isText), p.Dir)
	case p.Raw && !p.Terminal:
		err = writeRaw(out, notes, warn, view.blocks())
	default:
		err = writeText(out, warn, view.blocks(), p.Dir)
	}
	return cmp.Or(out.Err, err)
}

// Text returns a result's content for a message. If a part cannot be shown, the text ends with the reason.
func (p Printer) Text(result json.RawMessage) string {
	var out strings.Builder
	if err := (Printer{Dir: p.Dir, Notes: p.Notes, Warn: p.Warn}).Print(&out, result); err != nil {
		out.WriteString(err.Error())
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// writeText prints every block that it can, and then reports the first that
// it could not: the call has run, so the rest must not be lost.
func writeText(out *render.Stream, warn func(string), blocks []block, dir string) (failure error) {
	for _, b := range blocks {
		switch b.kind {
		case plain, link:
			writeLine(out, b)
		case structured:
			out.JSON(rawjson.Data(b.body))
		case binary:
			if line, err := saveBlock(b, dir); err == nil {
				out.Line(line)
			} else if failure == nil {
				failure = err
			}
		case unknown:
			warn(b.body)
		}
	}
	return failure
}

// writeLine prints a block's text, and ends its last line. Text that needs no escaping is not copied.
func writeLine(out *render.Stream, b block) {
	if b.long == nil || out.Terminal {
		out.Line(b.text())
		return
	}
	var last byte
	for piece := range b.long.pieces() {
		out.Bytes(piece)
		last = piece[len(piece)-1]
	}
	if last != '\n' {
		out.Print("\n")
	}
}

func writeRaw(out, notes *render.Stream, warn func(string), blocks []block) error {
	count := map[kind]int{}
	for _, b := range blocks {
		count[b.kind]++
	}
	hasBinary, hasText := count[binary] > 0, count[plain]+count[structured] > 0
	if count[binary] > 1 {
		warn("the result has several binary blocks, which are written one after another")
	}
	for _, b := range blocks {
		switch {
		case b.kind == unknown:
			warn(b.body)
		case b.kind == binary:
			data, err := b.decode()
			if err != nil {
				return err
			}
			out.Bytes(data)
		case hasBinary, b.kind == link && hasText:
			notes.Line(b.text())
		case b.kind == link:
			out.Line(b.body)
		case b.long != nil:
			for piece := range b.long.pieces() {
				out.Bytes(piece)
			}
		default:
			out.Print(b.body)
		}
	}
	return nil
}
