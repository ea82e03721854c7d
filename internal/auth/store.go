// Package auth signs in to HTTP servers, and keeps their tokens fresh for any
// number of processes.
package auth

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/oauth2"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
)

const version = 1

// record is the token file of one server.
type record struct {
	Version int `json:"version"`
	// Account is new with each sign-in by a person. It keeps their lists and sessions apart.
	Account  string `json:"account,omitempty"`
	Resource string `json:"resource"`
	Issuer   string `json:"issuer,omitempty"`

	AccessToken  string    `json:"accessToken"`
	RefreshToken string    `json:"refreshToken,omitempty"`
	IDToken      string    `json:"idToken,omitempty"`
	Scopes       []string  `json:"scopes,omitempty"`
	Obtained     time.Time `json:"obtained"`
	Expiry       time.Time `json:"expiry,omitzero"`

	TokenURL      string `json:"tokenUrl,omitempty"`
	RevocationURL string `json:"revocationUrl,omitempty"`
	ClientID      string `json:"clientId,omitempty"`
	// UsesBasic is set if the client names itself in a header, not in the form.
	UsesBasic bool `json:"usesBasic,omitempty"`
	// Registration is the issuer's answer to dynamic registration, for RedirectURL.
	Registration json.RawMessage `json:"registration,omitempty"`
	RedirectURL  string          `json:"redirectUrl,omitempty"`
	// Challenge is the server's last one, by which a client with its own
	// credentials finds the issuer again.
	Challenge []string `json:"challenge,omitempty"`
	// DPoP is nil unless the tokens were asked for with a key.
	DPoP *binding `json:"dpop,omitempty"`
}

func (r *record) setToken(token *oauth2.Token) {
	r.AccessToken = token.AccessToken
	r.RefreshToken = token.RefreshToken
	r.Obtained = time.Now()
	r.Expiry = token.Expiry
	if r.DPoP != nil {
		r.DPoP.IsBearer = !strings.EqualFold(token.TokenType, "DPoP")
	}
	if granted, _ := token.Extra("scope").(string); granted != "" {
		r.Scopes = strings.Fields(granted)
	}
}

func (r *record) registeredSecret() string { return rawjson.Get(r.Registration, "client_secret").Str }

// isDue reports whether the token should be renewed: less than a minute and less
// than a tenth of its life are left.
func (r *record) isDue() bool {
	return !r.Expiry.IsZero() && time.Until(r.Expiry) < min(r.Expiry.Sub(r.Obtained)/10, time.Minute)
}

// path returns one of the sign-in's files. Its name is a digest of all that a
// token is bound to, so that another URL or client finds none.
func (s *Signer) path(suffix string) string {
	settings := s.server.OAuth
	key := []string{s.server.Name, s.server.URL, settings.ClientID}
	switch {
	case s.isProvider:
		key = []string{"identityProvider", strings.TrimSuffix(settings.Issuer, "/"), settings.ClientID}
	case s.isUnattended(): // Such a client never runs auth login, which would pick up new scopes.
		key = append(key, settings.ClientSecret)
		key = slices.Concat(key, settings.Scopes, s.tokenSettings(), s.assertionSettings())
	default:
		key = append(key, "") // A person's sign-in outlasts a change of the client's secret.
	}
	if settings.DPoP {
		key = append(key, "dpop")
	}
	return filepath.Join(s.dir, store.Digest(key...)+suffix)
}

// assertionSettings returns the entry's keys that say what it proves itself with. It is empty for a client's secret.
func (s *Signer) assertionSettings() []string {
	if !s.sendsAssertions() {
		return nil
	}
	settings := s.server.OAuth
	key := []string{
		settings.ClientMetadataURL, settings.PrivateKey.Source(), settings.KeyID, settings.SigningAlgorithm,
		settings.ClientAssertionAudience, settings.WorkloadToken.Source(),
	}
	if provider := settings.IdentityProvider; provider != nil {
		key = append(key, provider.Issuer, provider.ClientID, provider.ClientSecret, provider.IDToken.Source())
	}
	return key
}

// tokenSettings returns the entry's keys that change whom a token is from or for. It is empty if none is set.
func (s *Signer) tokenSettings() []string {
	settings := s.server.OAuth
	if settings.Issuer == "" && settings.Resource == "" && !settings.OmitResource {
		return nil
	}
	return []string{settings.Issuer, settings.Resource, strconv.FormatBool(settings.OmitResource)}
}

// load returns the sign-in. Tokens that an identity provider granted count only while their user is signed in there.
func (s *Signer) load() (record, error) {
	stored, err := s.readFile()
	isGranted := stored.Issuer != "" // One from --token-stdin has no issuer.
	if isGranted && s.needsProviderLogin() && stored.Account != s.provider.Account() {
		return record{Issuer: stored.Issuer, Challenge: stored.Challenge}, err
	}
	return stored, err
}

// readFile returns an empty record if there is no file, or only a damaged one.
func (s *Signer) readFile() (record, error) {
	var stored record
	data, err := os.ReadFile(s.path(".json"))
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
	case err != nil:
		return stored, s.signInRequired("cannot read its token from %s: %v", s.path(".json"), fault.Reason(err))
	case rawjson.Check("", data) == nil && rawjson.Get(data, "version").Int() != version:
		return record{}, s.signInRequired("its token was stored by another version of mcp-cli")
	case json.Unmarshal(data, &stored) != nil:
		return record{}, nil //nolint:nilerr // The next sign-in replaces it.
	}
	s.addSecrets(stored)
	return stored, nil
}

func (s *Signer) save(r record) error {
	return s.storeFault(store.WriteDurably(s.path(".json"), s.encode(r)))
}

// encode returns the file for a record, whose secrets are hidden from then on.
func (s *Signer) encode(r record) []byte {
	r.Version = version
	s.addSecrets(r)
	return rawjson.Marshal(r)
}

// reserve secures the room for the record that will replace r, whose tokens may be longer. It needs the lock.
func (s *Signer) reserve(r record) (store.Reservation, error) {
	const spare = 8 << 10
	room, err := store.Reserve(s.path(".json"), 2*len(s.encode(r))+spare)
	return room, s.storeFault(err)
}

// lock guards a change of the token file, in this process and in others.
func (s *Signer) lock(ctx context.Context) (unlock func(), err error) {
	unlock, err = store.Lock(ctx, s.path(".lock"))
	if err != nil && ctx.Err() != nil {
		return nil, err
	}
	return unlock, s.storeFault(err)
}

func (s *Signer) storeFault(err error) error {
	if err == nil {
		return nil
	}
	dir := filepath.Dir(s.path(""))
	failure := fault.New(fault.AuthRequired,
		"cannot store the token of %s in %s: %v", s.server.Name, dir, fault.Reason(err))
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return failure.Suggest("free some space there, and try again")
	}
	return failure.Suggest("set XDG_STATE_HOME to a folder that you can write")
}
