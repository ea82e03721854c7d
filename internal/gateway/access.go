package gateway

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"mcp-cli/internal/protocol"
)

// checkAccess reports whether a request may come in. If not, it has answered it.
func (s *HTTPServer) checkAccess(w http.ResponseWriter, r *http.Request) bool {
	switch {
	case s.isLoopback && !s.isAllowedHost(r.Host), !s.allowsOrigin(r.Header.Get("Origin")):
		const message = "This Host or Origin is not allowed. The gateway takes more with --allow-host NAME."
		http.Error(w, message, http.StatusForbidden)
	case !s.isAuthorized(r):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "Send the gateway's MCP_SERVE_TOKEN as a bearer token.", http.StatusUnauthorized)
	case strings.Contains(viaChain(r), s.via):
		http.Error(w, "This gateway lists itself.", http.StatusLoopDetected)
	default:
		return true
	}
	return false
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

func (s *HTTPServer) isAuthorized(r *http.Request) bool {
	if s.Token == "" {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Digests have one length, so the comparison does not give away the token's.
	sent := sha256.Sum256([]byte(strings.TrimSpace(token)))
	wanted := sha256.Sum256([]byte(s.Token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(sent[:], wanted[:]) == 1
}
