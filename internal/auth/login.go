package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"mcp-cli/internal/fault"
)

// Login signs in. The challenge is the WWW-Authenticate headers of the server's
// answer to a request without a token, if it gave one.
func (s *Signer) Login(ctx context.Context, challenge []string, openPage PageOpener) error {
	if s.needsProviderLogin() {
		if err := s.provider.Login(ctx, nil, openPage); err != nil {
			return err
		}
	}
	earlier, _ := s.load()
	challenge = union(challenge, s.lastChallenge())
	learned := earlier
	var err error
	if s.isUnattended() {
		err = s.unattendedGrant(ctx, &learned, challenge)
	} else {
		learned, err = s.authorizationCodeGrant(ctx, earlier, challenge, openPage)
	}
	if err != nil {
		return err
	}
	return s.replace(ctx, learned)
}

// scopes returns what to ask for: the entry's or else the proposed ones, those
// granted before, and those that the server has found lacking.
func (s *Signer) scopes(proposed, granted, challenge []string) []string {
	if len(s.server.OAuth.Scopes) == 0 {
		return union(granted, proposed, scopesOf(challenge))
	}
	lacking := slices.DeleteFunc(slices.Clone(challenge), func(header string) bool {
		return parameter([]string{header}, "error") != "insufficient_scope"
	})
	return union(granted, s.server.OAuth.Scopes, scopesOf(lacking))
}

// dropRegistration makes the next sign-in register again, since the issuer may
// have forgotten this client. The present tokens can still be refreshed.
func (s *Signer) dropRegistration(ctx context.Context) {
	if unlock, err := s.lock(ctx); err == nil {
		defer unlock()
		if stored, _ := s.load(); stored.RedirectURL != "" {
			stored.RedirectURL = ""
			_ = s.save(stored)
		}
	}
}

// Store keeps a plain bearer token, with or without the word Bearer.
func (s *Signer) Store(ctx context.Context, typed string) error {
	words := strings.Fields(typed)
	if len(words) == 2 && strings.EqualFold(words[0], "bearer") {
		words = words[1:]
	}
	if len(words) != 1 || strings.ContainsFunc(words[0], func(r rune) bool { return r < ' ' || r > '~' }) {
		return fault.New(fault.Usage, "stdin must hold one token, in ASCII, and has %d words", len(words)).
			Suggest(`printf %%s "$TOKEN" | %s --token-stdin`, s.login())
	}
	return s.replace(ctx, record{
		Account:     rand.Text(),
		Resource:    s.resource().String(),
		AccessToken: words[0],
		Obtained:    time.Now(),
	})
}

func (s *Signer) replace(ctx context.Context, learned record) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	_ = os.Remove(s.path(".challenge"))
	s.WarnIfUnencrypted()
	return s.save(learned)
}

// Logout forgets the tokens, and then revokes them where the issuer offers that. It also signs out of the
// identity provider, which would grant new ones.
func (s *Signer) Logout(ctx context.Context, warn func(string)) error {
	if err := s.forget(ctx, warn); err != nil || !s.needsProviderLogin() {
		return err
	}
	return s.provider.forget(ctx, warn)
}

func (s *Signer) forget(ctx context.Context, warn func(string)) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	stored, _ := s.readFile()
	_ = os.Remove(s.path(".challenge"))
	_ = os.Remove(s.path(".nonce"))
	if err := os.Remove(s.path(".json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s.storeFault(err)
	}
	if stored.RevocationURL == "" {
		return nil
	}
	if err := s.revoke(ctx, stored); err != nil {
		warn("the issuer did not confirm that the tokens are revoked: " + s.Redact(err.Error()))
	}
	return nil
}

// Status is a sign-in, without its secrets.
type Status struct {
	Server   string    `json:"server"`
	SignedIn bool      `json:"signedIn"`
	Resource string    `json:"resource,omitempty"`
	Issuer   string    `json:"issuer,omitempty"`
	Scopes   []string  `json:"scopes,omitempty"`
	Expiry   time.Time `json:"expiry,omitzero"`
	// Renews is set if an expired token is replaced without a person.
	Renews bool `json:"renews"`
	// DPoP is set if the token is bound to a key.
	DPoP bool `json:"dpop,omitempty"`
}

// Status describes the stored sign-in. It asks no server.
func (s *Signer) Status() Status {
	stored, _ := s.load()
	if stored.AccessToken == "" && s.needsProviderLogin() { // The server's own token comes with the first request.
		status := s.provider.Status()
		status.Server = s.server.Name
		return status
	}
	return Status{
		Server:   s.server.Name,
		SignedIn: stored.AccessToken != "",
		Resource: s.server.Redact(stored.Resource),
		Issuer:   stored.Issuer,
		Scopes:   stored.Scopes,
		Expiry:   stored.Expiry.UTC().Truncate(time.Second),
		Renews:   s.canRenew(stored),
		DPoP:     stored.isBound(),
	}
}
