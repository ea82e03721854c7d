package gateway

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"mcp-cli/internal/protocol"
)

// admit returns the account of a request that may come in. Otherwise it answers the request, and returns nil.
func (s *HTTPServer) admit(w http.ResponseWriter, r *http.Request) *account {
	account := s.gateway.accountFor(bearerToken(r))
	switch {
	case s.isLoopback && !s.isAllowedHost(r.Host), !s.allowsOrigin(r.Header.Get("Origin")):
		s.gateway.refusals.add(reasonForbidden)
		const message = "This Host or Origin is not allowed. The gateway takes more with --allow-host NAME."
		http.Error(w, message, http.StatusForbidden)
	case account == nil:
		s.refuseToken(w)
	case strings.Contains(viaChain(r), s.via):
		http.Error(w, "This gateway lists itself.", http.StatusLoopDetected)
	default:
		return account
	}
	return nil
}

// viaChain returns the gateways and proxies that a request has passed through.
func viaChain(r *http.Request) string { return strings.Join(r.Header.Values("Via"), ", ") }

func (s *HTTPServer) isAllowedHost(authority string) bool {
	host := (&url.URL{Host: authority}).Hostname()
	if protocol.IsLoopback(host) {
		return true
	}
	return slices.ContainsFunc(s.Hosts, func(name string) bool {
		return strings.EqualFold(name, host) || strings.EqualFold(name, authority)
	})
}

func (s *HTTPServer) allowsOrigin(origin string) bool {
	if origin == "" {
		return true
	}
	parsed, err := url.Parse(origin)
	return err == nil && s.isAllowedHost(parsed.Host)
}

// bearerToken returns "" if a request has none.
func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func (s *HTTPServer) refuseToken(w http.ResponseWriter) {
	s.gateway.refusals.add(reasonUnauthorized)
	w.Header().Set("WWW-Authenticate", "Bearer")
	const message = "Send a client's token, or the gateway's MCP_SERVE_TOKEN, as a bearer token."
	http.Error(w, message, http.StatusUnauthorized)
}
