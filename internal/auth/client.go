package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"mcp-cli/internal/build"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// chooseClient gives the new record a client, in the order that MCP prefers: the entry's own, a metadata
// document, and then a registration.
func (f *flow) chooseClient(ctx context.Context) error {
	settings := f.signer.server.OAuth
	takesDocuments := f.issuer.metadata.Get("client_id_metadata_document_supported").Bool()
	switch {
	case settings.ClientID != "":
		return f.useConfiguredClient()
	case settings.ClientMetadataURL != "" && takesDocuments:
		f.learned.ClientID = settings.ClientMetadataURL
		return checkClientMetadataURL(settings.ClientMetadataURL)
	case f.issuer.registrationURL == "":
		return &advisedError{
			reason: "its issuer does not register clients by itself",
			advice: `register one there, and add "oauth": {"clientId": "ID", "callbackPort": PORT} to the ` +
				`server's entry, or "redirectUri" in place of the port`,
		}
	case f.isRegistered():
		f.learned.Registration = f.earlier.Registration
	default:
		if err := f.register(ctx); err != nil {
			return err
		}
	}
	f.learned.ClientID = rawjson.Get(f.learned.Registration, "client_id").Str
	return nil
}

// useConfiguredClient takes the entry's client, if any. Once that has been used with one issuer, it is shown to
// no other.
func (f *flow) useConfiguredClient() error {
	if f.earlier.Issuer != "" && !isSameIssuer(f.earlier.Issuer, f.issuer.name) {
		return &advisedError{
			reason: `it names another issuer than the one that its "clientId" was used with`,
			advice: `put the new issuer's "clientId" in its entry; if it takes the same, run auth logout first`,
		}
	}
	settings := f.signer.server.OAuth
	f.learned.ClientID = cmp.Or(settings.ClientID, settings.ClientMetadataURL)
	if f.learned.ClientID != settings.ClientID {
		return checkClientMetadataURL(settings.ClientMetadataURL)
	}
	return nil
}

func checkClientMetadataURL(address string) error {
	invalid := errors.New(`"clientMetadataUrl" must be an HTTPS URL with a path, and no user, dot step or fragment`)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" || parsed.Path == "" {
		return invalid
	}
	steps := strings.Split(parsed.Path, "/")
	hasDotStep := slices.Contains(steps, ".") || slices.Contains(steps, "..")
	if hasDotStep || parsed.User != nil || strings.Contains(address, "#") {
		return invalid
	}
	return nil
}

// isRegistered reports whether the earlier registration is still good for this flow.
func (f *flow) isRegistered() bool {
	if f.earlier.Registration == nil {
		return false
	}
	if f.earlier.Issuer != f.learned.Issuer || f.earlier.RedirectURL != f.learned.RedirectURL {
		return false
	}
	expiry := rawjson.Get(f.earlier.Registration, "client_secret_expires_at").Int()
	return expiry == 0 || time.Now().Unix() < expiry
}

// register asks the issuer for a new client (RFC 7591).
func (f *flow) register(ctx context.Context) error {
	request := &oauthex.ClientRegistrationMetadata{
		ClientName:      build.Name,
		ApplicationType: "native",
		RedirectURIs:    []string{f.learned.RedirectURL},
		GrantTypes:      []string{"authorization_code", "refresh_token"},
		ResponseTypes:   []string{"code"},
	}
	if redirect, err := url.Parse(f.learned.RedirectURL); err == nil && !protocol.IsLoopback(redirect.Hostname()) {
		request.ApplicationType = "web"
	}
	methods := f.issuer.list("token_endpoint_auth_methods_supported")
	if len(methods) == 0 || slices.Contains(methods, "none") { // Otherwise the issuer chooses, and gives a secret.
		request.TokenEndpointAuthMethod = "none"
	}
	response, err := f.guard.sendJSON(ctx, f.issuer.registrationURL, rawjson.Marshal(request))
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 || response.json.Get("client_id").Str == "" {
		code, description := response.json.Get("error").Str, response.json.Get("error_description").Str
		return &advisedError{
			reason: fmt.Sprintf("its issuer registered no client: %s %s %s", response.Status, code, description),
			advice: adviceFor(code, description),
		}
	}
	f.learned.Registration = rawjson.Bytes(response.json)
	f.signer.addSecrets(f.learned)
	return nil
}

// authStyle returns how the client must name itself to the token endpoint, or AuthStyleAutoDetect if the
// issuer does not say.
func (f *flow) authStyle() oauth2.AuthStyle {
	if f.signer.clientSecret(&f.learned) == "" {
		return oauth2.AuthStyleInParams
	}
	if f.learned.Registration != nil {
		method := rawjson.Get(f.learned.Registration, "token_endpoint_auth_method").Str
		if method == "client_secret_post" || method == "none" {
			return oauth2.AuthStyleInParams
		}
		return oauth2.AuthStyleInHeader
	}
	methods := f.issuer.list("token_endpoint_auth_methods_supported")
	switch {
	case slices.Contains(methods, "client_secret_post"):
		return oauth2.AuthStyleInParams
	case slices.Contains(methods, "client_secret_basic"):
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleAutoDetect
}

func (s *Signer) clientSecret(stored *record) string {
	if stored.ClientID == s.server.OAuth.ClientID {
		return s.server.Reveal(s.server.OAuth.ClientSecret)
	}
	return stored.registeredSecret()
}
