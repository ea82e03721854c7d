package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"mcp-cli/internal/fault"
)

// flow is one sign-in, from finding the issuer to getting its tokens.
type flow struct {
	signer    *Signer
	guard     guard
	challenge []string
	resource  resourceMetadata
	issuer    issuer
	// earlier is the last sign-in, and learned the one that is being made.
	earlier, learned record
}

// startFlow finds the server's metadata and its issuer.
func (s *Signer) startFlow(ctx context.Context, earlier record, challenge []string) (*flow, error) {
	f := &flow{signer: s, guard: s.newGuard(ctx), challenge: challenge, earlier: earlier}
	var err error
	f.resource, err = s.findResource(ctx, f.guard, parameter(challenge, "resource_metadata"))
	if err == nil {
		f.issuer, err = s.findIssuer(ctx, f.guard, f.resource.issuers)
	}
	if err != nil {
		return nil, s.explain(cmp.Or(context.Cause(ctx), err))
	}
	f.learned = record{
		Resource:      f.resource.name,
		Issuer:        f.issuer.name,
		TokenURL:      f.issuer.tokenURL,
		RevocationURL: f.issuer.revocationURL,
	}
	return f, s.explain(f.bindIfNeeded())
}

// authorizationCodeGrant gets tokens by sending the user to the issuer's page.
func (s *Signer) authorizationCodeGrant(
	ctx context.Context, earlier record, challenge []string, openPage PageOpener,
) (record, error) {
	redirect, err := s.listen(earlier.RedirectURL)
	if err != nil {
		return record{}, err
	}
	defer redirect.close()
	f, err := s.startFlow(ctx, earlier, challenge)
	if err != nil {
		return record{}, err
	}
	if !s.isProvider { // There the ID token names the account.
		f.learned.Account = rand.Text()
	}
	f.learned.RedirectURL = redirect.url
	f.learned.Scopes = f.userScopes()
	err = f.authorize(ctx, redirect, openPage)
	if err != nil && !isTemporary(err) && f.isRegistered() {
		s.dropRegistration(context.WithoutCancel(ctx))
	}
	return f.learned, f.explain(ctx, err)
}

// userScopes returns the scopes that the user is asked to grant.
func (f *flow) userScopes() []string {
	var proposed, granted []string
	if len(scopesOf(f.challenge)) == 0 {
		proposed = f.resource.scopes
	}
	if f.earlier.Issuer == f.issuer.name {
		granted = f.earlier.Scopes
	}
	scopes := f.signer.scopes(proposed, granted, f.challenge)
	if slices.Contains(f.issuer.list("scopes_supported"), "offline_access") { // It asks for a refresh token.
		return union(scopes, []string{"offline_access"})
	}
	return scopes
}

func addScopes(form url.Values, scopes []string) {
	if len(scopes) > 0 {
		form.Set("scope", strings.Join(scopes, " "))
	}
}

// authorize sends the user to the sign-in page, and trades the code that the browser brings back for tokens.
func (f *flow) authorize(ctx context.Context, redirect *callback, openPage PageOpener) error {
	if err := f.issuer.checkPKCE(f.signer.server.OAuth.AssumePKCE); err != nil {
		return err
	}
	page, err := url.Parse(f.issuer.authorizationURL)
	if err != nil || page.Host == "" {
		return errors.New("its issuer has no sign-in page")
	}
	if err := f.chooseClient(ctx); err != nil {
		return err
	}
	verifier := oauth2.GenerateVerifier()
	page.RawQuery = f.pageQuery(page.Query(), verifier).Encode()
	answer, err := redirect.await(ctx, page, openPage)
	if err != nil {
		return err
	}
	if !f.issuer.isSenderOf(answer) {
		return errors.New("the browser came back from another issuer, or did not say from which")
	}
	if answer.Get("code") == "" {
		return pageError(answer.Get("error"), answer.Get("error_description"))
	}
	return f.getTokens(ctx, url.Values{
		"grant_type":    {"authorization_code"},
		"code":          {answer.Get("code")},
		"code_verifier": {verifier},
		"redirect_uri":  {redirect.url},
	})
}

