package config

import (
	"bytes"

	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
)

// Sealed is a Server outside this module, where no field could ever change again.
type Sealed struct{ server *Server }

// String returns the server's name.
func (s Sealed) String() string { return s.server.Name }

// Seal passes an error on.
func Seal(server *Server, err error) (*Sealed, error) {
	if err != nil {
		return nil, err
	}
	return &Sealed{server}, nil
}

// Unseal undoes Seal.
func Unseal(sealed *Sealed) *Server { return sealed.server }

// Parse reads an entry that is in no file.
func Parse(name string, data []byte) (*Server, error) {
	const where = "the JSON given to Parse"
	object, err := configfile.Parse(where, bytes.Clone(data))
	if err != nil {
		return nil, err
	}
	origin := &source{File: &dialect.File{Path: where}}
	return (&Config{sources: []*source{origin}}).readEntry(&entryReader{}, name, entry{json: object.Raw, source: origin})
}
