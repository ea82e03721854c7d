// Package address parses the addresses of tools: SERVER/TOOL, and SERVER.TOOL.
package address

import "strings"

// Address names a server, and perhaps one of its tools.
type Address struct {
	Server string
	// Tool is empty if the address is that of the server alone.
	Tool string
}

// Parse splits a word at its first slash. A word without one, unless it is a server's whole name, is split
// at the last dot that has a server's name before it. Any other word is taken for a server's name.
func Parse(word string, isServer func(name string) bool) Address { return parse(word, ".", isServer) }

// ParseText is Parse for an address that is not one word of a shell, and so may also be SERVER TOOL.
func ParseText(text string, isServer func(name string) bool) Address {
	return parse(text, ". ", isServer)
}

func parse(word, separators string, isServer func(name string) bool) Address {
	if server, tool, hasSlash := strings.Cut(word, "/"); hasSlash || isServer(word) {
		return Address{server, tool}
	}
	for at := len(word) - 2; at > 0; at-- {
		if strings.IndexByte(separators, word[at]) >= 0 && isServer(word[:at]) {
			return Address{word[:at], word[at+1:]}
		}
	}
	return Address{Server: word}
}

// MayNameTool reports whether Parse would find a tool in a word, given the right servers.
func MayNameTool(word string) bool {
	return Parse(word, func(name string) bool { return name != word }).Tool != ""
}

// String returns the address with a slash.
func (a Address) String() string { return a.Server + "/" + a.Tool }
