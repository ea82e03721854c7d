package issuer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
)

// gate passes requests with a good token on to the MCP server. It repeats a token that it refuses,
// as careless servers do.
func (s *servers) gate(w http.ResponseWriter, r *http.Request, o options) {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	record("gate %s %s %v %s", r.Method, r.URL.Path, headerNames(r), token)
	if r.URL.Path == o.metadataPath {
		w.Header().Set("Content-Type", o.metadataType)
		_ = json.NewEncoder(w).Encode(object{
			"resource":              cmp.Or(o.claim, s.gateURL+o.resource),
			"authorization_servers": []string{s.issuerURL + o.tenant},
			"scopes_supported":      []string{"basic"},
		})
		return
	}
	if !strings.HasPrefix(r.URL.Path, "/mcp") && r.URL.Path != "/messages" {
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	isCall := bytes.Contains(body, []byte(`"tools/call"`))
	s.mu.Lock()
	granted, known := s.access[token]
	s.mu.Unlock()
	refuse := func(status int, code, scope string) {
		challenge := fmt.Sprintf(`Bearer error=%q, error_description="no good: %s", scope=%q`, code, token, scope)
		if !o.omitMetadata {
			challenge += fmt.Sprintf(", resource_metadata=%q", s.gateURL+o.metadataPath)
		}
		w.Header().Set("WWW-Authenticate", challenge)
		http.Error(w, "no good: "+token, status)
	}
	isIssued := known && granted.epoch == o.epoch && granted.tenant == o.tenant
	isAccepted := token != "" && token == o.accept
	needsToken := isCall || !o.onlyCalls
	switch {
	case needsToken && !isIssued && !isAccepted:
		refuse(http.StatusUnauthorized, "invalid_token", o.scope)
	case isCall && o.neededScope != "" && !slices.Contains(strings.Fields(granted.scope), o.neededScope):
		refuse(http.StatusForbidden, "insufficient_scope", o.neededScope)
	default:
		upstream, err := url.Parse(cmp.Or(granted.upstream, s.upstream))
		check(err)
		upstream.Path = ""
		httputil.NewSingleHostReverseProxy(upstream).ServeHTTP(w, r)
	}
}
