package file

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
)

const maxSize = 16 << 20

// Example is the smallest useful config.
const Example = `{"mcpServers": {"NAME": {"command": "PROGRAM", "args": []}}}`

// ReadText returns a file as UTF-8, without its byte-order mark.
func ReadText(path string) ([]byte, error) { return read(path, text.Decoded) }

// ReadWithDigest is ReadText that also returns the SHA-256 of the very bytes that it read.
func ReadWithDigest(path string) (_ []byte, digest string, _ error) {
	hash := sha256.New()
	data, err := read(path, func(r io.Reader) io.Reader { return text.Decoded(io.TeeReader(r, hash)) })
	if err != nil {
		return nil, "", err
	}
	return data, hex.EncodeToString(hash.Sum(nil)), nil
}

func read(path string, decode func(io.Reader) io.Reader) ([]byte, error) {
	var data bytes.Buffer
	file, size, err := store.OpenInput(path)
	if err == nil {
		defer file.Close()
		data.Grow(int(min(size, maxSize)) + bytes.MinRead)
		_, err = data.ReadFrom(io.LimitReader(decode(file), maxSize+1))
	}
	if err != nil {
		return nil, cannotRead(path, err)
	}
	if data.Len() > maxSize {
		return nil, fault.New(fault.TooLarge, "%s is over the limit of %d MiB for a config", path, maxSize>>20)
	}
	return data.Bytes(), nil
}

func cannotRead(path string, err error) error {
	return fault.New(fault.ConfigInvalid, "cannot read %s: %v", path, fault.Reason(err)).Because(err)
}

// Parse reads JSON with comments and trailing commas. It blanks those in data,
// so positions stay true.
func Parse(name string, data []byte) (gjson.Result, error) {
	data = pretty.SpecInPlace(data)
	err := rawjson.Check(name, data)
	if syntax, ok := errors.AsType[*rawjson.SyntaxError](err); ok {
		err = fault.New(fault.ConfigInvalidJSON, "%s, %v", name, syntax).
			Suggest("%s", syntaxAdvice(string(data), syntax))
	}
	if err != nil {
		return gjson.Result{}, err
	}
	return rawjson.Parse(data), nil
}

// syntaxAdvice returns the likely fix for a syntax error. It never quotes the file, whose lines
// may hold secrets.
func syntaxAdvice(content string, syntax *rawjson.SyntaxError) string {
	before, after := cutAt(content, syntax.Line, syntax.Column)
	switch {
	case strings.TrimSpace(content) == "":
		return "the file is empty; write " + Example
	case strings.HasPrefix(after, "`"):
		return "remove the Markdown fence (```) around the JSON"
	case endsInsideEscape(before):
		return `double each backslash, as in "C:\\tools", or use forward slashes`
	case strings.HasPrefix(after, "'"), strings.ContainsAny(content, "“”"):
		return `put names and strings in straight double quotes (")`
	}
	return "look there for a missing comma, quote or bracket"
}

// cutAt splits content before the character at a line and a column, which both count from 1.
func cutAt(content string, line, column int) (before, after string) {
	after = content
	for range line - 1 {
		_, after, _ = strings.Cut(after, "\n")
	}
	for range column - 1 {
		_, size := utf8.DecodeRuneInString(after)
		after = after[size:]
	}
	return content[:len(content)-len(after)], after
}

// endsInsideEscape reports whether s ends with the start of a JSON escape, such as \ or \u00.
func endsInsideEscape(s string) bool {
	withoutDigits := strings.TrimRight(s, "0123456789abcdefABCDEF")
	if strings.HasSuffix(withoutDigits, "u") && len(s)-len(withoutDigits) < 4 {
		s = strings.TrimSuffix(withoutDigits, "u")
	}
	backslashes := len(s) - len(strings.TrimRight(s, `\`))
	return backslashes%2 == 1
}
