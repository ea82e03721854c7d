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

// configuredClient returns the entry's client, or nil. Once used with one
// issuer, it is shown to no other.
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

// refresh goes through clientcredentials, which alone of x/oauth2's requests
// can name the resource, as the specification demands.
func (s *Signer) refresh(ctx context.Context, stored *record) error {
	request := clientcredentials.Config{
		ClientID: stored.ClientID, ClientSecret: s.clientSecret(stored), TokenURL: stored.TokenURL, AuthStyle: oauth2.AuthStyleInParams,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {stored.RefreshToken}, "resource": {stored.Resource}},
	}
	if stored.UsesBasic {
		request.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, issuerClient(nil)))
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		stored.take(token)
		return nil
	case !refused: // x/oauth2 keeps only the text of a broken answer, and none is the issuer's no.
		return s.explain(&url.Error{Op: "renewing the token at", URL: stored.TokenURL, Err: err})
	case mayPass(refusal):
		return s.explain(err)
	case refusal.ErrorCode == "invalid_grant":
		stored.RefreshToken = ""
		_ = s.save(*stored)
		return s.required("its issuer has ended the sign-in")
	case refusal.ErrorCode == "invalid_client" && stored.Registration != nil:
		stored.RedirectURL = "" // So the next sign-in registers anew.
		_ = s.save(*stored)
		return s.required("its issuer has forgotten this client")
	}
	return s.required("its issuer refused to renew the token (%s)", cmp.Or(refusal.ErrorCode, refusal.Response.Status))
}

// grantToMachine gets a token with the client's own credentials.
func (s *Signer) grantToMachine(ctx context.Context, stored *record, challenge []string) error {
	if parameter(challenge, "resource_metadata") == "" {
		challenge = union(challenge, stored.Challenge)
	}
	learned := record{ClientID: s.server.OAuth.ClientID, Challenge: challenge}
	learned.Scopes = s.scopes(scopesOf(challenge), stored.Scopes, challenge)
	seen := &witness{earlier: *stored, learned: &learned}
	flow, err := extauth.NewClientCredentialsHandler(&extauth.ClientCredentialsHandlerConfig{
		Credentials: s.configuredClient(*stored), HTTPClient: issuerClient(seen),
	})
	if err != nil {
		return s.explain(err)
	}
	if err := s.authorize(ctx, flow, seen, challenge, learned.Scopes); err != nil {
		return err
	}
	source, _ := flow.TokenSource(ctx)
	token, err := source.Token()
	if err == nil {
		learned.take(token)
		*stored = learned
	}
	return s.explain(err)
}

// revoke tells the issuer to drop the tokens (RFC 7009).
func (s *Signer) revoke(ctx context.Context, stored record) (failure error) {
	for _, token := range [][2]string{{"refresh_token", stored.RefreshToken}, {"access_token", stored.AccessToken}} {
		if token[1] == "" {
			continue
		}
		form, secret := url.Values{"token_type_hint": {token[0]}, "token": {token[1]}}, s.clientSecret(&stored)
		if !stored.UsesBasic {
			form.Set("client_id", stored.ClientID)
			if secret != "" {
				form.Set("client_secret", secret)
			}
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, stored.RevocationURL, strings.NewReader(form.Encode()))
		if err != nil {
			return err
		}
		if !isConfidential(request.URL) { // The SDK checks every endpoint but this one.
			return errors.New("its endpoint for that does not use HTTPS")
		}
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if stored.UsesBasic {
			request.SetBasicAuth(url.QueryEscape(stored.ClientID), url.QueryEscape(secret))
		}
		response, err := issuerClient(nil).Do(request)
		if err != nil {
			return err
		}
		_ = response.Body.Close()
		if response.StatusCode/100 != 2 {
			failure = fmt.Errorf("it answered %s for the %s", response.Status, strings.ReplaceAll(token[0], "_", " "))
		}
	}
	return failure
}
