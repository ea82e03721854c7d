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
	isLate         bool
	// redirects is nil if any will do.
	redirects []string
}

// grant is what a code or a token stands for.
type grant struct {
	client, scope, tenant, upstream string
	challenge, redirect             string
	epoch                           int
}

func reply(out http.ResponseWriter, status int, value object) {
	out.Header().Set("Content-Type", "application/json")
	out.WriteHeader(status)
	_ = json.NewEncoder(out).Encode(value)
}

func (w *world) issuer(out http.ResponseWriter, r *http.Request, o options) {
	_ = r.ParseForm()
	record("issuer %s %s %s %v", r.Method, r.URL.Path, r.Form.Encode(), headerNames(r))
	w.mu.Lock()
	defer w.mu.Unlock()
	switch r.URL.Path {
	case "/.well-known/oauth-authorization-server" + o.tenant:
		reply(out, http.StatusOK, w.metadata(o))
	case o.tenant + "/register":
		w.register(out, r, o)
	case o.tenant + "/authorize":
		w.authorize(out, r, o)
	case o.tenant + "/token":
		w.token(out, r, o)
	case o.tenant + "/revoke":
		w.revoke(out, r, o)
	default:
		http.NotFound(out, r)
	}
}

func (w *world) metadata(o options) object {
	base := w.issuerURL + o.tenant
	metadata := object{
		"issuer": base, "authorization_endpoint": base + "/authorize", "token_endpoint": base + "/token", "revocation_endpoint": base + "/revoke",
		"token_endpoint_auth_methods_supported": []string{o.method}, "client_id_metadata_document_supported": o.documents,
		"authorization_response_iss_parameter_supported": true,
	}
	if !o.closed {
		metadata["registration_endpoint"] = base + "/register"
	}
	if !o.noPKCE {
		metadata["code_challenge_methods_supported"] = []string{"S256"}
	}
	return metadata
}

func (w *world) register(out http.ResponseWriter, r *http.Request, o options) {
	var wish struct {
		Redirects []string `json:"redirect_uris"`
		Method    string   `json:"token_endpoint_auth_method"`
		Type      string   `json:"application_type"`
	}
	if json.NewDecoder(r.Body).Decode(&wish) != nil || wish.Type != "native" || wish.Method != "" && wish.Method != o.method {
		reply(out, http.StatusBadRequest, object{"error": "invalid_client_metadata"})
		return
	}
	id, made := "dynamic-"+rand.Text(), client{tenant: o.tenant, isLate: o.forgot, redirects: wish.Redirects}
	if o.method != "none" {
		made.secret = "secret-" + rand.Text()
	}
	w.clients[id] = made
	reply(out, http.StatusCreated, object{"client_id": id, "client_secret": made.secret, "token_endpoint_auth_method": o.method})
}

// find knows the clients "public" and "private" from the start.
func (w *world) find(id string, o options) (client, bool) {
	if id == "private" {
		return client{secret: "secret-a+b/c=%"}, true
	}
	found, known := w.clients[id]
	return found, known && found.tenant == o.tenant && (found.isLate || !o.forgot) || id == "public" || o.documents && strings.HasPrefix(id, "https://")
}

func (w *world) authorize(out http.ResponseWriter, r *http.Request, o options) {
	form := r.Form.Get
	found, known := w.find(form("client_id"), o)
	if !known || found.redirects != nil && !slices.Contains(found.redirects, form("redirect_uri")) {
		http.Error(out, "unknown client or redirect", http.StatusBadRequest)
		return
	}
	answer := url.Values{"state": {form("state")}, "iss": {cmp.Or(o.iss, w.issuerURL+o.tenant)}}
	switch {
	case form("code_challenge_method") != "S256" || form("resource") != w.gateURL+o.resource:
		answer.Set("error", "invalid_request")
	case o.deny:
		answer.Set("error", "access_denied")
	default:
		answer.Set("code", "secret-"+rand.Text())
		w.codes[answer.Get("code")] = grant{client: form("client_id"), scope: form("scope"), upstream: o.upstream, challenge: form("code_challenge"), redirect: form("redirect_uri")}
	}
	http.Redirect(out, r, form("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

// caller returns the client that has named itself in the issuer's one way, or "".
func (w *world) caller(r *http.Request, o options) string {
	id, secret, isBasic := r.BasicAuth()
	id, _ = url.QueryUnescape(id)
	secret, _ = url.QueryUnescape(secret)
	if !isBasic {
		id, secret = r.Form.Get("client_id"), r.Form.Get("client_secret")
	}
	if found, known := w.find(id, o); !known || found.secret != secret || isBasic != (o.method == "client_secret_basic") {
		return ""
	}
	return id
}

func (w *world) token(out http.ResponseWriter, r *http.Request, o options) {
	form, id := r.Form.Get, w.caller(r, o)
	var held grant
	var isGood bool
	switch form("grant_type") {
	case "authorization_code":
		held = w.codes[form("code")]
		isGood = held.challenge == oauth2.S256ChallengeFromVerifier(form("code_verifier")) && held.redirect == form("redirect_uri")
		delete(w.codes, form("code"))
	case "refresh_token":
		held, isGood = w.refresh[form("refresh_token")], !o.ended
		if form("refresh_token") == o.accept {
			held.client = id
		}
	case "client_credentials":
		held, isGood = grant{client: "private", scope: form("scope")}, true
	}
	switch {
	case id == "":
		reply(out, http.StatusUnauthorized, object{"error": "invalid_client", "error_description": "no good: " + form("client_secret")})
	case !isGood || held.client != id:
		reply(out, http.StatusBadRequest, object{"error": "invalid_grant", "error_description": "no good: " + form("refresh_token")})
	case form("resource") != w.gateURL+o.resource:
		reply(out, http.StatusBadRequest, object{"error": "invalid_target"})
	default:
		w.issue(out, r, o, held)
	}
}

func (w *world) issue(out http.ResponseWriter, r *http.Request, o options, held grant) {
	kind, access, refresh := r.Form.Get("grant_type"), "secret-access-"+rand.Text(), "secret-refresh-"+rand.Text()
	held.epoch, held.tenant = o.epoch, o.tenant
	w.access[access] = held
	answer := object{"access_token": access, "token_type": "Bearer", "expires_in": o.lifetime, "scope": held.scope}
	if kind == "authorization_code" || kind == "refresh_token" && !o.static {
		delete(w.refresh, r.Form.Get("refresh_token"))
		w.refresh[refresh], answer["refresh_token"] = held, refresh
	}
	record("issuer granted %s %s", kind, strings.Join(slices.Sorted(strings.FieldsSeq(held.scope)), " "))
	reply(out, http.StatusOK, answer)
}

func (w *world) revoke(out http.ResponseWriter, r *http.Request, o options) {
	if w.caller(r, o) == "" {
		reply(out, http.StatusUnauthorized, object{"error": "invalid_client"})
		return
	}
	delete(w.access, r.Form.Get("token"))
	delete(w.refresh, r.Form.Get("token"))
}
