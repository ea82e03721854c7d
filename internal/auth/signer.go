package auth

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/adrg/xdg"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
	"mcp-cli/internal/wire"
)

// Signer is the sign-in to one server. As a wire.Signer it never involves a person.
type Signer struct {
	// Warn tells the user of a risk or of a setting without effect. By default it does nothing.
	Warn func(message string)

	server *config.Server
	// login returns the command that signs in.
	login func() string
	// dir holds the tokens.
	dir string
	// provider is the sign-in to the entry's identity provider, or nil. That signer has isProvider set.
	provider   *Signer
	isProvider bool

	// nonce is the server's latest for DPoP, or nil if this process has got none.
	nonce atomic.Pointer[string]
	// renewing is held for reading while a new token is on its way to the file.
	renewing sync.RWMutex
	// secrets has every token that this process has seen as a key.
	secrets *sync.Map
	// unencryptedWarning is given once.
	unencryptedWarning sync.Once
}

// New returns the signer of an HTTP server.
func New(server *config.Server, login func() string) *Signer {
	dir := filepath.Join(xdg.StateHome, "mcp-cli", "tokens")
	s := &Signer{Warn: func(string) {}, server: server, login: login, dir: dir, secrets: new(sync.Map)}
	if server.OAuth.IdentityProvider != nil {
		s.provider = s.newProvider()
	}
	return s
}

// WarnIfUnencrypted warns, once, if others on the network can read a token that is sent to the server.
func (s *Signer) WarnIfUnencrypted() {
	s.unencryptedWarning.Do(func() {
		if !isConfidential(s.resource()) {
			s.Warn("its token is sent unencrypted over http://, where others on the network can read it; " +
				"use an https:// URL")
		}
	})
}

// Account returns a text that differs for each sign-in, and is "" if the server gets no token.
func (s *Signer) Account() string {
	if s.needsProviderLogin() {
		return s.path("") + s.provider.Account()
	}
	if s.isUnattended() {
		return s.path("")
	}
	stored, _ := s.load()
	return stored.Account
}

func (s *Signer) signInRequired(format string, args ...any) *fault.Error {
	reason := s.Redact(fmt.Sprintf(format, args...))
	return fault.New(fault.AuthRequired, "%s needs you to sign in: %s", s.server.Name, reason).Suggest("%s", s.login())
}

// Token returns the access token, renewed if it is about to expire.
func (s *Signer) Token(ctx context.Context) (wire.Token, error) {
	stored, err := s.current(ctx)
	token := wire.Token{Value: stored.AccessToken}
	if stored.isBound() {
		token.Prover = prover{signer: s, binding: stored.DPoP, token: stored.AccessToken}
	}
	return token, err
}

// current returns the sign-in, renewed if it is about to expire. It reads the
// file each time, since another process may have changed it.
func (s *Signer) current(ctx context.Context) (record, error) {
	stored, err := s.load()
	if stored.AccessToken != "" {
		s.WarnIfUnencrypted()
	}
	if err != nil || !stored.isDue() || !s.canRenew(stored) {
		return stored, err
	}
	renewed, err := s.renew(ctx, stored.AccessToken, nil)
	if err != nil && time.Now().Before(stored.Expiry) {
		return stored, nil
	}
	return renewed, err
}

func (s *Signer) canRenew(stored record) bool {
	return stored.RefreshToken != "" || s.isUnattended()
}

// Challenged renews the token if that may help, and otherwise notes what the
// server asks for, so that the next sign-in can grant it.
func (s *Signer) Challenged(ctx context.Context, token string, refusal *wire.StatusError, isFinal bool) error {
	challenge := refusal.Header.Values("WWW-Authenticate")
	lacksScope := parameter(challenge, "error") == "insufficient_scope"
	if refusal.Code == http.StatusForbidden && !lacksScope {
		return refusal
	}
	stored, _ := s.load()
	hasNewerToken := stored.AccessToken != "" && stored.AccessToken != token
	// A refresh token cannot get more scope without the user.
	renewalMayHelp := s.isUnattended() || !lacksScope && s.canRenew(stored)
	if !isFinal && (hasNewerToken || renewalMayHelp) {
		_, err := s.renew(ctx, token, challenge)
		return err
	}
	s.saveChallenge(challenge)
	failure := s.signInRequired("%v", refusal)
	if lacksScope {
		failure = s.signInRequired("this takes more scope (%s)", strings.Join(scopesOf(challenge), " "))
	} else if token != "" {
		failure = s.signInRequired("it refused the stored token (%v)", refusal)
	}
	if parameter(challenge, "error") == "invalid_dpop_proof" && stored.isBound() {
		failure.Suggest("check this machine's clock, and that the server knows itself by the entry's url")
	} else if s.isUnattended() {
		failure.Suggest(`check "clientId" and "scopes" in its entry, and what its issuer allows that client`)
	}
	reason := cmp.Or(parameter(challenge, "error_description"), string(refusal.Body))
	return failure.Detail("%s", text.Clip(text.OneLine(s.Redact(reason)), 300)).Because(refusal)
}

// renew replaces a stale token, unless someone did while we waited for the lock.
func (s *Signer) renew(ctx context.Context, stale string, challenge []string) (record, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return record{}, err
	}
	defer unlock()
	stored, err := s.load()
	if err != nil || stored.AccessToken != stale {
		return stored, err
	}
	s.renewing.RLock()
	defer s.renewing.RUnlock()
	if !s.canRenew(stored) {
		return record{}, s.signInRequired("its token has run out")
	}
	// A refresh token may be good only once, so the answer must not be lost to a full disk or a cancellation.
	room, err := s.reserve(stored)
	if err != nil {
		return record{}, err
	}
	defer room.Release()
	if s.isUnattended() {
		err = s.unattendedGrant(ctx, &stored, challenge)
	} else {
		err = s.refresh(context.WithoutCancel(ctx), &stored)
	}
	if err != nil {
		return record{}, err
	}
	return stored, s.storeFault(room.Commit(s.encode(stored)))
}

// WaitForRenewal waits up to two seconds for a renewal that is under way to reach the
// file. Call it before the process exits.
func (s *Signer) WaitForRenewal() {
	deadline := time.Now().Add(2 * time.Second)
	for time.Now().Before(deadline) {
		if s.renewing.TryLock() {
			s.renewing.Unlock()
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// addSecrets makes Redact hide a record's secrets.
func (s *Signer) addSecrets(r record) {
	for _, secret := range []string{r.AccessToken, r.RefreshToken, r.IDToken, r.registeredSecret()} {
		s.addSecret(secret)
	}
}

func (s *Signer) addSecret(secret string) {
	if secret != "" {
		s.secrets.Store(secret, nil)
	}
}

// Redact hides every token that this process has seen, and the entry's secrets.
func (s *Signer) Redact(message string) string {
	for secret := range s.secrets.Range {
		message = strings.ReplaceAll(message, secret.(string), "***")
	}
	return s.server.Redact(message)
}
