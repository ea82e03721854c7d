package openapi

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"mcp-cli/internal/wire"
)

const maxRedirects = 10

// send makes the request once, and follows the redirects that only read.
func (r *request) send(ctx context.Context) (*http.Response, error) {
	// net/http repeats a request by itself only over HTTP/2, or on a connection
	// that it has used before. This transport has neither.
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DisableKeepAlives:   true,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	next, err := http.NewRequestWithContext(ctx, r.method, r.base+r.target(), bytes.NewReader(r.body))
	if err != nil {
		return nil, wire.Unsent{Err: errors.New("the request's address is not valid")}
	}
	next.Header = r.header
	next.Host = r.header.Get("Host")
	for redirects := 0; ; redirects++ {
		response, err := wire.Traced{Transport: transport}.RoundTrip(next)
		if err != nil && !connected.Load() {
			return nil, &wire.Unreachable{Host: next.URL.Host, Err: err}
		}
		if err != nil {
			return nil, err
		}
		next = r.redirected(response)
		if next == nil || redirects == maxRedirects {
			return response, nil
		}
		_ = response.Body.Close()
	}
}

// redirected returns the request that a redirect asks for, or nil if there is
// none or it would send a change again. Another origin gets no credentials.
func (r *request) redirected(response *http.Response) *http.Request {
	last := response.Request
	target, err := response.Location()
	if err != nil || !isHTTP(target) {
		return nil
	}
	onlyReads := (last.Method == http.MethodGet || last.Method == http.MethodHead) && last.ContentLength == 0
	switch response.StatusCode {
	case http.StatusSeeOther: // It asks for a GET, whatever was sent.
	case http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		if !onlyReads {
			return nil
		}
	default:
		return nil
	}
	next := &http.Request{Method: http.MethodGet, URL: target, Host: last.Host, Header: last.Header.Clone()}
	if onlyReads {
		next.Method = last.Method
	}
	next.Header.Del("Content-Type")
	if !wire.SameOrigin(target, last.URL) {
		next.Host = ""
		next.Header = http.Header{"Accept": last.Header["Accept"], "User-Agent": last.Header["User-Agent"]}
		target.RawQuery = r.withoutSecrets(target.RawQuery)
	}
	return next.WithContext(last.Context())
}

// withoutSecrets drops our credentials from a query. Redirects often repeat it.
func (r *request) withoutSecrets(query string) string {
	isSecret := func(pair string) bool {
		isPair := func(secret string) bool { return unescaped(secret) == unescaped(pair) }
		return slices.ContainsFunc(r.secretQuery, isPair)
	}
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isSecret), "&")
}

func unescaped(s string) string {
	if decoded, err := url.QueryUnescape(s); err == nil {
		return decoded
	}
	return s
}
