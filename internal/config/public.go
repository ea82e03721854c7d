package config

import (
	"bytes"

	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
)

// Opaque is a Server as the public packages hand it out. It hides the fields, so that they can
// change without breaking anyone's program.
type Opaque struct{ server *Server }

// String returns the server's name.
func (s Opaque) String() string { return s.server.Name }

// Wrap wraps the result of a function that returns a Server, and passes its error on.
func Wrap(server *Server, err error) (*Opaque, error) {
	if err != nil {
		return nil, err
	}
	return &Opaque{server}, nil
}

// Unwrap returns the Server inside.
func Unwrap(opaque *Opaque) *Server { return opaque.server }

// Parse reads an entry that is in no file.
func Parse(name string, data []byte) (*Server, error) {
	const where = "the JSON given to Parse"
	object, err := configfile.Parse(where, bytes.Clone(data))
	if err != nil {
		return nil, err
	}
	origin := &source{File: &dialect.File{Path: where}, layer: &layer{}}
	return newEntryReader(name, entry{json: object.Raw, source: origin}).readServer()
}
