package issuer

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	// keyFile holds the key of the client "keyed".
	keyFile = "client.pem"
	// sharedKey signs the JWTs of the platform and of the identity provider.
	sharedKey = "a key that only these tests trust"

	jwtBearerGrant = "urn:ietf:params:oauth:grant-type:jwt-bearer"
	tokenType      = "urn:ietf:params:oauth:token-type:"
)

// claims are those of every JWT here.
type claims struct {
	jwt.Claims
	Client string `json:"client_id,omitempty"`
	Scope  string `json:"scope,omitempty"`
}

// NewKey returns a private key as PEM.
func NewKey() []byte {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(err)
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	check(err)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})
}

// NewJWT returns a workload's token, or a user's ID token.
func NewJWT(subject, audience string) string {
	return sign(claims{Claims: jwt.Claims{Subject: subject, Audience: jwt.Audience{audience}}}, time.Hour)
}

func sign(c claims, lifetime time.Duration) string {
	c.ID, c.Expiry = rand.Text(), jwt.NewNumericDate(time.Now().Add(lifetime))
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: []byte(sharedKey)}, nil)
	check(err)
	token, err := jwt.Signed(signer).Claims(c).Serialize()
	check(err)
	return token
}

// verify returns the claims of a JWT, and whether it has the key's signature, is for the audience, and is current.
func verify(token string, key any, audience string) (c claims, isValid bool) {
	parsed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.HS256, jose.ES256})
	if err != nil || parsed.Claims(key, &c) != nil || c.Expiry == nil {
		return c, false
	}
	return c, c.ValidateWithLeeway(jwt.Expected{AnyAudience: jwt.Audience{audience}}, 0) == nil
}

// isFirstUse notes a JWT's id. It needs the lock.
func (s *servers) isFirstUse(id string) bool {
	isFirst := id != "" && !s.usedIDs[id]
	s.usedIDs[id] = true
	return isFirst
}

// isKeyedClient reports whether a request has a new assertion of the client "keyed".
func (s *servers) isKeyedClient(r *http.Request, o options) bool {
	written, err := os.ReadFile(keyFile)
	check(err)
	block, _ := pem.Decode(written)
	key, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	check(err)
	audience := s.issuerURL + o.tenant
	if o.clientAudience != "" {
		audience = o.clientAudience
	}
	c, isValid := verify(r.Form.Get("client_assertion"), key.(*ecdsa.PrivateKey).Public(), audience)
	hasType := r.Form.Get("client_assertion_type") == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
	return isValid && hasType && c.Issuer == "keyed" && c.Subject == "keyed" && s.isFirstUse(c.ID)
}

// redeem takes a workload's token, or the identity provider's grant, once.
func (s *servers) redeem(r *http.Request) (granted grant, isValid bool) {
	c, isValid := verify(r.Form.Get("assertion"), []byte(sharedKey), s.issuerURL)
	record("issuer assertion of %s", c.Subject)
	granted = grant{client: c.Client, scope: c.Scope}
	if c.Client == "" {
		granted = grant{client: "public", scope: r.Form.Get("scope")}
	}
	return granted, isValid && s.isFirstUse(c.ID)
}

// exchange is the identity provider's trade of a user's token for a grant to the client "private".
func (s *servers) exchange(w http.ResponseWriter, r *http.Request, o options) {
	form := r.Form.Get
	id := s.authenticate(r, o)
	user, isValid := verify(form("subject_token"), []byte(sharedKey), id)
	if form("subject_token_type") != tokenType+"id_token" {
		granted, isKnown := s.refresh[form("subject_token")]
		user.Subject = granted.user
		isValid = isKnown && form("subject_token_type") == tokenType+"refresh_token"
	}
	switch {
	case id == "":
		reply(w, http.StatusUnauthorized, object{"error": "invalid_client"})
	case !isValid || form("requested_token_type") != tokenType+"id-jag":
		reply(w, http.StatusBadRequest,
			object{"error": "invalid_grant", "error_description": "no good: " + form("subject_token")})
	case o.deny || form("resource") == "":
		reply(w, http.StatusBadRequest, object{"error": "invalid_target"})
	default:
		granted := claims{Client: "private", Scope: form("scope")}
		granted.Subject, granted.Audience = user.Subject, jwt.Audience{form("audience")}
		reply(w, http.StatusOK, object{
			"access_token":      sign(granted, time.Minute),
			"issued_token_type": tokenType + o.exchanged,
			"token_type":        "N_A",
		})
	}
}

func (s *servers) idToken(granted grant, o options) string {
	identity := jwt.Claims{Issuer: s.issuerURL, Subject: granted.user, Audience: jwt.Audience{granted.client}}
	return sign(claims{Claims: identity}, time.Duration(o.idLifetime)*time.Second)
}
