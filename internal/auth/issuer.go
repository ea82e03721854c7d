package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// issuer is an authorization server.
type issuer struct {
	name                                                       string
	authorizationURL, tokenURL, registrationURL, revocationURL string
	// metadata (RFC 8414) does not exist if the endpoints are only the usual ones.
	metadata gjson.Result
}

func (i issuer) list(key string) []string { return rawjson.Strings(i.metadata.Get(key)) }

func isSameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// findIssuer returns the issuer that the entry names if the server lists it, and otherwise the server's first.
// A server that lists none is its own issuer, as in revision 2025-03-26.
func (s *Signer) findIssuer(ctx context.Context, g guard, listed []string) (issuer, error) {
	configured := s.server.OAuth.Issuer
	name := s.origin()
	if len(listed) > 0 {
		index := slices.IndexFunc(listed, func(name string) bool { return isSameIssuer(name, configured) })
		name = listed[max(index, 0)]
	}
	expected := cmp.Or(configured, name)
	if s.sendsAssertions() { // Metadata from elsewhere could collect what is addressed to the configured issuer.
		name = expected
	}
	for _, candidate := range union([]string{name, expected}) {
		metadata, err := fetchIssuerMetadata(ctx, g, candidate)
		if err != nil {
			return issuer{}, err
		}
		if metadata.Exists() {
			return s.readIssuer(g, metadata, expected)
		}
	}
	if len(listed) > 0 || !isSameIssuer(name, expected) {
		return issuer{}, fmt.Errorf("its issuer %s publishes no metadata", expected)
	}
	return issuer{
		name:             name,
		authorizationURL: name + "/authorize",
		tokenURL:         name + "/token",
		registrationURL:  name + "/register",
	}, nil
}

// sendsAssertions reports whether the issuer is sent JWTs that are addressed to it.
func (s *Signer) sendsAssertions() bool {
	return s.server.OAuth.PrivateKey.IsSet() || s.server.OAuth.WorkloadToken.IsSet() || s.provider != nil
}

// fetchIssuerMetadata returns the first metadata at an issuer's well-known addresses, or the zero value. Any
// other answer counts as missing, since many sites answer every path with a page.
func fetchIssuerMetadata(ctx context.Context, g guard, name string) (gjson.Result, error) {
	if err := g.check(name); err != nil {
		return gjson.Result{}, err
	}
	var unusable error
	for _, address := range issuerMetadataURLs(name) {
		response, err := g.sendJSON(ctx, address, nil)
		if err != nil {
			return gjson.Result{}, err
		}
		isMetadata := response.json.Get("issuer").Exists() || response.json.Get("token_endpoint").Exists()
		if response.StatusCode != http.StatusOK || !isMetadata {
			continue
		}
		if unusable = checkContentType(response); unusable == nil {
			return response.json, nil
		}
	}
	return gjson.Result{}, unusable
}

// issuerMetadataURLs returns the addresses in the order that MCP gives. The name must be a valid URL.
func issuerMetadataURLs(name string) []string {
	address, _ := url.Parse(name)
	tenant := strings.TrimRight(address.Path, "/")
	at := func(path string) string {
		address.Path = path
		return address.String()
	}
	return union([]string{
		at("/.well-known/oauth-authorization-server" + tenant),
		at("/.well-known/openid-configuration" + tenant),
		at(tenant + "/.well-known/openid-configuration"),
	})
}

func (s *Signer) readIssuer(g guard, metadata gjson.Result, expected string) (issuer, error) {
	found := issuer{
		name:             metadata.Get("issuer").Str,
		authorizationURL: metadata.Get("authorization_endpoint").Str,
		tokenURL:         metadata.Get("token_endpoint").Str,
		registrationURL:  metadata.Get("registration_endpoint").Str,
		revocationURL:    metadata.Get("revocation_endpoint").Str,
		metadata:         metadata,
	}
	if found.name == "" || found.tokenURL == "" {
		return issuer{}, errors.New("its issuer's metadata lacks an issuer or a token_endpoint")
	}
	if !isSameIssuer(found.name, expected) {
		advice := issuerAdvice
		if s.isProvider {
			advice = `if that is your provider, set "issuer" to %q in "identityProvider"`
		}
		return issuer{}, &advisedError{
			reason: fmt.Sprintf("its issuer's metadata is that of %s, which does not match %s", found.name, expected),
			advice: fmt.Sprintf(advice, found.name),
		}
	}
	for _, endpoint := range []string{found.authorizationURL, found.tokenURL, found.registrationURL} {
		if err := g.check(endpoint); endpoint != "" && err != nil {
			return issuer{}, err
		}
	}
	return found, nil
}

// checkPKCE refuses an issuer whose metadata does not promise S256, as MCP demands.
func (i issuer) checkPKCE(isAssumed bool) error {
	methods := i.list("code_challenge_methods_supported")
	switch {
	case !i.metadata.Exists() || slices.Contains(methods, "S256"):
		return nil
	case len(methods) > 0:
		return fmt.Errorf("its issuer %s does not support the S256 method of PKCE", i.name)
	case isAssumed:
		return nil
	}
	reason := fmt.Sprintf("its issuer %s does not say that it implements PKCE", i.name)
	return &advisedError{reason: reason, advice: pkceAdvice}
}

// isSenderOf checks the iss of a redirect (RFC 9207).
func (i issuer) isSenderOf(redirect url.Values) bool {
	if iss := redirect.Get("iss"); iss != "" {
		return iss == i.name
	}
	return !i.metadata.Get("authorization_response_iss_parameter_supported").Bool()
}
