package issuer

import (
	"crypto"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// checkProof returns the thumbprint of the key in a request's DPoP proof, or else an error code. The token is
// "" at the issuer. It needs the lock.
func (s *servers) checkProof(w http.ResponseWriter, r *http.Request, o options, token string) (key, code string) {
	var proof struct {
		jwt.Claims
		Method string `json:"htm"`
		URL    string `json:"htu"`
		Token  string `json:"ath"`
		Nonce  string `json:"nonce"`
	}
	parsed, err := jwt.ParseSigned(r.Header.Get("DPoP"), []jose.SignatureAlgorithm{jose.ES256})
	if err != nil {
		return "", "invalid_dpop_proof"
	}
	header := parsed.Headers[0]
	if header.JSONWebKey == nil || parsed.Claims(header.JSONWebKey, &proof) != nil {
		return "", "invalid_dpop_proof"
	}
	digest := sha256.Sum256([]byte(token))
	isForToken := token == "" || proof.Token == base64.RawURLEncoding.EncodeToString(digest[:])
	isForRequest := proof.Method == r.Method && proof.URL == "http://"+r.Host+r.URL.Path
	isFresh := time.Since(proof.IssuedAt.Time()).Abs() < 5*time.Minute && s.isFirstUse(proof.ID)
	if header.ExtraHeaders["typ"] != "dpop+jwt" || !isForToken || !isForRequest || !isFresh {
		return "", "invalid_dpop_proof"
	}
	if o.nonce != "" && !s.takeNonce(w, r.Host, proof.Nonce, o) {
		record("nonce refused %s", r.URL.Path)
		return "", "use_dpop_nonce"
	}
	thumbprint, err := header.JSONWebKey.Thumbprint(crypto.SHA256)
	check(err)
	return base64.RawURLEncoding.EncodeToString(thumbprint), ""
}

// takeNonce reports whether a nonce is good at a host, and gives the next one.
func (s *servers) takeNonce(w http.ResponseWriter, host, nonce string, o options) bool {
	next := host + "-" + o.nonce
	isGood := nonce == next
	if o.nonce == "once" || o.nonce == "never" {
		next += rand.Text()
		isGood = s.nonces[nonce] && o.nonce == "once"
		delete(s.nonces, nonce)
		s.nonces[next] = true
	}
	w.Header().Set("DPoP-Nonce", next)
	return isGood
}
