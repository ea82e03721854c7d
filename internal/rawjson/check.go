package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
)

// The limits on any JSON that we read.
const (
	MaxMessage = 256 << 20
	MaxDepth   = 10_000
)

// TooLarge is the error for something past MaxMessage.
func TooLarge(what string) *fault.Error {
	return fault.New(fault.TooLarge, "%s is over the limit of %d MiB", what, MaxMessage>>20)
}

// SyntaxError says where a text stops being JSON.
type SyntaxError struct {
	Line, Column int
	Reason       string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Reason)
}

// Check returns a TOO_LARGE error that names what, a *SyntaxError, or nil if
// data is one JSON value.
func Check(what string, data []byte) error {
	if isDeeper(data, MaxDepth) { // This comes first, because the parsers recurse.
		return fault.New(fault.TooLarge, "%s nests deeper than the limit of 10,000 levels", what)
	}
	if gjson.ValidBytes(data) {
		return nil
	}
	offset, reason := len(data), "unexpected end of JSON input"
	syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(struct{})))
	if syntax != nil && (int(syntax.Offset) < len(data) || !EndsEarly(data)) {
		offset, reason = int(syntax.Offset)-1, syntax.Error()
	}
	before := data[:offset]
	return &SyntaxError{
		Line:   bytes.Count(before, []byte("\n")) + 1,
		Column: utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1,
		Reason: reason,
	}
}

// EndsEarly reports whether data is only the start of a JSON value.
func EndsEarly(data []byte) bool {
	err := json.NewDecoder(bytes.NewReader(data)).Decode(new(struct{}))
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
