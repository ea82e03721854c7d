package auth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// Each of these names a key under "oauth" that loosens a check, with what that costs.
const (
	issuerAdvice = `if you trust that issuer, set "issuer" to %q under "oauth" in the server's entry; ` +
		"the risk is that metadata from one address speaks for another, and may send your sign-in to an impostor"
	pkceAdvice = `if you know that it checks S256, set "assumePkce" to true under "oauth" in the server's entry; ` +
		"the risk is that if it does not, whoever intercepts the code gets your tokens"
	resourceAdvice = `set "resource" under "oauth" in the server's entry to the name that the issuer knows it by, ` +
		"or to false to send none; the risk is a token that other servers accept too"
	claimAdvice = `if that name is this server's, set "resource" to %q under "oauth" in its entry; ` +
		"the risk is that this server gets a token that is meant for another"
	parametersAdvice = `if its page needs more parameters, such as an audience, add them as "authorizeParams" ` +
		`under "oauth" in the server's entry; the risk is that they widen what the token grants`
	redirectAdvice = `if the issuer takes only a registered redirect address, set "redirectUri" to it ` +
		`under "oauth" in the server's entry; the risk is that whoever runs that address sees the code`
)

// advisedError is a failure to sign in for which the remedy is known.
type advisedError struct{ reason, advice string }

func (e *advisedError) Error() string { return e.reason }

// adviceFor returns the remedy for an issuer's error code and description, or "" if none is known.
func adviceFor(code, description string) string {
	words := strings.ToLower(code + " " + description)
	switch {
	case code == "access_denied":
		return ""
	case code == "invalid_dpop_proof":
		return `check this machine's clock; if the issuer wants DPoP, set "dpop" to true under "oauth" in the entry`
	case code == "invalid_target" || strings.Contains(words, "resource"):
		return resourceAdvice
	case strings.Contains(words, "redirect"):
		return redirectAdvice
	}
	return ""
}

// pageError is the error with which the sign-in page sent the browser back.
func pageError(code, description string) error {
	advice := adviceFor(code, description)
	mayLackParameter := code == "invalid_request" || strings.Contains(strings.ToLower(description), "audience")
	if mayLackParameter && advice != "" {
		advice += ". Or, " + parametersAdvice
	} else if mayLackParameter {
		advice = parametersAdvice
	}
	return &advisedError{reason: fmt.Sprintf("its issuer said: %s %s", code, description), advice: advice}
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
	reason, advice := describe(err)
	if isTemporary(err) {
		return s.cannotSignIn(fault.ConnectionFailed, reason, "try again; any stored token was kept")
	}
	return s.cannotSignIn(fault.AuthRequired, reason, advice)
}

// describe returns what went wrong, and the remedy if one is known.
func describe(err error) (reason, advice string) {
	if advised, isAdvised := errors.AsType[*advisedError](err); isAdvised {
		return advised.reason, advised.advice
	}
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		return "its issuer answered " + describeRefusal(refusal), adviceFor(refusal.ErrorCode, refusal.ErrorDescription)
	}
	return err.Error(), ""
}

func describeRefusal(refusal *oauth2.RetrieveError) string {
	return fmt.Sprintf("%s %s %s", refusal.Response.Status, refusal.ErrorCode, refusal.ErrorDescription)
}

// cannotSignIn gives general advice if there is no other. Both texts may quote a server.
func (s *Signer) cannotSignIn(code fault.Code, reason, advice string) error {
	reason = text.Clip(text.OneLine(s.Redact(reason)), 400)
	advice = text.Clip(text.OneLine(s.Redact(advice)), 800)
	if advice == "" {
		advice = `check "oauth" in its entry, or ` + s.storeAdvice()
	}
	return fault.New(code, "cannot sign in to %s: %s", s.server.Name, reason).Suggest("%s", advice)
}

func (s *Signer) storeAdvice() string { return "store a token with: " + s.login() + " --token-stdin" }

// isTemporary reports whether the issuer could not be reached, or has said that it is down.
func isTemporary(err error) bool {
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		return isOutage(refusal.Response.StatusCode) || refusal.ErrorCode == "temporarily_unavailable"
	}
	_, isAdvised := errors.AsType[*advisedError](err)
	_, isUnreachable := errors.AsType[*url.Error](err)
	return isUnreachable && !isAdvised
}
