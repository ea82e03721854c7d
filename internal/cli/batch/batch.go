// Package batch splits the input of --each into the arguments of its calls. It takes JSON objects, compact or
// indented, arrays of them, and tables with a header. It holds one item at a time.
package batch

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/wire"
)

// The units in which items are numbered.
const (
	Line    = "line"
	Element = "element"
)

// Item is the input for one call.
type Item struct {
	// Number is the line on which the item starts, or its place among the elements of arrays, from 1.
	Number int
	Unit   string
	// Text should be a JSON object, which its reader checks.
	Text []byte
	// Err is why there is no Text.
	Err error
}

// Items yields each item for a tool as soon as it is read. A broken item costs only itself, but one that cannot
// be read is the last.
func Items(in io.Reader, tool schema.Tool) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		r := &reader{in: bufio.NewReader(&lineEnds{in: text.Decoded(in)}), yield: yield}
		for !r.isDone && r.startsArray() {
			r.readArray()
		}
		if r.elements == 0 && r.readTable(tool) {
			return
		}
		r.readValues()
	}
}

type reader struct {
	in    *bufio.Reader
	yield func(Item) bool
	// isDone is set once the input has ended or failed, or no more items are wanted.
	isDone bool

	// lines and elements count those that have been read.
	lines, elements int
	// unread is a line that was given back.
	unread []byte
}

func (r *reader) emit(item Item) {
	if r.yield != nil && !r.yield(item) {
		r.yield, r.isDone = nil, true
	}
}

// readLine returns the next line, or nil at the end. It reports a failure to read as an item.
func (r *reader) readLine() []byte {
	line := r.unread
	r.unread = nil
	if r.isDone {
		return nil
	}
	var err error
	if line == nil {
		line, err = wire.ReadLine(r.in, "the line")
	}
	if err == nil {
		r.lines++
		return line
	}
	if !errors.Is(err, io.EOF) {
		r.emit(Item{Number: r.lines + 1, Unit: Line, Err: err})
	}
	r.isDone = true
	return nil
}

// readContent is readLine, but passes over blank lines.
func (r *reader) readContent() []byte {
	for {
		if line := r.readLine(); line == nil || len(bytes.TrimSpace(line)) > 0 {
			return line
		}
	}
}

func (r *reader) giveBack(line []byte) {
	r.unread = line
	r.lines--
}
