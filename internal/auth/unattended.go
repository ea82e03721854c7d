package auth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
)

const jwtBearerGrant = "urn:ietf:params:oauth:grant-type:jwt-bearer"

// isUnattended reports whether the server's issuer gives tokens without a visit to its page.
func (s *Signer) isUnattended() bool {
	settings := s.server.OAuth
	return settings.GrantType == "client_credentials" || settings.WorkloadToken.IsSet() || s.provider != nil
}

// unattendedGrant gets a token with the client's own credentials, the workload's token or the identity provider's
// word, and replaces stored if that succeeds. A refusal is final: no other grant is tried.
func (s *Signer) unattendedGrant(ctx context.Context, stored *record, challenge []string) error {
	if parameter(challenge, "resource_metadata") == "" {
		challenge = union(challenge, stored.Challenge)
	}
	f, err := s.startFlow(ctx, *stored, challenge)
	if err != nil {
		return err
	}
	if err := f.useConfiguredClient(); err != nil {
		return s.explain(err)
	}
	f.learned.Challenge = challenge
	f.learned.Scopes = s.scopes(nil, stored.Scopes, challenge)
	scopes := f.learned.Scopes
	if len(scopes) == 0 {
		scopes = f.resource.scopes
	}
	form, err := f.unattendedForm(ctx, scopes)
	if err == nil {
		err = f.getTokens(ctx, form)
	}
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused && refusal.ErrorCode == "invalid_grant" {
		err = f.refusedAssertion(refusal)
	}
	if err != nil {
		return f.explain(ctx, err)
	}
	*stored = f.learned
	return nil
}

// refusedAssertion adds what to check, if the grant was an assertion.
func (f *flow) refusedAssertion(refusal *oauth2.RetrieveError) error {
	reason, advice := describe(refusal)
	if f.signer.provider != nil {
		advice = `check that this issuer trusts your identity provider, and that the provider knows this "clientId"`
	} else if f.signer.server.OAuth.WorkloadToken.IsSet() {
		advice = `check that "workloadToken" is fresh, and that this issuer trusts its platform and its subject`
	}
	return &advisedError{reason: reason, advice: advice}
}

func (f *flow) unattendedForm(ctx context.Context, scopes []string) (url.Values, error) {
	if f.signer.provider != nil { // Its grant names the scopes, which may be fewer than were asked for.
		grant, err := f.identityGrant(ctx, scopes)
		return url.Values{"grant_type": {jwtBearerGrant}, "assertion": {grant}}, err
	}
	form := url.Values{"grant_type": {"client_credentials"}}
	addScopes(form, scopes)
	if !f.signer.server.OAuth.WorkloadToken.IsSet() {
		return form, nil
	}
	token, err := f.workloadToken(ctx)
	form.Set("grant_type", jwtBearerGrant)
	form.Set("assertion", token)
	return form, err
}

// workloadToken returns the JWT that the platform gives this workload. Whoever sees that can pass for the workload,
// so it goes only to an issuer that it is addressed to, or that the entry names.
func (f *flow) workloadToken(ctx context.Context) (string, error) {
	settings := f.signer.server.OAuth
	token, err := f.signer.readJWT(ctx, "workloadToken", settings.WorkloadToken)
	if err != nil {
		return "", err
	}
	addressees := audiences(unverifiedClaims(token))
	isThisIssuer := func(name string) bool { return isSameIssuer(name, f.issuer.name) || name == f.issuer.tokenURL }
	if settings.Issuer != "" || slices.ContainsFunc(addressees, isThisIssuer) {
		return token, nil
	}
	return "", &advisedError{
		reason: fmt.Sprintf(`its "workloadToken" is for %q and not for its issuer %s, so it was not sent`,
			strings.Join(addressees, " "), f.issuer.name),
		advice: `have the platform make it for that audience; or, if you trust that issuer with this token, ` +
			`name it as "issuer" under "oauth" in the server's entry`,
	}
}

// readJWT returns the present value of one of the entry's keys, which Redact hides from then on.
func (s *Signer) readJWT(ctx context.Context, key string, credential config.Credential) (string, error) {
	token, err := s.server.ReadCredential(ctx, credential)
	if err != nil {
		return "", err
	}
	if !unverifiedClaims(token).IsObject() {
		return "", fault.New(fault.ConfigInvalid, "the %q of %s is no JWT", key, s.server.Name).
			Suggest(`give the token alone, by "${file:PATH}" or "${cmd:…}"`)
	}
	s.addSecret(token)
	return token, nil
}
