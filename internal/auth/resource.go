package auth

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

const wellKnown = "/.well-known/oauth-protected-resource"

// resource is the server's URL without the parts that may hold a key.
func (s *Signer) resource() *url.URL {
	address, _ := url.Parse(s.server.URL)
	return &url.URL{
		Scheme:  address.Scheme,
		Host:    strings.ToLower(address.Host),
		Path:    address.Path,
		RawPath: address.RawPath,
	}
}

// findResource returns the server's own name for itself, and the document that
// gives it (RFC 9728), or "" if there is none. It first tries named, the address
// in the server's challenge.
//
// The SDK would take a document that is down, or differs by a slash, for none.
// It would then treat the server as its own issuer, and show it the client's secret.
func (s *Signer) findResource(
	ctx context.Context, client *http.Client, named string,
) (resource *url.URL, document string, mismatch error) {
	own := s.resource()
	root := own.Scheme + "://" + own.Host + wellKnown
	defaults := []string{root + strings.TrimSuffix(own.EscapedPath(), "/"), root + own.EscapedPath(), root}
	for _, candidate := range union(strings.Fields(named), defaults) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, candidate, nil)
		if err != nil {
			continue
		}
		response, err := client.Do(request)
		if err != nil {
			return nil, "", err
		}
		body, _ := io.ReadAll(response.Body) // The flowRecorder has already read it, within a limit.
		_ = response.Body.Close()
		if response.StatusCode != http.StatusOK || rawjson.Check("", body) != nil {
			continue
		}
		name := rawjson.Get(body, "resource").Str
		if claimed, err := url.Parse(name); err == nil && mayClaim(own, claimed, request.URL) {
			return claimed, candidate, checkUsable(ctx, client, candidate, claimed)
		}
		if name != "" && mismatch == nil {
			mismatch = fmt.Errorf("its metadata is that of %s, not of %s", name, own)
		}
	}
	return own, "", mismatch
}

// checkUsable fails where the SDK would go on by guessing: past a document that
// it cannot read, or an issuer without metadata, whose PKCE cannot be verified.
func checkUsable(ctx context.Context, client *http.Client, document string, resource *url.URL) error {
	metadata, err := oauthex.GetProtectedResourceMetadata(ctx, document, resource.String(), client)
	if err != nil || len(metadata.AuthorizationServers) == 0 { // The SDK refuses a document without issuers.
		return err
	}
	issuer, err := sdk.GetAuthServerMetadata(ctx, metadata.AuthorizationServers[0], client)
	if err == nil && issuer == nil {
		return fmt.Errorf("its issuer %s publishes no metadata", metadata.AuthorizationServers[0])
	}
	return err
}

// mayClaim reports whether a document may call the server by the claimed URL. Only
// the host's own documents may speak for the whole host.
func mayClaim(server, claimed, document *url.URL) bool {
	if !wire.SameOrigin(claimed, server) {
		return false
	}
	path := strings.TrimSuffix(claimed.Path, "/")
	if path == strings.TrimSuffix(server.Path, "/") {
		return true
	}
	isHostsDocument := wire.SameOrigin(document, server) && strings.HasPrefix(document.Path, wellKnown)
	return path == "" && isHostsDocument
}
