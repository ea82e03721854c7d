package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth/extauth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

func (s *Signer) clientSecret(stored *record) string {
	if stored.ClientID == s.server.OAuth.ClientID {
		return s.server.OAuth.ClientSecret
	}
	return stored.registeredSecret()
}

// configuredClient returns the entry's client, or nil. Once it has been used with
// one issuer, the SDK sends it to no other.
func (s *Signer) configuredClient(stored record) *oauthex.ClientCredentials {
	settings := s.server.OAuth
	if settings.ClientID == "" {
		return nil
	}
	client := &oauthex.ClientCredentials{ClientID: settings.ClientID, Issuer: stored.Issuer}
	if settings.ClientSecret != "" {
		client.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: settings.ClientSecret}
	}
	return client
}

// refresh trades the refresh token for new tokens. It uses clientcredentials,
// since no other request of x/oauth2 can name the resource, as MCP demands.
func (s *Signer) refresh(ctx context.Context, stored *record) error {
	request := clientcredentials.Config{
		ClientID:     stored.ClientID,
		ClientSecret: s.clientSecret(stored),
		TokenURL:     stored.TokenURL,
		AuthStyle:    oauth2.AuthStyleInParams,
		EndpointParams: url.Values{
			"grant_type":    {"refresh_token"},
			"refresh_token": {stored.RefreshToken},
			"resource":      {stored.Resource},
		},
	}
	if stored.UsesBasic {
		request.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, issuerClient(nil)))
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		stored.setToken(token)
		return nil
	case !refused: // The issuer has not refused, so this counts as a failure to reach it.
		return s.explain(&url.Error{Op: "renewing the token at", URL: stored.TokenURL, Err: err})
	case isTemporary(refusal):
		return s.explain(err)
	case refusal.ErrorCode == "invalid_grant":
		stored.RefreshToken = ""
		_ = s.save(*stored)
		return s.signInRequired("its issuer has ended the sign-in")
	case refusal.ErrorCode == "invalid_client" && stored.Registration != nil:
		stored.RedirectURL = "" // This makes the next sign-in register again.
		_ = s.save(*stored)
		return s.signInRequired("its issuer has forgotten this client")
	}
	reason := cmp.Or(refusal.ErrorCode, refusal.Response.Status)
	return s.signInRequired("its issuer refused to renew the token (%s)", reason)
}

// clientCredentialsGrant gets a token with the client's own credentials, and
// replaces stored if that succeeds.
func (s *Signer) clientCredentialsGrant(ctx context.Context, stored *record, challenge []string) error {
	if parameter(challenge, "resource_metadata") == "" {
		challenge = union(challenge, stored.Challenge)
	}
	learned := record{ClientID: s.server.OAuth.ClientID, Challenge: challenge}
	learned.Scopes = s.scopes(scopesOf(challenge), stored.Scopes, challenge)
	recorder := &flowRecorder{earlier: *stored, learned: &learned}
	flow, err := extauth.NewClientCredentialsHandler(&extauth.ClientCredentialsHandlerConfig{
		Credentials: s.configuredClient(*stored), HTTPClient: issuerClient(recorder),
	})
	if err != nil {
		return s.explain(err)
	}
	if err := s.authorize(ctx, flow, recorder, challenge, learned.Scopes); err != nil {
		return err
	}
	source, _ := flow.TokenSource(ctx)
	token, err := source.Token()
	if err == nil {
		learned.setToken(token)
		*stored = learned
	}
	return s.explain(err)
}

// revoke tells the issuer to drop the tokens (RFC 7009). If it refuses one, the
// other is still tried.
func (s *Signer) revoke(ctx context.Context, stored record) (failure error) {
	tokens := []struct{ hint, value string }{
		{"refresh_token", stored.RefreshToken},
		{"access_token", stored.AccessToken},
	}
	for _, token := range tokens {
		if token.value == "" {
			continue
		}
		request, err := s.revocationRequest(ctx, stored, token.hint, token.value)
		if err != nil {
			return err
		}
		response, err := issuerClient(nil).Do(request)
		if err != nil {
			return err
		}
		_ = response.Body.Close()
		if response.StatusCode/100 != 2 {
			failure = fmt.Errorf("it answered %s for the %s", response.Status, strings.ReplaceAll(token.hint, "_", " "))
		}
	}
	return failure
}

func (s *Signer) revocationRequest(ctx context.Context, stored record, hint, token string) (*http.Request, error) {
	secret := s.clientSecret(&stored)
	form := url.Values{"token_type_hint": {hint}, "token": {token}}
	if !stored.UsesBasic {
		form.Set("client_id", stored.ClientID)
		if secret != "" {
			form.Set("client_secret", secret)
		}
	}
	body := strings.NewReader(form.Encode())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, stored.RevocationURL, body)
	if err != nil {
		return nil, err
	}
	if !isConfidential(request.URL) { // The SDK checks every endpoint but this one.
		return nil, errors.New("its endpoint for that does not use HTTPS")
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if stored.UsesBasic {
		request.SetBasicAuth(url.QueryEscape(stored.ClientID), url.QueryEscape(secret))
	}
	return request, nil
}
