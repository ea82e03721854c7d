package result

import (
	"bytes"
	"iter"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

const (
	// minLongSize is the size of a string literal from which its text is read in pieces.
	minLongSize = 512 << 10
	pieceSize   = 64 << 10
)

// longText is the text of a block, still escaped as it lies in the result. Printing it, or making its excerpt,
// takes no copy.
type longText struct {
	literal string
	// whole returns a copy of the text, which it makes once.
	whole func() string
}

func newLongText(literal string) *longText {
	t := &longText{literal: literal}
	t.whole = sync.OnceValue(func() string {
		var whole strings.Builder
		whole.Grow(len(literal))
		for piece := range t.pieces() {
			whole.Write(piece)
		}
		return whole.String()
	})
	return t
}

func (t *longText) pieces() iter.Seq[[]byte] { return rawjson.Unescape(t.literal, pieceSize) }

// withoutLongString returns an object with a placeholder for its first long string, and that string's literal.
func withoutLongString(object gjson.Result) (_ gjson.Result, literal string) {
	before, literal, after, found := rawjson.CutLongString(object.Raw, minLongSize)
	if !found || !object.IsObject() || len(before)+len(after) > minLongSize {
		return object, ""
	}
	return gjson.Parse(before + `"` + placeholder + `"` + after), literal
}

// placeholder is no valid UTF-8, so it is no server's text.
const placeholder = "\xff long text \xff"

// readBlock is read, but leaves a long text escaped.
func readBlock(element gjson.Result, read func(gjson.Result) block) block {
	if short, literal := withoutLongString(element); literal != "" {
		if b := read(short); b.kind == plain && b.body == placeholder && gjson.Valid(literal) {
			return block{kind: plain, long: newLongText(literal)}
		}
	}
	return read(element)
}

// isAllOf reports whether data is an object that holds nothing but the text, escaped in the same way.
func (t *longText) isAllOf(data gjson.Result) bool {
	short, literal := withoutLongString(data)
	if literal != t.literal {
		return false
	}
	members := rawjson.Members(rawjson.Bytes(short))
	return len(members) == 1 && rawjson.Parse(members[0].Value).Str == placeholder
}

// mayBeJSON is false if the start of the text shows that it is neither JSON nor lines of it.
func (t *longText) mayBeJSON() bool {
	for piece := range t.pieces() {
		start := bytes.TrimSpace(piece)
		firstLine, _, _ := bytes.Cut(start, []byte("\n"))
		return rawjson.IsValid(rawjson.Text(firstLine)) || rawjson.IsValid(rawjson.Text(start)) ||
			rawjson.EndsEarly(start)
	}
	return true
}

// gap is how much has been taken out of the middle of a text.
type gap struct{ bytes, lineEnds int }

// ends returns the start of the text joined to its end, with at least pieceSize bytes of each.
func (t *longText) ends() (text string, skipped gap) {
	var first, previous, last []byte
	for piece := range t.pieces() {
		if first == nil {
			first = bytes.Clone(piece)
			continue
		}
		skipped.bytes += len(previous)
		skipped.lineEnds += bytes.Count(previous, []byte("\n"))
		previous, last = last, previous
		last = append(last[:0], piece...)
	}
	return string(first) + string(previous) + string(last), skipped
}
