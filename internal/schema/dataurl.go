package schema

import (
	"encoding/base64"
	"mime"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// DataURL is the format of a string that stands for a file: its text, or a
// data: URL with its bytes. The second is how @FILE fills such a parameter.
const DataURL = "data-url"

// File is the value of a DataURL parameter. Only Data is always there.
type File struct {
	Name, MediaType string
	Data            []byte
}

// TakesFiles reports whether a value, or each of its elements, is a DataURL.
func (n Node) TakesFiles() bool {
	return slices.ContainsFunc(n.Variants(), func(variant Node) bool {
		return variant.Get("format").Str == DataURL || variant.Item(0).Get("format").Str == DataURL
	})
}

// FileURL returns the DataURL of the file at a path, which is - for stdin.
func FileURL(path string, data []byte) string {
	mediaType, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(path)), ";")
	if path != "-" {
		mediaType += ";name=" + url.PathEscape(filepath.Base(path))
	}
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// ReadFile returns the file that a DataURL stands for.
func ReadFile(value string) File {
	head, encoded, isEncoded := strings.Cut(value, ";base64,")
	head, isURL := strings.CutPrefix(head, "data:")
	if !isURL || !isEncoded || strings.ContainsAny(head, " \r\n") {
		return File{Data: []byte(value)}
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return File{Data: []byte(value)}
	}
	mediaType, name, _ := strings.Cut(head, ";name=")
	name, _ = url.PathUnescape(name)
	return File{Name: name, MediaType: mediaType, Data: data}
}
