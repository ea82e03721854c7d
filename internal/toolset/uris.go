package toolset

import (
	"context"
	"strings"

	"mcp-cli/internal/address"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// uriPrefix sets apart a URI that an earlier server has too, and leaves it valid.
func uriPrefix(server string) string { return PlainName(server, '-') + "+" }

// URIKey returns the key that holds the URI of a resource or of a template.
func URIKey(resource rawjson.Object) string {
	if resource.Get("uri") == nil {
		return "uriTemplate"
	}
	return "uri"
}

// Locate returns the server of a URI, with the URI as that server knows it: the first that lists it, or else the
// one that lists the most alike. A prefix counts only where no server has that scheme, since git+ssh: may be
// no URI of a server called git.
func (t *Toolset) Locate(ctx context.Context, uri string) (at address.Address, found bool) {
	best := strings.Index(uri, ":") // A match takes at least the same scheme.
	if len(t.Servers) == 1 {
		return address.Address{Server: t.Servers[0], Tool: uri}, best >= 0 && !t.Box.Hides(t.Servers[0])
	}
	if best <= 0 {
		return at, false
	}
	for _, server := range t.Servers {
		if rest, hasPrefix := strings.CutPrefix(uri, uriPrefix(server)); hasPrefix && !t.Box.Hides(server) {
			at = address.Address{Server: server, Tool: rest}
		}
	}
	listed, _ := t.Survey(ctx, t.Servers, schema.Resources)
	if server := t.ownerAmongSkills(ctx, listed, uri); server != "" && at.Server == "" {
		return address.Address{Server: server, Tool: uri}, true
	}
	for _, listing := range listed {
		for _, resource := range listing.Tools {
			if score := similarity(uri, resource.Name); score > best {
				at, best = address.Address{Server: listing.Entry.Name, Tool: uri}, score
			}
		}
	}
	return at, strings.Contains(at.Tool, ":")
}

// similarity is the length of the common start. An equal URI beats any other, and a template that fits beats
// a URI that merely starts alike.
func similarity(uri, listed string) (length int) {
	for length < min(len(uri), len(listed)) && uri[length] == listed[length] {
		length++
	}
	switch {
	case uri == listed:
		return 3 * len(uri)
	case length > 0 && strings.HasPrefix(listed[length:], "{"):
		return len(uri) + length
	}
	return length
}
