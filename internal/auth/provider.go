package auth

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"golang.org/x/oauth2"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/store"
)

const tokenTypePrefix = "urn:ietf:params:oauth:token-type:"

// newProvider returns the sign-in to the entry's identity provider, for enterprise-managed authorization. All
// entries with that provider and client share its file, so a person signs in once.
func (s *Signer) newProvider() *Signer {
	settings := s.server.OAuth
	provider := *s.server
	provider.Name = "the identity provider of " + s.server.Name
	provider.URL = settings.IdentityProvider.Issuer
	provider.OAuth = config.OAuth{
		Issuer:          settings.IdentityProvider.Issuer,
		ClientID:        settings.IdentityProvider.ClientID,
		ClientSecret:    settings.IdentityProvider.ClientSecret,
		Scopes:          []string{"openid"},
		OmitResource:    true,
		CallbackPort:    settings.CallbackPort,
		RedirectURI:     settings.RedirectURI,
		AssumePKCE:      settings.AssumePKCE,
		AuthorizeParams: settings.AuthorizeParams,
	}
	warn := func(message string) { s.Warn(message) }
	return &Signer{Warn: warn, server: &provider, login: s.login, dir: s.dir, secrets: s.secrets, isProvider: true}
}

// needsProviderLogin reports whether the user's ID token comes from auth login, and not from the entry.
func (s *Signer) needsProviderLogin() bool {
	return s.provider != nil && !s.server.OAuth.IdentityProvider.IDToken.IsSet()
}

// setIDToken takes the ID token from an identity provider's answer. One that comes straight from the token
// endpoint needs no check of its signature (OpenID Connect Core, section 3.1.3.7). A renewal may bring none.
func (r *record) setIDToken(answer *oauth2.Token) error {
	r.IDToken, _ = answer.Extra("id_token").(string)
	isRenewal := r.Account != ""
	if r.IDToken == "" && isRenewal {
		return nil
	}
	claims := unverifiedClaims(r.IDToken)
	if claims.Get("iss").Str != r.Issuer || !slices.Contains(audiences(claims), r.ClientID) {
		return &advisedError{
			reason: "it gave no ID token of its own for this client",
			advice: `check that the "clientId" in "identityProvider" is that of an OpenID Connect client`,
		}
	}
	r.Account = store.Digest(r.Issuer, claims.Get("sub").Str)
	r.Expiry = time.Unix(claims.Get("exp").Int(), 0)
	return nil
}

// identityGrant trades the user's identity for the provider's grant to the server's issuer (an ID-JAG).
func (f *flow) identityGrant(ctx context.Context, scopes []string) (string, error) {
	s := f.signer
	form := url.Values{
		"grant_type":           {"urn:ietf:params:oauth:grant-type:token-exchange"},
		"requested_token_type": {tokenTypePrefix + "id-jag"},
		"audience":             {f.issuer.name},
	}
	addScopes(form, scopes)
	s.addResource(form, f.learned.Resource)
	if err := f.addSubject(ctx, form); err != nil {
		return "", err
	}
	exchange, err := s.provider.startFlow(ctx, record{}, nil)
	if err != nil {
		return "", err
	}
	exchange.learned.ClientID = s.provider.server.OAuth.ClientID
	answer, err := exchange.requestToken(ctx, form)
	if err != nil {
		return "", s.explainExchange(err)
	}
	if answer.Extra("issued_token_type") != tokenTypePrefix+"id-jag" { // It could be good for more than this server.
		return "", &advisedError{
			reason: "its identity provider answered with another kind of token than an ID-JAG",
			advice: "ask the provider's administrator to turn on identity assertion grants for this client",
		}
	}
	s.addSecret(answer.AccessToken)
	return answer.AccessToken, nil
}

// addSubject adds what shows the provider who the user is.
func (f *flow) addSubject(ctx context.Context, form url.Values) error {
	s := f.signer
	form.Set("subject_token_type", tokenTypePrefix+"id_token")
	if !s.needsProviderLogin() {
		token, err := s.readJWT(ctx, "idToken", s.server.OAuth.IdentityProvider.IDToken)
		form.Set("subject_token", token)
		return err
	}
	person, err := s.provider.current(ctx)
	switch {
	case err != nil:
		return err
	case person.IDToken != "":
		form.Set("subject_token", person.IDToken)
	case person.RefreshToken != "":
		form.Set("subject_token", person.RefreshToken)
		form.Set("subject_token_type", tokenTypePrefix+"refresh_token")
	default:
		return s.signInRequired("nobody is signed in to its identity provider")
	}
	f.learned.Account = person.Account
	return nil
}

func (s *Signer) explainExchange(err error) error {
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	if !refused || isTemporary(err) {
		return s.provider.explain(err)
	}
	advice := "ask its administrator to allow you this server and these scopes"
	mayHaveExpired := refusal.ErrorCode == "invalid_grant" || refusal.ErrorCode == "invalid_request"
	switch {
	case refusal.ErrorCode == "invalid_client":
		advice = `check "clientId" and "clientSecret" in "identityProvider"`
	case mayHaveExpired && s.needsProviderLogin():
		advice = s.login() + "; if that does not help, " + advice
	case mayHaveExpired:
		advice = `check that "idToken" is fresh and is for this "clientId"; or ` + advice
	}
	return s.cannotSignIn(fault.AuthRequired, "its identity provider answered "+describeRefusal(refusal), advice)
}