// pageQuery adds the entry's parameters and ours to the query that the page's address already has.
func (f *flow) pageQuery(query url.Values, verifier string) url.Values {
	ours := url.Values{
		"response_type":         {"code"},
		"client_id":             {f.learned.ClientID},
		"redirect_uri":          {f.learned.RedirectURL},
		"state":                 {rand.Text()},
		"code_challenge":        {oauth2.S256ChallengeFromVerifier(verifier)},
		"code_challenge_method": {"S256"},
	}
	addScopes(ours, f.learned.Scopes)
	f.signer.addResource(ours, f.learned.Resource)
	if f.learned.DPoP != nil {
		ours.Set("dpop_jkt", f.learned.DPoP.thumbprint())
	}
	extra := f.signer.server.OAuth.AuthorizeParams
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		if ours.Has(name) {
			f.signer.Warn(fmt.Sprintf(`%q in "authorizeParams" is ignored, since signing in sets it itself`, name))
		}
		query.Set(name, extra[name])
	}
	maps.Copy(query, ours)
	return query
}

// getTokens gets the sign-in's first tokens.
func (f *flow) getTokens(ctx context.Context, form url.Values) error {
	answer, err := f.requestToken(ctx, form)
	if err != nil {
		return err
	}
	if err := f.signer.takeTokens(&f.learned, answer); err != nil {
		return err
	}
	return f.checkBound()
}

// requestToken sends a grant. If the issuer does not say how a client names itself, both ways are tried.
func (f *flow) requestToken(ctx context.Context, form url.Values) (*oauth2.Token, error) {
	style := f.authStyle()
	f.learned.UsesBasic = style != oauth2.AuthStyleInParams
	answer, err := f.signer.requestToken(ctx, f.guard, &f.learned, form)
	if _, refused := errors.AsType[*oauth2.RetrieveError](err); !refused || style != oauth2.AuthStyleAutoDetect {
		return answer, err
	}
	f.learned.UsesBasic = false
	answer, second := f.signer.requestToken(ctx, f.guard, &f.learned, form)
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](second); refused && isWrongMethod(refusal) {
		return nil, err
	}
	return answer, second
}

// isWrongMethod reports whether a second try may have failed only because the first was the right one.
func isWrongMethod(refusal *oauth2.RetrieveError) bool {
	return refusal.ErrorCode == "invalid_client" || refusal.ErrorCode == "invalid_grant"
}

// explain is Signer.explain, with what the flow has found out.
func (f *flow) explain(ctx context.Context, err error) error {
	const callFirst = "if it asks for sign-in only at a call, call a tool first and then sign in again"
	if err == nil {
		return nil
	}
	s := f.signer
	isGuessing := !f.issuer.metadata.Exists()
	mayAskAtCall := isGuessing && len(f.challenge) == 0
	if cause := context.Cause(ctx); fault.Is(cause, fault.Timeout) && f.learned.RedirectURL != "" {
		// A page that refuses a sign-in may never send the browser back.
		if mayAskAtCall {
			return fault.From(cause).Detail("%s publishes no OAuth metadata; %s", s.server.Name, callFirst)
		}
		return fault.From(cause).Detail("%s", redirectAdvice)
	}
	if ctx.Err() != nil {
		return s.explain(context.Cause(ctx))
	}
	reason, advice := describe(err)
	if !isGuessing || isTemporary(err) || advice != "" {
		return s.explain(err)
	}
	reason = "it publishes no OAuth metadata, and the usual endpoints did not work: " + reason
	if mayAskAtCall {
		return s.cannotSignIn(fault.AuthRequired, reason, callFirst+"; or "+s.storeAdvice())
	}
	return s.cannotSignIn(fault.AuthRequired, reason, "")
}
