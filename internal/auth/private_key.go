package auth

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"

	"mcp-cli/internal/fault"
)

// assertionLifetime leaves room for an issuer whose clock is ahead of ours.
const assertionLifetime = 5 * time.Minute

// clientKey is the private key with which a client proves who it is (private_key_jwt, RFC 7523).
type clientKey struct {
	key jose.JSONWebKey
	// audience replaces the issuer's name, unless it is "".
	audience string
}

// readClientKey returns nil if the record's client has no key. No error quotes the key.
func (s *Signer) readClientKey(ctx context.Context, r *record) (*clientKey, error) {
	settings := s.server.OAuth
	if !settings.PrivateKey.IsSet() || r.Registration != nil {
		return nil, nil
	}
	written, err := s.server.ReadCredential(ctx, settings.PrivateKey)
	if err != nil {
		return nil, err
	}
	key, err := parsePrivateKey(written)
	if err != nil {
		return nil, fault.New(fault.ConfigInvalid, `the "privateKey" of %s %v`, s.server.Name, err).
			Suggest(`give an RSA, EC or Ed25519 key as unencrypted PEM or as a JWK, by "${file:PATH}" or "${cmd:…}"`)
	}
	algorithms := algorithmsFor(key.Key)
	key.KeyID = cmp.Or(settings.KeyID, key.KeyID)
	key.Algorithm = cmp.Or(settings.SigningAlgorithm, key.Algorithm, algorithms[0])
	if !slices.Contains(algorithms, key.Algorithm) {
		const format = `the "privateKey" of %s cannot sign with %q`
		return nil, fault.New(fault.ConfigInvalid, format, s.server.Name, key.Algorithm).
			Suggest(`set "signingAlgorithm" under "oauth" to %s`, strings.Join(algorithms, " or "))
	}
	return &clientKey{key: key, audience: settings.ClientAssertionAudience}, nil
}

// addAssertion makes a form prove that it comes from the record's client. An issuer takes each assertion once.
func (k *clientKey) addAssertion(form url.Values, r *record) error {
	if k == nil {
		return nil
	}
	now := time.Now()
	key := jose.SigningKey{Algorithm: jose.SignatureAlgorithm(k.key.Algorithm), Key: k.key}
	assertion, err := signJWT(key, new(jose.SignerOptions).WithType("JWT"), map[string]any{
		"iss": r.ClientID,
		"sub": r.ClientID,
		"aud": cmp.Or(k.audience, r.Issuer), // An issuer could claim another's token endpoint, but not its name.
		"jti": rand.Text(),
		"iat": now.Unix(),
		"exp": now.Add(assertionLifetime).Unix(),
	})
	if err != nil {
		return fault.New(fault.ConfigInvalid, `cannot sign with "privateKey": %v`, err).Suggest("make a new key")
	}
	form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
	form.Set("client_assertion", assertion)
	return nil
}

// parsePrivateKey returns a key for which algorithmsFor has an algorithm. Its errors go on from the key's name.
func parsePrivateKey(written string) (key jose.JSONWebKey, err error) {
	if !strings.HasPrefix(written, "{") {
		key.Key, err = parsePEM(written)
	} else if key.UnmarshalJSON([]byte(written)) != nil {
		err = errors.New("is JSON, but not one valid JWK")
	}
	switch {
	case err != nil:
		return key, err
	case key.IsPublic():
		return key, errors.New("is a public key")
	case algorithmsFor(key.Key) == nil:
		return key, errors.New("is of a kind that cannot sign a JWT, or is RSA of under 2048 bits")
	}
	return key, nil
}

// parsePEM skips what comes before the key, such as a certificate or a curve's parameters.
func parsePEM(written string) (key any, err error) {
	rest := []byte(strings.ReplaceAll(written, `\n`, "\n")) // A variable often holds its line breaks so.
	for {
		var block *pem.Block
		block, rest = pem.Decode(rest)
		switch {
		case block == nil && (strings.Contains(written, "PUBLIC KEY") || strings.Contains(written, "CERTIFICATE")):
			return nil, errors.New("is a public key or a certificate")
		case block == nil:
			return nil, errors.New("holds no key")
		case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
			return nil, errors.New("is encrypted")
		case block.Type == "OPENSSH PRIVATE KEY":
			return nil, errors.New("is in OpenSSH's format")
		case block.Type == "PRIVATE KEY":
			key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
		case block.Type == "RSA PRIVATE KEY":
			key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
		case block.Type == "EC PRIVATE KEY":
			key, err = x509.ParseECPrivateKey(block.Bytes)
		default:
			continue
		}
		if err != nil {
			return nil, errors.New("is damaged, or on an unknown curve")
		}
		return key, nil
	}
}

// algorithmsFor returns those that RFC 7518 and RFC 8037 allow a key, with the usual one first.
func algorithmsFor(key any) []string {
	switch key := key.(type) {
	case *rsa.PrivateKey:
		if key.N.BitLen() >= 2048 {
			return []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}
		}
	case *ecdsa.PrivateKey:
		if bits := key.Params().BitSize; bits >= 256 {
			return []string{fmt.Sprint("ES", min(bits, 512))} // P-521 goes with SHA-512.
		}
	case ed25519.PrivateKey:
		return []string{"EdDSA"}
	}
	return nil
}
