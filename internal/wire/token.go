package wire

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcp-cli/internal/fault"
)

const (
	// NonceHeader holds the value that a server wants in the next DPoP proof.
	NonceHeader = "DPoP-Nonce"
	// maxNonceRetries allows for a nonce that changes while other requests are under way.
	maxNonceRetries = 3
)

// Signer supplies the token of a server that the user has signed in to.
type Signer interface {
	// Token returns the zero value if there is none.
	Token(context.Context) (Token, error)
	// Challenged is called after a 401 or 403. If it returns nil, the request is
	// sent again with a new token. It must return an error if isFinal is set.
	Challenged(ctx context.Context, token string, refusal *StatusError, isFinal bool) error
	// Redact hides the tokens in a message.
	Redact(message string) string
}

// Token is an access token.
type Token struct {
	Value string
	// Prover is nil for a bearer token.
	Prover Prover
}

// Prover holds the key to which a token is bound (DPoP, RFC 9449), and the server's latest nonce.
type Prover interface {
	// Proof returns a proof that is good for one request. The nonce may be "".
	Proof(request *http.Request, nonce string) (string, error)
	Nonce() string
	SetNonce(nonce string)
}

// sign returns a copy of the request that carries the token.
func (t Token) sign(request *http.Request, nonce string) (*http.Request, error) {
	signed := request.Clone(request.Context())
	if t.Prover != nil {
		proof, err := t.Prover.Proof(request, nonce)
		signed.Header.Set("Authorization", "DPoP "+t.Value)
		signed.Header.Set("DPoP", proof)
		return signed, err
	}
	if t.Value != "" {
		signed.Header.Set("Authorization", "Bearer "+t.Value)
	}
	return signed, nil
}

func (t Token) nonce() string {
	if t.Prover == nil {
		return ""
	}
	return t.Prover.Nonce()
}

func (t Token) takeNonce(response http.Header) {
	if nonce := response.Get(NonceHeader); nonce != "" && t.Prover != nil {
		t.Prover.SetNonce(nonce)
	}
}

// lacksNonce reports whether a response refuses a proof only for its nonce, and gives the one to use.
func (t Token) lacksNonce(response http.Header) bool {
	if t.Prover == nil || response.Get(NonceHeader) == "" {
		return false
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Values("WWW-Authenticate"))
	return slices.ContainsFunc(challenges, func(c oauthex.Challenge) bool {
		return c.Scheme == "dpop" && c.Params["error"] == "use_dpop_nonce"
	})
}

// sendWithToken sends a request with the signer's token. If the server refuses that and the signer has another,
// or if the server only wants another nonce, it sends the body from rewind again.
func (e *Endpoint) sendWithToken(request *http.Request, rewind func() (io.ReadCloser, error)) (*http.Response, error) {
	ctx := request.Context()
	isRenewed, nonceRetries := false, 0
	for {
		token, err := e.signer.Token(ctx)
		if err != nil {
			return nil, Unsent{Err: err, IsFinal: true}
		}
		nonce := token.nonce()
		signed, err := token.sign(request, nonce)
		if err != nil {
			return nil, Unsent{Err: err, IsFinal: true}
		}
		if isRepeat := isRenewed || nonceRetries > 0; isRepeat && rewind != nil {
			signed.Body, _ = rewind()
		}
		response, err := e.send(signed)
		if err == nil {
			token.takeNonce(response.Header)
			return response, nil
		}
		refusal, hasStatus := errors.AsType[*StatusError](err)
		if hasStatus {
			token.takeNonce(refusal.Header)
		}
		if !HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
			return nil, err
		}

		isUnauthorized := refusal.Code == http.StatusUnauthorized
		lacksNonce := isUnauthorized && token.lacksNonce(refusal.Header)
		mayHaveRun := hasEffects(ctx) && token.Value != "" && isUnauthorized
		if lacksNonce {
			if mayHaveRun && !e.refusesNonce(request, token, nonce) {
				return nil, e.mayHaveRun()
			}
			if nonceRetries++; nonceRetries > maxNonceRetries {
				return nil, Unsent{Err: e.refusedEveryNonce(), IsFinal: true}
			}
			continue
		}
		mayHaveRun = mayHaveRun && !e.refusesToken(request, token)
		err = e.signer.Challenged(ctx, token.Value, refusal, isRenewed)
		if mayHaveRun {
			return nil, e.mayHaveRun()
		}
		if token.Value == "" && hasEffects(ctx) && IsBare401(err) {
			return nil, err
		}
		if err != nil {
			return nil, Unsent{Err: err, IsFinal: true}
		}
		isRenewed = true
	}
}

func (e *Endpoint) mayHaveRun() error {
	return fault.New(fault.AuthRequired, "%s answered the call with 401, but takes the same token for "+
		"other requests; the call may have run, and was not sent again", e.server.Name).
		Suggest("check whether it took effect before you repeat it")
}

func (e *Endpoint) refusedEveryNonce() error {
	return fault.New(fault.ConnectionFailed, "%s refused each DPoP nonce that it gave", e.server.Name).
		Suggest("try again; if it runs as several replicas, they must accept each other's nonces")
}

// refusesToken reports whether a call's token also gets 401 with a harmless body. If not, the 401 may have come
// from the tool itself, as when it passes on the status of a service behind it.
func (e *Endpoint) refusesToken(call *http.Request, token Token) bool {
	refusal, isRefused := e.probe(call, token, token.nonce())
	if isRefused && token.lacksNonce(refusal) { // The call may have used up its nonce, which says nothing of the token.
		refusal, isRefused = e.probe(call, token, refusal.Get(NonceHeader))
	}
	return isRefused && !token.lacksNonce(refusal)
}

// refusesNonce is refusesToken for a call whose nonce was refused.
func (e *Endpoint) refusesNonce(call *http.Request, token Token, nonce string) bool {
	refusal, isRefused := e.probe(call, token, nonce)
	return isRefused && token.lacksNonce(refusal)
}

// probe sends a ping in a call's place, and reports whether that gets 401. It has a proof of its own, since a
// server refuses any proof that it has seen.
func (e *Endpoint) probe(call *http.Request, token Token, nonce string) (_ http.Header, isRefused bool) {
	const ping = `{"jsonrpc":"2.0","id":"token-check","method":"ping"}`
	request, err := token.sign(call, nonce)
	if err != nil {
		return nil, false
	}
	request.Body, request.ContentLength = io.NopCloser(strings.NewReader(ping)), int64(len(ping))
	response, err := Traced{e.transport}.RoundTrip(request)
	if err != nil {
		return nil, false
	}
	_ = response.Body.Close()
	token.takeNonce(response.Header)
	return response.Header, response.StatusCode == http.StatusUnauthorized
}
