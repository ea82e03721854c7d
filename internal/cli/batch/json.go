package batch

import (
	"bytes"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

const whiteSpace = " \t\r\n"

// nesting follows the brackets of JSON that may be broken. A string ends with its line, as none can span two.
type nesting struct {
	depth               int
	inString, isEscaped bool
}

func (n *nesting) add(c byte) {
	switch {
	case c == '\n':
		n.inString, n.isEscaped = false, false
	case n.isEscaped:
		n.isEscaped = false
	case c == '"':
		n.inString = !n.inString
	case n.inString:
		n.isEscaped = c == '\\'
	case c == '[' || c == '{':
		n.depth++
	case c == ']' || c == '}':
		n.depth--
	}
}

func (n *nesting) addLine(line []byte) {
	for _, c := range line {
		n.add(c)
	}
}

// startsArray reports whether an array of objects, or an empty one, comes next. It takes no input.
func (r *reader) startsArray() bool {
	var start []byte
	for length := 1; ; length++ {
		ahead, err := r.in.Peek(length)
		if err != nil {
			return false
		}
		if c := ahead[length-1]; strings.IndexByte(whiteSpace, c) < 0 {
			start = append(start, c)
		}
		if len(start) > 0 && string(start) != "[" {
			return string(start) == "[{" || string(start) == "[]"
		}
	}
}

// readArray yields the elements of the array that comes next.
func (r *reader) readArray() {
	var element []byte
	var level nesting
	for !r.isDone {
		c, err := r.in.ReadByte()
		if err != nil {
			r.failArray(fault.New(fault.InvalidJSONArguments, "the input ends inside its array").
				Suggest("close each { and [, and give again the elements from this one on"))
			return
		}
		if c == '\n' {
			r.lines++
		}
		wasInside := level.depth > 0
		level.add(c)
		endsElement := level.depth == 0 || level.depth == 1 && c == ',' && !level.inString
		switch {
		case !wasInside:
		case !endsElement && len(element) >= rawjson.MaxMessage:
			r.failArray(rawjson.TooLarge("the element"))
		case !endsElement:
			element = append(element, c)
		case len(bytes.TrimSpace(element)) > 0:
			r.elements++
			r.emit(Item{Number: r.elements, Unit: Element, Text: bytes.TrimSpace(element)})
			element = nil
		}
		if wasInside && level.depth == 0 {
			return
		}
	}
}

func (r *reader) failArray(err error) {
	r.emit(Item{Number: r.elements + 1, Unit: Element, Err: err})
	r.isDone = true
}

// readValues yields each line, or the lines of an indented value together.
func (r *reader) readValues() {
	for line := r.readContent(); line != nil; line = r.readContent() {
		item := Item{Number: r.lines, Unit: Line}
		item.Text, item.Err = r.completeValue(line)
		r.emit(item)
		r.isDone = r.isDone || item.Err != nil
	}
}

// completeValue adds to a line the further lines of its value. It keeps the parts of a broken value together,
// since one of them might pass for a call, but takes no line that starts the next value.
func (r *reader) completeValue(first []byte) ([]byte, error) {
	var level nesting
	level.addLine(first)
	opensValue := strings.IndexByte("{[", firstByte(first)) >= 0 && strings.IndexByte("{[,:", lastByte(first)) >= 0
	if !opensValue || level.depth <= 0 {
		return first, nil
	}
	value := openValue{text: first, indent: indentOf(first)}
	for line := r.readContent(); line != nil; line = r.readContent() {
		if !value.isContinuedBy(line) {
			r.giveBack(line)
			break
		}
		if len(value.text)+len(line) > rawjson.MaxMessage {
			return nil, rawjson.TooLarge("the value")
		}
		isInner := indentOf(line) > value.indent
		value.add(line, isInner)
		wasOpen := level.depth > 0
		level.addLine(line)
		if level.depth <= 0 && (!isInner || wasOpen && value.isComplete()) {
			break
		}
	}
	return value.text, nil
}

// openValue is the lines so far of a value that has several.
type openValue struct {
	text []byte
	// indent is that of the first line.
	indent int
	// isFlat is set if further lines have come, and none is indented deeper.
	isFlat, isIndented bool
	// hasFailed spares a broken value further checks.
	hasFailed bool
}

func (v *openValue) add(line []byte, isInner bool) {
	v.text = append(v.text, line...)
	v.isIndented = v.isIndented || isInner
	v.isFlat = !v.isIndented
}

func (v *openValue) isComplete() bool {
	v.hasFailed = v.hasFailed || !rawjson.IsValid(rawjson.Text(v.text))
	return !v.hasFailed
}

func (v *openValue) isContinuedBy(line []byte) bool {
	switch {
	case indentOf(line) > v.indent, strings.IndexByte(`"}],`, firstByte(line)) >= 0:
		return true
	case v.isFlat: // Without indentation, only the grammar tells an inner value from the next.
		return strings.IndexByte("[,:", lastByte(v.text)) >= 0
	}
	return !v.isIndented && firstByte(line) == '{' && strings.IndexByte(",]", lastByte(line)) >= 0
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " \t")) }

// firstByte and lastByte pass over white space, and need something else.
func firstByte(line []byte) byte { return bytes.TrimLeft(line, whiteSpace)[0] }

func lastByte(line []byte) byte {
	content := bytes.TrimRight(line, whiteSpace)
	return content[len(content)-1]
}
