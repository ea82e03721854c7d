package issuer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
)

// gate passes requests with a good token on to the MCP server. It repeats a token that it refuses,
// as careless servers do.
func (s *servers) gate(w http.ResponseWriter, r *http.Request, o options) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	record("gate %s %s %v %s", r.Method, r.URL.Path, headerNames(r), token)
	if r.URL.Path == o.metadataPath {
		w.Header().Set("Content-Type", o.metadataType)
		_ = json.NewEncoder(w).Encode(object{
			"resource":              cmp.Or(o.claim, s.gateURL+o.resource),
			"authorization_servers": []string{s.issuerURL + o.tenant},
			"scopes_supported":      []string{"basic"},

			"dpop_bound_access_tokens_required": o.dpop == "listed",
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
	var key, proofError string
	if scheme == "DPoP" {
		key, proofError = s.checkProof(w, r, o, token)
	}
	s.mu.Unlock()
	refuse := func(status int, code, scope string) {
		challenge := fmt.Sprintf(`error=%q, error_description="no good: %s", scope=%q`, code, token, scope)
		if !o.omitMetadata {
			challenge += fmt.Sprintf(", resource_metadata=%q", s.gateURL+o.metadataPath)
		}
		switch {
		case o.dpop == "required":
			challenge = "DPoP " + challenge
		case scheme == "DPoP":
			challenge = "Bearer, DPoP " + challenge
		case o.dpop == "offered":
			challenge = "Bearer " + challenge + `, DPoP algs="ES256"`
		default:
			challenge = "Bearer " + challenge
		}
		w.Header().Set("WWW-Authenticate", challenge)
		http.Error(w, "no good: "+token, status)
	}
	hasRightKey := granted.key == key && (key != "" || scheme == "Bearer" && o.dpop != "required")
	isIssued := known && granted.epoch == o.epoch && granted.tenant == o.tenant && hasRightKey
	isAccepted := token != "" && token == o.accept
	needsToken := isCall || !o.onlyCalls
	switch {
	case proofError != "":
		refuse(http.StatusUnauthorized, proofError, o.scope)
	case needsToken && !isIssued && !isAccepted:
		refuse(http.StatusUnauthorized, "invalid_token", o.scope)
	case isCall && o.neededScope != "" && !slices.Contains(strings.Fields(granted.scope), o.neededScope):
		refuse(http.StatusForbidden, "insufficient_scope", o.neededScope)
	case isCall && o.lateNonce:
		s.forward(httptest.NewRecorder(), r, granted)
		w.Header().Set("DPoP-Nonce", "late")
		refuse(http.StatusUnauthorized, "use_dpop_nonce", o.scope)
	default:
		s.forward(w, r, granted)
	}
}

func (s *servers) forward(w http.ResponseWriter, r *http.Request, granted grant) {
	upstream, err := url.Parse(cmp.Or(granted.upstream, s.upstream))
	check(err)
	upstream.Path = ""
	httputil.NewSingleHostReverseProxy(upstream).ServeHTTP(w, r)
}
