package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// requestToken sends a grant to the record's token endpoint. It uses clientcredentials for every grant, since no
// other request of x/oauth2 can name the resource in a refresh.
func (s *Signer) requestToken(
	ctx context.Context, transport http.RoundTripper, r *record, form url.Values,
) (*oauth2.Token, error) {
	key, err := s.readClientKey(ctx, r)
	if err != nil {
		return nil, err
	}
	if r.DPoP != nil {
		transport = provingTransport{binding: r.DPoP, next: transport}
	}
	s.addResource(form, r.Resource)
	request := clientcredentials.Config{
		ClientID:       r.ClientID,
		ClientSecret:   s.clientSecret(r),
		TokenURL:       r.TokenURL,
		AuthStyle:      oauth2.AuthStyleInParams,
		EndpointParams: form,
	}
	if r.UsesBasic {
		request.AuthStyle = oauth2.AuthStyleInHeader
	}
	send := func() (*oauth2.Token, error) {
		if err := key.addAssertion(form, r); err != nil {
			return nil, err
		}
		s.addSecret(form.Get("client_assertion"))
		return request.Token(context.WithValue(ctx, oauth2.HTTPClient, issuerClient(transport)))
	}
	answer, err := send()
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	if refused && r.DPoP != nil && refusal.ErrorCode == "use_dpop_nonce" {
		return send()
	}
	return answer, err
}

// takeTokens puts an issuer's answer in a record.
func (s *Signer) takeTokens(r *record, answer *oauth2.Token) error {
	r.setToken(answer)
	if s.isProvider {
		return r.setIDToken(answer)
	}
	return nil
}

// refresh trades the refresh token for new tokens, at the endpoint that was checked at the sign-in.
func (s *Signer) refresh(ctx context.Context, stored *record) error {
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {stored.RefreshToken}}
	answer, err := s.requestToken(ctx, http.DefaultTransport, stored, form)
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return s.explain(s.takeTokens(stored, answer))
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
	failure := s.signInRequired("its issuer refused to renew the token (%s)", reason)
	if advice := adviceFor(refusal.ErrorCode, refusal.ErrorDescription); advice != "" {
		return failure.Detail("%s", advice)
	}
	return failure
}

// revoke tells the issuer to drop the tokens (RFC 7009). If it refuses one, the
// other is still tried.
func (s *Signer) revoke(ctx context.Context, stored record) (failure error) {
	if _, err := s.server.WithSecrets(ctx); err != nil {
		return err
	}
	key, err := s.readClientKey(ctx, &stored)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	tokens := []struct{ hint, value string }{
		{"refresh_token", stored.RefreshToken},
		{"access_token", stored.AccessToken},
	}
	client := issuerClient(s.newGuard(ctx))
	for _, token := range tokens {
		if token.value == "" {
			continue
		}
		form := url.Values{"token_type_hint": {token.hint}, "token": {token.value}}
		if err := key.addAssertion(form, &stored); err != nil {
			return err
		}
		request, err := s.revocationRequest(ctx, stored, form)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			failure = err
			continue
		}
		_ = response.Body.Close()
		if response.StatusCode/100 != 2 {
			failure = fmt.Errorf("it answered %s for the %s", response.Status, strings.ReplaceAll(token.hint, "_", " "))
		}
	}
	return failure
}

func (s *Signer) revocationRequest(ctx context.Context, stored record, form url.Values) (*http.Request, error) {
	secret := s.clientSecret(&stored)
	if !stored.UsesBasic && stored.ClientID != "" {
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
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if stored.UsesBasic {
		request.SetBasicAuth(url.QueryEscape(stored.ClientID), url.QueryEscape(secret))
	}
	return request, nil
}
