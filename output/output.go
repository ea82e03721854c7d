// Package output prints the result of a call as mcp-cli does.
package output

import (
	"encoding/json"
	"io"

	"mcp-cli/internal/render"
	results "mcp-cli/internal/result"
)

// Options choose the form of the output. The zero value is text for a pipe.
type Options struct {
	// JSON prints the result as the server sent it.
	JSON bool
	// Raw prints the content's exact bytes and saves nothing. Where there is
	// binary content, the text goes to Notes. On a terminal it has no effect.
	Raw bool
	// Terminal indents JSON and makes control characters harmless.
	Terminal bool
	// Color colours JSON on a terminal.
	Color bool
	// Dir is where images, audio and blobs are saved. Empty means a private
	// temporary folder.
	Dir string
	// MaxText, unless it is zero, cuts text after that many bytes, and saves
	// the whole. It has no effect with JSON or Raw.
	MaxText int
	// Notes gets warnings, with control characters made harmless. It may be nil.
	Notes io.Writer
}

// Write prints the result of a tool call, a read or a prompt to w.
func Write(w io.Writer, result json.RawMessage, options Options) error {
	if options.JSON {
		out := &render.Stream{Writer: w, Terminal: options.Terminal, Color: options.Color}
		out.JSON(result)
		return out.Err
	}
	if !options.Raw || options.Terminal {
		limit := results.Limit{MaxText: options.MaxText, Dir: options.Dir}
		var err error
		if result, err = limit.Cut(result); err != nil && options.Notes != nil {
			(&render.Stream{Writer: options.Notes, Terminal: true}).Warning(err.Error())
		}
	}
	return results.Printer{
		Raw: options.Raw, Terminal: options.Terminal, Color: options.Color, Dir: options.Dir, Notes: options.Notes,
	}.Print(w, result)
}
