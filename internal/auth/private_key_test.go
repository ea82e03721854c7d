package auth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net/url"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func asPEM(kind string, data []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))
}

func asPKCS8(key any) string { return asPEM("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))) }

func asJWK(key jose.JSONWebKey) string { return string(must(key.MarshalJSON())) }

func newECKey(curve elliptic.Curve) *ecdsa.PrivateKey {
	return must(ecdsa.GenerateKey(curve, rand.Reader))
}

func readKey(t *testing.T, written, algorithm string) (*clientKey, error) {
	settings := config.OAuth{PrivateKey: config.Credential{Text: written}, SigningAlgorithm: algorithm}
	return New(&config.Server{OAuth: settings}, nil).readClientKey(t.Context(), &record{})
}

func TestKeysAsPeopleSaveThem(t *testing.T) {
	ec, p521 := newECKey(elliptic.P256()), newECKey(elliptic.P521())
	rsaKey := must(rsa.GenerateKey(rand.Reader, 2048))
	ed := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	sec1 := asPEM("EC PARAMETERS", []byte{6}) + asPEM("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(ec)))
	for name, test := range map[string]struct {
		key                             crypto.Signer
		written, setting, want, wantKey string
	}{
		"PKCS 8":              {key: ec, written: asPKCS8(ec), want: "ES256"},
		"CRLF":                {key: ec, written: strings.ReplaceAll(asPKCS8(ec), "\n", "\r\n"), want: "ES256"},
		"escaped line breaks": {key: ec, written: strings.ReplaceAll(asPKCS8(ec), "\n", `\n`), want: "ES256"},
		"openssl ecparam":     {key: ec, written: sec1, want: "ES256"},
		"after a certificate": {key: ec, written: asPEM("CERTIFICATE", []byte{1}) + asPKCS8(ec), want: "ES256"},
		"P-521":               {key: p521, written: asPKCS8(p521), want: "ES512"},
		"Ed25519":             {key: ed, written: asPKCS8(ed), want: "EdDSA"},
		"PKCS 1": {
			key: rsaKey, written: asPEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey)), want: "RS256",
		},
		"a chosen algorithm": {key: rsaKey, written: asPKCS8(rsaKey), setting: "PS256", want: "PS256"},
		"JWK": {
			key: rsaKey, written: asJWK(jose.JSONWebKey{Key: rsaKey, KeyID: "k1", Algorithm: "PS384"}),
			want: "PS384", wantKey: "k1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			form := url.Values{}
			if err := must(readKey(t, test.written, test.setting)).addAssertion(form, &record{}); err != nil {
				t.Fatal(err)
			}
			algorithms := []jose.SignatureAlgorithm{jose.SignatureAlgorithm(test.want)}
			signed := must(jose.ParseSignedCompact(form.Get("client_assertion"), algorithms))
			_, err := signed.Verify(test.key.Public())
			if err != nil || signed.Signatures[0].Header.KeyID != test.wantKey {
				t.Errorf("got %v, with the header %+v", err, signed.Signatures[0].Header)
			}
		})
	}
}

func TestUnusableKeysSayWhy(t *testing.T) {
	ec := newECKey(elliptic.P256())
	for written, want := range map[string]string{
		"key.pem":                                          "holds no key",
		asPKCS8(ec)[:100]:                                  "holds no key",
		asPEM("PRIVATE KEY", []byte{1}):                    "is damaged",
		asPEM("PUBLIC KEY", []byte{1}):                     "is a public key",
		asPEM("ENCRYPTED PRIVATE KEY", []byte{1}):          "is encrypted",
		asPEM("OPENSSH PRIVATE KEY", []byte{1}):            "OpenSSH",
		asPKCS8(newECKey(elliptic.P224())):                 "cannot sign",
		asPKCS8(must(rsa.GenerateKey(rand.Reader, 1024))):  "under 2048 bits",
		asJWK(jose.JSONWebKey{Key: ec.Public()}):           "is a public key",
		asJWK(jose.JSONWebKey{Key: []byte("a secret")}):    "cannot sign",
		asJWK(jose.JSONWebKey{Key: ec, Algorithm: "none"}): `cannot sign with "none"`,
		`{"keys": []}`:                                     "not one valid JWK",
	} {
		_, err := readKey(t, written, "")
		if !fault.Is(err, fault.ConfigInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParsePrivateKey(f *testing.F) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	f.Add(asPKCS8(key))
	f.Add(asJWK(jose.JSONWebKey{Key: key}))
	f.Add(`{"kty": "RSA", "n": "AQ", "e": "AQ", "d": "AQ"}`)
	f.Fuzz(func(t *testing.T, written string) {
		if key, err := parsePrivateKey(written); err == nil && !key.Valid() {
			t.Errorf("%q gave a key that is not valid", written)
		}
	})
}
