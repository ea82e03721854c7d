package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

const wellKnown = "/.well-known/oauth-protected-resource"

// resourceMetadata is what a server publishes about signing in to it (RFC 9728).
type resourceMetadata struct {
	// name is what tokens are asked for.
	name string
	// issuers is empty if the server publishes no metadata.
	issuers []string
	scopes  []string
	// requiresDPoP is set if it takes no bearer tokens.
	requiresDPoP    bool
	proofAlgorithms []string
}

// resource is the server's URL without the parts that may hold a key.
func (s *Signer) resource() *url.URL {
	address, _ := url.Parse(s.server.Reveal(s.server.URL))
	return &url.URL{
		Scheme:  address.Scheme,
		Host:    strings.ToLower(address.Host),
		Path:    address.Path,
		RawPath: address.RawPath,
	}
}

func (s *Signer) origin() string {
	own := s.resource()
	return own.Scheme + "://" + own.Host
}

// addResource names the resource in a request to the issuer (RFC 8707). The entry may name another, or none.
func (s *Signer) addResource(form url.Values, name string) {
	if !s.server.OAuth.OmitResource {
		form.Set("resource", cmp.Or(s.server.OAuth.Resource, name))
	}
}

// findResource fetches the server's metadata. It first tries named, the address in the server's challenge.
//
// A document that is down or cannot be used is an error. To take it for none would make the server its
// own issuer, which would then be shown the client's secret.
func (s *Signer) findResource(ctx context.Context, g guard, named string) (resourceMetadata, error) {
	if s.isProvider {
		return resourceMetadata{issuers: []string{s.server.OAuth.Issuer}}, nil
	}
	own := s.resource()
	var unusable error
	for _, candidate := range union(strings.Fields(named), resourceMetadataURLs(own)) {
		if err := g.check(candidate); err != nil { // Behind a proxy, a server may name its inner address.
			unusable = cmp.Or(unusable, err)
			continue
		}
		response, err := g.sendJSON(ctx, candidate, nil)
		if err != nil {
			return resourceMetadata{}, err
		}
		name := response.json.Get("resource").Str
		if response.StatusCode != http.StatusOK || name == "" {
			continue
		}
		if s.isNameOfServer(name, candidate) {
			return readResourceMetadata(response, cmp.Or(s.server.OAuth.Resource, name))
		}
		unusable = cmp.Or[error](unusable, &advisedError{
			reason: fmt.Sprintf("its metadata is that of %s, not of %s", name, own),
			advice: fmt.Sprintf(claimAdvice, name),
		})
	}
	return resourceMetadata{name: cmp.Or(s.server.OAuth.Resource, own.String())}, unusable
}

// resourceMetadataURLs returns the well-known addresses for a server's path, its host, and then its parent paths.
func resourceMetadataURLs(server *url.URL) []string {
	root := server.Scheme + "://" + server.Host + wellKnown
	own := strings.TrimSuffix(server.EscapedPath(), "/")
	addresses := []string{root + own, root + server.EscapedPath(), root}
	for parent := path.Dir(own); len(parent) > 1; parent = path.Dir(parent) {
		addresses = append(addresses, root+parent)
	}
	return addresses
}

func readResourceMetadata(response jsonResponse, name string) (resourceMetadata, error) {
	metadata := resourceMetadata{
		name:    name,
		issuers: rawjson.Strings(response.json.Get("authorization_servers")),
		scopes:  rawjson.Strings(response.json.Get("scopes_supported")),

		requiresDPoP:    response.json.Get("dpop_bound_access_tokens_required").Bool(),
		proofAlgorithms: rawjson.Strings(response.json.Get("dpop_signing_alg_values_supported")),
	}
	if len(metadata.issuers) == 0 {
		return metadata, errors.New("its metadata names no issuer")
	}
	return metadata, checkContentType(response)
}

func checkContentType(metadata jsonResponse) error {
	contentType := metadata.Header.Get("Content-Type")
	if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != "application/json" {
		return fmt.Errorf("the metadata at %s has the bad content type %q", metadata.Request.URL, contentType)
	}
	return nil
}

// isNameOfServer reports whether the document at an address may call the server by this name.
func (s *Signer) isNameOfServer(name, address string) bool {
	if name == s.server.OAuth.Resource {
		return true
	}
	claimed, err := url.Parse(name)
	if err != nil {
		return false
	}
	document, err := url.Parse(address)
	return err == nil && mayClaim(s.resource(), claimed, document)
}

// mayClaim reports whether a document may call the server by the claimed URL, which must be the server's own or
// a parent of it. Only the host's own documents may speak for the whole host.
func mayClaim(server, claimed, document *url.URL) bool {
	if !wire.SameOrigin(claimed, server) {
		return false
	}
	if strings.TrimSuffix(claimed.Path, "/") == strings.TrimSuffix(server.Path, "/") {
		return true
	}
	if parent := strings.TrimSuffix(claimed.EscapedPath(), "/"); parent != "" {
		return strings.HasPrefix(server.EscapedPath(), parent+"/")
	}
	isAtTop := strings.HasPrefix(document.Path, wellKnown) || path.Dir(document.Path) == "/"
	return isAtTop && wire.SameOrigin(document, server)
}
