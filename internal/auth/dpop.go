package auth

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"

	"mcp-cli/internal/store"
	"mcp-cli/internal/wire"
)

const proofAlgorithm = jose.ES256

// binding is the key to which a sign-in's tokens are bound (DPoP, RFC 9449).
type binding struct {
	Key jose.JSONWebKey `json:"key"`
	// IssuerNonce is the issuer's latest. The server's changes more often, so it has a file of its own.
	IssuerNonce string `json:"issuerNonce,omitempty"`
	// IsBearer is set if the issuer did not bind the access token. It may still have bound the refresh token.
	IsBearer bool `json:"isBearer,omitempty"`
}

// bindIfNeeded gives the sign-in a new key, if the entry asks for DPoP or the server takes nothing else.
func (f *flow) bindIfNeeded() error {
	takesOnlyDPoP := hasScheme(f.challenge, "dpop") && !hasScheme(f.challenge, "bearer")
	if !f.signer.server.OAuth.DPoP && !f.resource.requiresDPoP && !takesOnlyDPoP {
		return nil
	}
	for _, listed := range [][]string{f.resource.proofAlgorithms, f.issuer.list("dpop_signing_alg_values_supported")} {
		if len(listed) > 0 && !slices.Contains(listed, string(proofAlgorithm)) {
			return &advisedError{
				reason: "it takes DPoP proofs only with " + strings.Join(listed, ", "),
				advice: fmt.Sprintf("ask its operator to allow %s", proofAlgorithm),
			}
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	f.learned.DPoP = &binding{Key: jose.JSONWebKey{Key: key}}
	if f.earlier.DPoP != nil && f.earlier.Issuer == f.issuer.name {
		f.learned.DPoP.IssuerNonce = f.earlier.DPoP.IssuerNonce
	}
	return err
}

// checkBound refuses a bearer token where the entry asks for DPoP.
func (f *flow) checkBound() error {
	if !f.signer.server.OAuth.DPoP || f.learned.isBound() {
		return nil
	}
	return &advisedError{
		reason: "its issuer gave a bearer token, which is not bound to a key",
		advice: `turn on DPoP for this client at the issuer, or remove "dpop" from the server's entry`,
	}
}

func (r *record) isBound() bool { return r.DPoP != nil && !r.DPoP.IsBearer }

// thumbprint names the key (RFC 7638).
func (b *binding) thumbprint() string {
	digest, _ := b.Key.Thumbprint(crypto.SHA256) // It fails only for other kinds of key.
	return base64.RawURLEncoding.EncodeToString(digest)
}

// proof returns the DPoP header of one request. The token and the nonce may be "".
func (b *binding) proof(request *http.Request, token, nonce string) (string, error) {
	address := request.URL
	claims := map[string]any{
		"jti": rand.Text(),
		"htm": request.Method,
		"htu": address.Scheme + "://" + cmp.Or(request.Host, address.Host) + cmp.Or(address.EscapedPath(), "/"),
		"iat": time.Now().Unix(),
	}
	if token != "" {
		digest := sha256.Sum256([]byte(token))
		claims["ath"] = base64.RawURLEncoding.EncodeToString(digest[:])
	}
	if nonce != "" {
		claims["nonce"] = nonce
	}
	options := &jose.SignerOptions{EmbedJWK: true}
	return signJWT(jose.SigningKey{Algorithm: proofAlgorithm, Key: b.Key.Key}, options.WithType("dpop+jwt"), claims)
}

// provingTransport adds a proof to each request to a token endpoint, and keeps the issuer's nonce.
type provingTransport struct {
	binding *binding
	next    http.RoundTripper
}

func (t provingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	proof, err := t.binding.proof(request, "", t.binding.IssuerNonce)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("DPoP", proof)
	response, err := t.next.RoundTrip(request)
	if err == nil {
		t.binding.IssuerNonce = cmp.Or(response.Header.Get(wire.NonceHeader), t.binding.IssuerNonce)
	}
	return response, err
}

// prover is the wire.Prover of one access token.
type prover struct {
	signer  *Signer
	binding *binding
	token   string
}

func (p prover) Proof(request *http.Request, nonce string) (string, error) {
	proof, err := p.binding.proof(request, p.token, nonce)
	if err != nil {
		return "", p.signer.signInRequired("its stored key is damaged")
	}
	return proof, nil
}

// Nonce starts with the one that an earlier command got, which spares a refused request.
func (p prover) Nonce() string {
	if latest := p.signer.nonce.Load(); latest != nil {
		return *latest
	}
	saved, _ := store.Read(p.signer.path(".nonce"))
	return string(saved)
}

func (p prover) SetNonce(nonce string) {
	if earlier := p.signer.nonce.Swap(&nonce); earlier == nil || *earlier != nonce {
		_ = store.Write(p.signer.path(".nonce"), []byte(nonce))
	}
}
