package auth

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

const (
	issuerTimeout = 30 * time.Second
	// maxResponseSize is as much as x/oauth2 reads.
	maxResponseSize = 1 << 20
)

// issuerClient returns a client that adds none of the entry's headers.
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

// guard is the transport for the addresses that a server or its issuer names. It checks each one before it
// is contacted, also after a redirect, so that a server cannot use us to reach what it cannot reach itself.
type guard struct {
	isServerPublic bool
	// trustedHost is the host of the entry's "issuer", which may be private since the user has named it.
	trustedHost string
}

func (s *Signer) newGuard(ctx context.Context) guard {
	g := guard{isServerPublic: isPublicHost(ctx, s.resource().Hostname(), net.DefaultResolver.LookupNetIP)}
	if issuer, err := url.Parse(s.server.OAuth.Issuer); err == nil {
		g.trustedHost = issuer.Host
	}
	return g
}

func (g guard) needsPublicAddress(address *url.URL) bool {
	return g.isServerPublic && !strings.EqualFold(address.Host, g.trustedHost)
}

// check judges an address as it is written. What a host's name stands for is judged when it is dialed.
func (g guard) check(address string) error {
	parsed, err := url.Parse(address)
	if err != nil {
		return refuseAddress(address, "is no web address")
	}
	return checkAddress(parsed, g.needsPublicAddress(parsed))
}

// RoundTrip reads the whole response, so that a broken one fails here. So does a status that means an outage.
func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := g.check(request.URL.String()); err != nil {
		return nil, err
	}
	response, err := wire.Traced{Transport: g.transportFor(request)}.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if isOutage(response.StatusCode) {
		return nil, errors.New(response.Status)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseSize))
	if err != nil {
		return nil, err
	}
	copied := *response
	copied.Body = io.NopCloser(bytes.NewReader(body))
	return &copied, nil
}

// transportFor leaves a request through a proxy to that proxy, which resolves the name and may itself be private.
func (g guard) transportFor(request *http.Request) http.RoundTripper {
	proxy, _ := http.ProxyFromEnvironment(request)
	if proxy != nil || !g.needsPublicAddress(request.URL) {
		return http.DefaultTransport
	}
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		return checkDialed(request.URL, address)
	}}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext = dialer.DialContext
	transport.DisableKeepAlives = true
	return transport
}

// checkDialed refuses to connect to dialed, an IP address with a port, unless it is public.
func checkDialed(address *url.URL, dialed string) error {
	if ip, err := netip.ParseAddrPort(dialed); err != nil || !isPublicIP(ip.Addr()) {
		return refusePrivateAddress(address)
	}
	return nil
}

// jsonResponse is a response whose body is expected to be JSON.
type jsonResponse struct {
	*http.Response
	// json is the zero value if the body is something else.
	json gjson.Result
}

// sendJSON sends a GET, or a POST if there is a body.
func (g guard) sendJSON(ctx context.Context, address string, body []byte) (jsonResponse, error) {
	method := http.MethodGet
	header := http.Header{"Accept": {"application/json"}}
	if body != nil {
		method = http.MethodPost
		header.Set("Content-Type", "application/json")
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return jsonResponse{}, refuseAddress(address, "is no web address")
	}
	request.Header = header
	response, err := issuerClient(g).Do(request)
	if err != nil {
		return jsonResponse{}, err
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body) // RoundTrip has already read it.
	if rawjson.Check("", data) != nil {
		return jsonResponse{Response: response}, nil
	}
	return jsonResponse{Response: response, json: rawjson.Parse(data)}, nil
}

func isOutage(status int) bool {
	return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}
