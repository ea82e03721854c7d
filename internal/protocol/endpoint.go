package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
)

// The headers of streamable HTTP.
const (
	SessionHeader  = "Mcp-Session-Id"
	RevisionHeader = "Mcp-Protocol-Version"
)

// IsToken reports whether s may be the name of an HTTP header (RFC 9110).
func IsToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

// CheckEndpoint says why a URL and headers cannot be sent, without quoting
// any value, since they may hold secrets.
func CheckEndpoint(address string, headers map[string]string) error {
	return cmp.Or(checkURL("the url", address), checkHeaders(headers))
}

// CheckAPI is CheckEndpoint for an OpenAPI document, which may be a file, and a
// base URL, which may be empty.
func CheckAPI(document, base string, headers map[string]string) (err error) {
	if strings.Contains(document, "://") {
		err = checkURL("the document's URL", document)
	}
	if base != "" {
		err = cmp.Or(err, checkURL("the base URL", base))
	}
	return cmp.Or(err, checkHeaders(headers))
}

func checkURL(what, address string) error {
	parsed, err := url.Parse(address)
	if err != nil || !isWebAddress(parsed) {
		return errors.New(what + " must be a valid one that starts with http:// or https://")
	}
	if strings.HasSuffix(parsed.Host, ":") { // An empty $PORT must not mean 80.
		return errors.New(what + " has no port after its colon")
	}
	return nil
}

func isWebAddress(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }

func checkHeaders(headers map[string]string) error {
	for name, value := range headers {
		if !IsToken(name) {
			return errors.New("a header's name holds a space or another character that HTTP forbids")
		}
		if strings.ContainsFunc(strings.TrimSpace(value), isControl) {
			return fmt.Errorf("the value of header %s holds a line break or a control character", name)
		}
	}
	return nil
}

// IsLoopback reports whether a host's name or address means this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
