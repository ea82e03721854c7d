package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/text"
	"mcp-cli/internal/wire"
)

const issuerTimeout = 30 * time.Second

func issuerClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, Timeout: issuerTimeout, CheckRedirect: checkRedirect}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= 10 || !mayFollow(via[0], next) {
		return http.ErrUseLastResponse
	}
	return nil
}

// mayFollow reports whether a redirect is safe. A GET may go anywhere over HTTPS.
// Anything else stays with its origin, since it may carry credentials.
func mayFollow(first, next *http.Request) bool {
	if first.Method == http.MethodGet && next.URL.Scheme == "https" {
		return true
	}
	return next.Method == first.Method && wire.SameOrigin(next.URL, first.URL)
}

// isConfidential reports whether nobody on the network can read a request to address.
func isConfidential(address *url.URL) bool {
	return address.Scheme == "https" || protocol.IsLoopback(address.Hostname())
}

type authorizer interface {
	Authorize(context.Context, *http.Request, *http.Response) error
}

// authorize runs one of the SDK's flows, whose HTTP client must use recorder.
// Without scopes, the flow takes those in the server's metadata.
func (s *Signer) authorize(
	ctx context.Context, flow authorizer, recorder *flowRecorder, challenge, scopes []string,
) error {
	resource, document, err := s.findResource(ctx, issuerClient(recorder), parameter(challenge, "resource_metadata"))
	if err != nil {
		return s.explain(cmp.Or(context.Cause(ctx), recorder.outage, err))
	}
	recorder.learned.Resource = resource.String()
	// A flow starts from a 401, so it gets one that names the document that we checked.
	bearer := fmt.Sprintf("Bearer resource_metadata=%q, scope=%q", document, strings.Join(scopes, " "))
	err = flow.Authorize(ctx, &http.Request{URL: resource}, &http.Response{
		StatusCode: http.StatusUnauthorized,
		Header:     http.Header{"Www-Authenticate": {bearer}},
		Body:       http.NoBody,
	})
	s.addSecrets(*recorder.learned)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case recorder.outage != nil:
		err = recorder.outage
	case s.hasIssuerChanged(recorder, resource, document):
		return s.cannotSignIn(fault.AuthRequired,
			`it names another issuer than the one that its "clientId" was used with`,
			`put the new issuer's "clientId" in its entry; if it takes the same, run auth logout first`)
	case s.lacksClient(recorder.metadata):
		return s.cannotSignIn(fault.AuthRequired, "its issuer does not register clients by itself",
			`register one there, and add "oauth": {"clientId": "ID", "callbackPort": PORT} to the server's entry`)
	case document == "" && !recorder.metadata.Exists():
		err = fmt.Errorf("it publishes no OAuth metadata, and the usual endpoints did not work: %w", err)
	}
	return s.explain(err)
}

// hasIssuerChanged reports whether the entry's client was last used with another
// issuer than the one that the flow found. The SDK then refuses to send it.
func (s *Signer) hasIssuerChanged(recorder *flowRecorder, resource *url.URL, document string) bool {
	found := recorder.learned.Issuer
	if found == "" && document == "" { // Without metadata, the server counts as its own issuer.
		found = resource.Scheme + "://" + resource.Host
	}
	if s.server.OAuth.ClientID == "" || recorder.earlier.Issuer == "" || found == "" {
		return false
	}
	return strings.TrimSuffix(found, "/") != strings.TrimSuffix(recorder.earlier.Issuer, "/")
}

// lacksClient reports whether neither the entry nor the issuer with this
// metadata offers a way to get a client id.
func (s *Signer) lacksClient(metadata gjson.Result) bool {
	settings := s.server.OAuth
	if settings.ClientID != "" || !metadata.Exists() {
		return false
	}
	if settings.ClientMetadataURL != "" && metadata.Get("client_id_metadata_document_supported").Bool() {
		return false
	}
	return metadata.Get("registration_endpoint").Str == ""
}

// explain turns an error of signing in into a fault: SERVER_CONNECTION_FAILED if
// trying again may help, and otherwise AUTH_REQUIRED.
func (s *Signer) explain(err error) error {
	if known, isExplained := errors.AsType[*fault.Error](err); isExplained {
		return known
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	reason := err.Error()
	_, mayRetry := errors.AsType[*url.Error](err)
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		reason = fmt.Sprintf("its issuer answered %s %s %s",
			refusal.Response.Status, refusal.ErrorCode, refusal.ErrorDescription)
		mayRetry = mayRetry || isTemporary(refusal)
	}
	if mayRetry {
		return s.cannotSignIn(fault.ConnectionFailed, reason, "try again; any stored token was kept")
	}
	advice := `check "oauth" in its entry, or store a token with: ` + s.login() + " --token-stdin"
	return s.cannotSignIn(fault.AuthRequired, reason, advice)
}

func (s *Signer) cannotSignIn(code fault.Code, reason, advice string) error {
	reason = text.Clip(text.OneLine(s.Redact(reason)), 400)
	return fault.New(code, "cannot sign in to %s: %s", s.server.Name, reason).Suggest("%s", advice)
}

func isTemporary(refusal *oauth2.RetrieveError) bool {
	return isOutage(refusal.Response.StatusCode) || refusal.ErrorCode == "temporarily_unavailable"
}

func isOutage(status int) bool {
	return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}
