package wire

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rawjson"
)

// Unsent is the failure of a request that cannot have reached the server.
type Unsent struct {
	Err error
	// IsFinal is set if a new session would fare no better.
	IsFinal bool
}

func (e Unsent) Error() string { return e.Err.Error() }

func (e Unsent) Unwrap() error { return e.Err }

// IsUnsent reports whether err proves that a request did not run.
func IsUnsent(err error) bool {
	_, unsent := errors.AsType[Unsent](err)
	_, unreachable := errors.AsType[*Unreachable](err)
	return unsent || unreachable
}

// Unreachable is the failure of an HTTP request that got no connection, and so was never sent.
type Unreachable struct {
	Host string
	Err  error
}

func (e *Unreachable) Error() string { return e.Err.Error() }

func (e *Unreachable) Unwrap() error { return e.Err }

// Advice says what the user can do about it.
func (e *Unreachable) Advice() string {
	if _, isOtherHost := errors.AsType[x509.HostnameError](e.Err); isOtherHost {
		return "the url's host is not one that its certificate names; use a host name or address that is"
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](e.Err); ok && invalid.Reason == x509.Expired {
		return "check this machine's clock, or have the server's owner renew its certificate"
	}
	if _, isUntrusted := errors.AsType[*tls.CertificateVerificationError](e.Err); isUntrusted {
		return "if a private CA signed its certificate, name the CA's file in SSL_CERT_FILE"
	}
	return "check that a server is running at " + e.Host
}

// StatusError is an HTTP response that is no MCP answer.
type StatusError struct {
	Code   int
	Status string
	Header http.Header
	// Body is the start of the body.
	Body []byte
}

func (e *StatusError) Error() string { return "HTTP " + e.Status }

// Unwrap returns the JSON-RPC error in the body, if there is one.
func (e *StatusError) Unwrap() error {
	if rawjson.Check("", e.Body) == nil && rawjson.Get(e.Body, "jsonrpc").Exists() {
		if failure := rawjson.Get(e.Body, "error"); failure.IsObject() {
			return DecodeError(failure)
		}
	}
	return nil
}

// HasStatus reports whether err is an HTTP response with one of the codes.
func HasStatus(err error, codes ...int) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && slices.Contains(codes, status.Code)
}

// HasCode reports whether err is a JSON-RPC error with one of the codes.
func HasCode(err error, codes ...int64) bool {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}
