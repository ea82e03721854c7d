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

const resourceDocument = "/.well-known/oauth-protected-resource/mcp"

// gate repeats a token that it refuses, as careless servers do.
func (w *world) gate(out http.ResponseWriter, r *http.Request, o options) {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	record("gate %s %s %v %s", r.Method, r.URL.Path, headerNames(r), token)
	if r.URL.Path == resourceDocument {
		out.Header().Set("Content-Type", o.label)
		_ = json.NewEncoder(out).Encode(object{"resource": w.gateURL + o.resource, "authorization_servers": []string{w.issuerURL + o.tenant}, "scopes_supported": []string{"basic"}})
		return
	} else if !strings.HasPrefix(r.URL.Path, "/mcp") && r.URL.Path != "/messages" {
		http.NotFound(out, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	isCall := bytes.Contains(body, []byte(`"tools/call"`))
	w.mu.Lock()
	held, known := w.access[token]
	w.mu.Unlock()
	refuse := func(status int, code, scope string) {
		challenge := fmt.Sprintf(`Bearer error=%q, error_description="no good: %s", scope=%q`, code, token, scope)
		if !o.unnamed {
			challenge += fmt.Sprintf(", resource_metadata=%q", w.gateURL+resourceDocument)
		}
		out.Header().Set("WWW-Authenticate", challenge)
		http.Error(out, "no good: "+token, status)
	}
	isGood := known && held.epoch == o.epoch && held.tenant == o.tenant || token != "" && token == o.accept
	switch {
	case !isGood && (isCall || !o.open):
		refuse(http.StatusUnauthorized, "invalid_token", o.scope)
	case isCall && o.needs != "" && !slices.Contains(strings.Fields(held.scope), o.needs):
		refuse(http.StatusForbidden, "insufficient_scope", o.needs)
	default:
		upstream, err := url.Parse(cmp.Or(held.upstream, w.upstream))
		check(err)
		upstream.Path = ""
		httputil.NewSingleHostReverseProxy(upstream).ServeHTTP(out, r)
	}
}
