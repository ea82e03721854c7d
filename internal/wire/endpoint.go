package wire

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"mcp-cli/internal/build"
	"mcp-cli/internal/config"
	"mcp-cli/internal/protocol"
)

// Endpoint is an HTTP server with our session on it. It is the
// http.RoundTripper under both HTTP transports.
type Endpoint struct {
	// Cookies and Trace may be replaced before the first request. Trace may be nil.
	Cookies *CookieJar
	Trace   *Trace

	server    *config.Server
	signer    Signer
	address   *url.URL
	transport *http.Transport
	client    *http.Client

	mu            sync.Mutex
	revision      string
	sessionID     string
	sessionIssuer *url.URL // who gave out sessionID; not address after a redirect
}

// NewEndpoint returns the endpoint at server.URL. The signer may be nil.
func NewEndpoint(server *config.Server, signer Signer) (*Endpoint, error) {
	address, err := url.Parse(server.URL)
	if err != nil {
		return nil, errors.New("the url is not valid")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	e := &Endpoint{server: server, signer: signer, address: address, sessionIssuer: address, transport: transport}
	e.Cookies = new(CookieJar)
	e.client = &http.Client{Transport: e, CheckRedirect: checkRedirect}
	return e, nil
}

// checkRedirect follows only redirects that keep the method, since the others
// would drop the message.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if next.Method != via[0].Method || len(via) >= 10 {
		return newStatusError(next.Response)
	}
	next.Header.Del("Referer") // It would repeat the query, which may hold a key.
	return nil
}

// Resume sets the revision and session that later requests name.
func (e *Endpoint) Resume(revision, sessionID string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.revision, e.sessionID = revision, sessionID
}

// SessionID returns the session that the server gave us, or "".
func (e *Endpoint) SessionID() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sessionID
}

type headersKey struct{}

// WithHeaders adds headers to the requests that are sent under ctx.
func WithHeaders(ctx context.Context, headers http.Header) context.Context {
	earlier, _ := ctx.Value(headersKey{}).(http.Header)
	all := http.Header{}
	maps.Copy(all, earlier)
	maps.Copy(all, headers)
	return context.WithValue(ctx, headersKey{}, all)
}

// RoundTrip adds our headers, and turns a status of failure into a *StatusError.
func (e *Endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	rewind := request.GetBody
	request = request.Clone(e.Trace.Attach(request.Context()))
	request.GetBody = nil // Without it, net/http cannot send a request again by itself.
	e.addHeaders(request)
	if !e.needsToken(request) {
		return e.send(request)
	}
	return e.sendWithToken(request, rewind)
}

func (e *Endpoint) needsToken(request *http.Request) bool {
	return e.signer != nil && SameOrigin(request.URL, e.address) && request.Header.Get("Authorization") == ""
}

// IsBare401 reports whether err is a 401 without the challenge that HTTP requires of one. Such a status may be that
// of a service behind a tool, so it does not show that a call was turned away.
func IsBare401(err error) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.Code == http.StatusUnauthorized && status.Header.Get("WWW-Authenticate") == ""
}

type effectsKey struct{}

// WithEffects marks the requests under ctx as ones that must not run twice.
func WithEffects(ctx context.Context) context.Context {
	return context.WithValue(ctx, effectsKey{}, true)
}

func hasEffects(ctx context.Context) bool { return ctx.Value(effectsKey{}) != nil }

// send returns a success or a redirect as it is, and any other response as a *StatusError.
func (e *Endpoint) send(request *http.Request) (*http.Response, error) {
	var isConnected atomic.Bool
	hooks := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { isConnected.Store(true) }}
	ctx := httptrace.WithClientTrace(request.Context(), hooks)
	response, err := Traced{e.transport}.RoundTrip(request.WithContext(ctx))
	if err != nil {
		if !isConnected.Load() {
			err = &Unreachable{Host: request.URL.Host, Err: err}
		}
		return nil, err
	}
	e.takeSession(request, response)
	e.Cookies.takeFrom(response, request.URL)
	isRedirect := response.StatusCode/100 == 3 && response.Header.Get("Location") != ""
	if response.StatusCode >= 300 && !isRedirect {
		failure := newStatusError(response)
		traceIn(ctx).failureBody(failure)
		return nil, failure
	}
	return response, nil
}

func (e *Endpoint) addHeaders(request *http.Request) {
	header := request.Header
	header.Set("User-Agent", build.Name+"/"+build.Version)
	if SameOrigin(request.URL, e.address) {
		for name, value := range e.server.Headers {
			switch http.CanonicalHeaderKey(name) {
			case "Host":
				request.Host = value
			case "Accept", "Content-Type": // The transport's own values are the only ones that work.
			default:
				header.Set(name, strings.TrimSpace(value))
			}
		}
	} else {
		header.Del("Authorization")
	}
	extra, _ := request.Context().Value(headersKey{}).(http.Header)
	maps.Copy(header, extra)
	e.Cookies.addTo(request)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.revision != "" && header.Get(protocol.RevisionHeader) == "" {
		header.Set(protocol.RevisionHeader, e.revision)
	}
	if e.sessionID != "" && SameOrigin(request.URL, e.sessionIssuer) {
		header.Set(protocol.SessionHeader, e.sessionID)
	}
}

// takeSession keeps the id that answers initialize, which is the one request
// that names no revision.
func (e *Endpoint) takeSession(request *http.Request, response *http.Response) {
	id := response.Header.Get(protocol.SessionHeader)
	if id != "" && response.StatusCode < 300 && request.Header.Get(protocol.RevisionHeader) == "" {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.sessionID, e.sessionIssuer = id, request.URL
	}
}

// SameOrigin reports whether two URLs have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool { return originOf(a) == originOf(b) }

func originOf(address *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.ToLower(strings.TrimSuffix(address.Host, defaultPort))
}
