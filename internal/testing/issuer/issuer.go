package issuer

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
)

type object = map[string]any

type client struct {
	secret, tenant string
	// survivesForgot is set for a client that registered while -forgot was on.
	survivesForgot bool
	// redirects is nil if any will do.
	redirects []string
}

// grant is what a code or a token stands for.
type grant struct {
	client, scope, tenant, upstream string
	challenge, redirect             string
	epoch                           int
	user                            string
	// key is the thumbprint of the DPoP key that it is bound to, or "".
	key string
}

func reply(w http.ResponseWriter, status int, value object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func (s *servers) issuer(w http.ResponseWriter, r *http.Request, o options) {
	_ = r.ParseForm()
	record("issuer %s %s %s %v", r.Method, r.URL.Path, r.Form.Encode(), headerNames(r))
	s.mu.Lock()
	defer s.mu.Unlock()
	metadataPath := "/.well-known/oauth-authorization-server" + o.tenant
	if o.hasPages {
		metadataPath = o.tenant + "/.well-known/openid-configuration"
	}
	switch r.URL.Path {
	case metadataPath:
		reply(w, http.StatusOK, s.metadata(o))
	case o.tenant + "/register":
		s.register(w, r, o)
	case o.tenant + "/authorize":
		s.authorize(w, r, o)
	case o.tenant + "/token":
		s.token(w, r, o)
	case o.tenant + "/revoke":
		s.revoke(w, r, o)
	default:
		if !o.hasPages {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write([]byte("<html>Welcome</html>"))
	}
}

// isTarget reports whether a request names the resource as the issuer wants it.
func (s *servers) isTarget(r *http.Request, o options) bool {
	if o.target == "none" {
		return !r.Form.Has("resource")
	}
	return r.Form.Get("resource") == cmp.Or(o.target, s.gateURL+o.resource)
}

func (s *servers) metadata(o options) object {
	base := s.issuerURL + o.tenant
	metadata := object{
		"issuer":                 cmp.Or(o.name, base),
		"authorization_endpoint": base + "/authorize",
		"token_endpoint":         base + "/token",
		"revocation_endpoint":    base + "/revoke",

		"token_endpoint_auth_methods_supported":          []string{o.authMethod},
		"client_id_metadata_document_supported":          o.documents,
		"authorization_response_iss_parameter_supported": true,
	}
	if !o.noRegistration {
		metadata["registration_endpoint"] = base + "/register"
	}
	if o.dpop != "" {
		metadata["dpop_signing_alg_values_supported"] = []string{"ES256"}
	}
	if !o.noPKCE {
		metadata["code_challenge_methods_supported"] = []string{"S256"}
	}
	return metadata
}

func (s *servers) register(w http.ResponseWriter, r *http.Request, o options) {
	var request struct {
		Redirects []string `json:"redirect_uris"`
		Method    string   `json:"token_endpoint_auth_method"`
		Type      string   `json:"application_type"`
	}
	err := json.NewDecoder(r.Body).Decode(&request)
	wantsOtherMethod := request.Method != "" && request.Method != o.authMethod
	if err != nil || request.Type != "native" || wantsOtherMethod {
		reply(w, http.StatusBadRequest, object{"error": "invalid_client_metadata"})
		return
	}
	id := "dynamic-" + rand.Text()
	registered := client{tenant: o.tenant, survivesForgot: o.forgot, redirects: request.Redirects}
	if o.authMethod != "none" {
		registered.secret = "secret-" + rand.Text()
	}
	s.clients[id] = registered
	reply(w, http.StatusCreated, object{
		"client_id":                  id,
		"client_secret":              registered.secret,
		"token_endpoint_auth_method": o.authMethod,
	})
}

// findClient returns a known client. "public", "private" and "keyed" need no registration.
func (s *servers) findClient(id string, o options) (client, bool) {
	if id == "private" {
		return client{secret: "secret-a+b/c=%"}, true
	}
	found, known := s.clients[id]
	isForgotten := o.forgot && !found.survivesForgot
	isRegistered := known && found.tenant == o.tenant && !isForgotten
	isDocument := o.documents && strings.HasPrefix(id, "https://")
	return found, isRegistered || isDocument || id == "public" || id == "keyed"
}

func (s *servers) authorize(w http.ResponseWriter, r *http.Request, o options) {
	form := r.Form.Get
	found, known := s.findClient(form("client_id"), o)
	allowsRedirect := found.redirects == nil || slices.Contains(found.redirects, form("redirect_uri"))
	if !known || !allowsRedirect {
		http.Error(w, "unknown client or redirect", http.StatusBadRequest)
		return
	}
	answer := url.Values{"state": {form("state")}, "iss": {cmp.Or(o.iss, o.name, s.issuerURL+o.tenant)}}
	name, value, _ := strings.Cut(o.parameter, "=")
	switch {
	case form("code_challenge_method") != "S256" || form(name) != value:
		answer.Set("error", "invalid_request")
	case !s.isTarget(r, o):
		answer.Set("error", "invalid_target")
	case o.deny:
		answer.Set("error", "access_denied")
	default:
		answer.Set("code", "secret-"+rand.Text())
		s.codes[answer.Get("code")] = grant{
			client:    form("client_id"),
			scope:     form("scope"),
			upstream:  o.upstream,
			challenge: form("code_challenge"),
			redirect:  form("redirect_uri"),
			user:      o.user,
			key:       form("dpop_jkt"),
		}
	}
	http.Redirect(w, r, form("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

// authenticate returns the id of the client that a request comes from, or "" unless it has proved
// that by the one method that the issuer takes.
func (s *servers) authenticate(r *http.Request, o options) string {
	if o.authMethod == "private_key_jwt" {
		if !s.isKeyedClient(r, o) {
			return ""
		}
		return "keyed"
	}
	id, secret, isBasic := r.BasicAuth()
	id, _ = url.QueryUnescape(id)
	secret, _ = url.QueryUnescape(secret)
	if !isBasic {
		id, secret = r.Form.Get("client_id"), r.Form.Get("client_secret")
	}
	found, known := s.findClient(id, o)
	wantsBasic := o.authMethod == "client_secret_basic"
	if !known || found.secret != secret || isBasic != wantsBasic {
		return ""
	}
	return id
}

func (s *servers) token(w http.ResponseWriter, r *http.Request, o options) {
	form := r.Form.Get
	if s.isProvider && form("grant_type") == "urn:ietf:params:oauth:grant-type:token-exchange" {
		s.exchange(w, r, o)
		return
	}
	id := s.authenticate(r, o)
	var key, proofError string
	if o.dpop == "required" || o.dpop != "" && r.Header.Get("DPoP") != "" {
		key, proofError = s.checkProof(w, r, o, "")
	}
	if proofError != "" {
		reply(w, http.StatusBadRequest, object{"error": proofError})
		return
	}
	var granted grant
	var isValid bool
	switch form("grant_type") {
	case "authorization_code":
		granted = s.codes[form("code")]
		challenge := oauth2.S256ChallengeFromVerifier(form("code_verifier"))
		isValid = granted.challenge == challenge && granted.redirect == form("redirect_uri")
		delete(s.codes, form("code"))
	case "refresh_token":
		granted = s.refresh[form("refresh_token")]
		isValid = !o.refuseRefresh
		if form("refresh_token") == o.accept {
			granted.client = id
		}
	case "client_credentials":
		granted = grant{client: "private", scope: form("scope")}
		isValid = true
		if id == "keyed" {
			granted.client = id
		}
	case jwtBearerGrant:
		granted, isValid = s.redeem(r)
		if granted.client == "public" { // A workload needs no client.
			id = "public"
		}
	}
	isValid = isValid && (granted.key == "" || granted.key == key)
	granted.key = key
	switch {
	case id == "":
		repeated := "no good: " + form("client_secret") + form("client_assertion")
		reply(w, http.StatusUnauthorized, object{"error": "invalid_client", "error_description": repeated})
	case !isValid || granted.client != id:
		repeated := "no good: " + form("refresh_token") + form("assertion")
		reply(w, http.StatusBadRequest, object{"error": "invalid_grant", "error_description": repeated})
	case !s.isTarget(r, o):
		reply(w, http.StatusBadRequest, object{"error": "invalid_target"})
	default:
		s.issue(w, r, o, granted)
	}
}

func (s *servers) issue(w http.ResponseWriter, r *http.Request, o options, granted grant) {
	kind := r.Form.Get("grant_type")
	access := "secret-access-" + rand.Text()
	granted.epoch = o.epoch
	granted.tenant = o.tenant
	s.access[access] = granted
	answer := object{"access_token": access, "token_type": "Bearer", "expires_in": o.lifetime, "scope": granted.scope}
	if granted.key != "" {
		answer["token_type"] = "DPoP"
	}
	if s.isProvider && (kind != "refresh_token" || !o.noNewID) {
		answer["id_token"] = s.idToken(granted, o)
	}
	rotates := kind == "refresh_token" && !o.keepRefresh
	if kind == "authorization_code" || rotates {
		delete(s.refresh, r.Form.Get("refresh_token"))
		refresh := "secret-refresh-" + rand.Text()
		s.refresh[refresh] = granted
		answer["refresh_token"] = refresh
	}
	record("issuer granted %s %s", kind, strings.Join(slices.Sorted(strings.FieldsSeq(granted.scope)), " "))
	reply(w, http.StatusOK, answer)
}

func (s *servers) revoke(w http.ResponseWriter, r *http.Request, o options) {
	if s.authenticate(r, o) == "" {
		reply(w, http.StatusUnauthorized, object{"error": "invalid_client"})
		return
	}
	delete(s.access, r.Form.Get("token"))
	delete(s.refresh, r.Form.Get("token"))
}
