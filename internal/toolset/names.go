package toolset

import (
	"strings"
	"unicode"

	"mcp-cli/internal/address"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
)

// prefix starts the names of a server's entries. Models' APIs allow few characters in a name, and no slash or dot.
func (t *Toolset) prefix(server string) string {
	if len(t.Servers) == 1 {
		return ""
	}
	return PlainName(server, '_') + "__"
}

// PlainName replaces all but ASCII letters, digits and hyphens.
func PlainName(name string, filler rune) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return filler
	}, name)
}

// CheckNames refuses servers whose entries could not be told apart.
func CheckNames(servers []string) error {
	for i, server := range servers {
		for _, other := range servers[:i] {
			if uriPrefix(server) == uriPrefix(other) {
				return fault.New(fault.Usage, "%s and %s would have the same prefix", other, server).
					Suggest("rename one in the config")
			}
		}
	}
	return nil
}

// Split returns the tool or prompt that a listed name stands for. The longest prefix wins.
func (t *Toolset) Split(name string, kind schema.Kind) (at address.Address, _ error) {
	for _, server := range t.Servers {
		rest, found := strings.CutPrefix(name, t.prefix(server))
		if found && len(server) > len(at.Server) && !t.Box.Hides(server) {
			at = address.Address{Server: server, Tool: rest}
		}
	}
	if at.Server == "" {
		return at, fault.New(fault.ToolNotFound, "there is no %s %q", kind.Singular(), name)
	}
	return at, nil
}
