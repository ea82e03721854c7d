package openapi

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/build"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// request is an HTTP request, to be shown or sent. Its parts are escaped.
type request struct {
	method string
	// base is the scheme, the host and the path that all operations share.
	base, path string
	query      []string
	// secretQuery is the part of the query that comes from the config.
	secretQuery []string
	header      http.Header
	body        []byte
}

// A masker returns what stands for a secret in a request.
type masker func(secret string) string

func revealed(secret string) string { return secret }

func masked(string) string { return "***" }

func newRequest(method string, address *url.URL, accept string, show masker) *request {
	r := &request{
		method: method,
		base:   withoutCredentials(address).String(),
		header: http.Header{"User-Agent": {build.Name + "/" + build.Version}, "Accept": {accept}},
	}
	if address.User != nil {
		password, _ := address.User.Password()
		authorizationScheme("Basic").apply(r, address.User.Username()+":"+password, show)
	}
	for pair := range strings.FieldsFuncSeq(address.RawQuery, func(r rune) bool { return r == '&' }) {
		r.addSecretQuery(pair, show)
	}
	return r
}

func (r *request) addSecretQuery(pair string, show masker) {
	if name, secret, found := strings.Cut(pair, "="); found {
		pair = name + "=" + show(secret)
	}
	r.secretQuery = append(r.secretQuery, pair)
}

func (r *request) addCookie(cookie string) {
	if cookie != "" {
		r.header.Set("Cookie", strings.TrimPrefix(r.header.Get("Cookie")+"; "+cookie, "; "))
	}
}

func (r *request) setHeaders(headers map[string]string, show masker) {
	for name, secret := range headers {
		r.header.Set(name, show(strings.TrimSpace(secret)))
	}
}

// target returns the path and the query.
func (r *request) target() string {
	if query := strings.Join(slices.Concat(r.query, r.secretQuery), "&"); query != "" {
		return r.path + "?" + query
	}
	return r.path
}

func invalidArgument(argument, reason string) *fault.Error {
	return fault.New(fault.InvalidArguments, "%s %s", argument, reason)
}

func (o *operation) base(entry *config.Server) (*url.URL, error) {
	base, err := url.Parse(cmp.Or(entry.BaseURL, o.Server))
	if err != nil || base.Host == "" {
		return nil, fault.New(fault.ConfigInvalid,
			"the OpenAPI document of %s gives no full http or https address for %s %s", entry.Name, o.Method, o.Path).
			Suggest(`set "baseUrl" in its entry, or --base-url beside --openapi`)
	}
	return base, nil
}

// request returns what a call with the given arguments sends.
func (o *operation) request(
	entry *config.Server, schemes map[string]scheme, arguments json.RawMessage, show masker,
) (*request, error) {
	base, err := o.base(entry)
	if err != nil {
		return nil, err
	}
	r := newRequest(o.Method, base, o.Accept, show)
	r.base = strings.TrimRight(r.base, "/")
	r.setHeaders(entry.Headers, show)
	for _, name := range o.Credentials {
		if schemes[name].needsChallenge(entry.Auth[name]) {
			return nil, fault.New(fault.ConfigInvalid,
				"the security scheme %q of %s is %s, which is not supported, so nothing was sent",
				name, entry.Name, schemes[name].Prefix).
				Suggest(`remove it from "auth" and use another scheme, or set "baseUrl" to a proxy that signs in`)
		}
		schemes[name].apply(r, entry.Auth[name], show)
	}
	given := rawjson.Parse(arguments).Map()
	inPath := map[string]string{}
	for _, p := range o.Parameters {
		v, isGiven := given[p.argument()]
		if !isGiven {
			v = rawjson.Parse(p.Default)
		}
		delete(given, p.argument())
		if reason := p.check(v, schemes); reason != "" {
			return nil, invalidArgument(p.argument(), reason)
		}
		spelled := p.serialize(v)
		switch {
		case v.Type == gjson.Null:
		case p.In == "path":
			inPath[p.Name] = spelled
		case p.In == "header":
			r.header.Set(p.Name, spelled)
		case p.In == "cookie":
			r.addCookie(spelled)
		case spelled != "":
			r.query = append(r.query, spelled)
		}
	}
	if v, found := given["body"]; found && o.Body != nil {
		delete(given, "body")
		if err := r.setBody(o.Body, v); err != nil {
			return nil, err
		}
	}
	if len(given) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(given)))
		return nil, invalidArgument(first, "is no parameter of this operation, so it has no place in the request")
	}
	return r, r.setPath(o.Path, inPath)
}

func (r *request) setBody(b *body, v gjson.Result) error {
	if v.Type == gjson.Null && !isJSON(b.MediaType) {
		return nil
	}
	data, mediaType, err := b.encode(v)
	if err != nil {
		return err
	}
	if hasControl(mediaType) {
		return invalidArgument("body", "has a control character in its media type")
	}
	r.body = data
	if r.header.Get("Content-Type") == "" || isMultipart(mediaType) {
		r.header.Set("Content-Type", mediaType)
	}
	return nil
}

// check returns why a value must be refused, or "". No value may change the route, add a header or
// set a credential.
func (p parameter) check(v gjson.Result, schemes map[string]scheme) string {
	if p.In == "path" && v.Type == gjson.Null {
		return "is part of the path, and must be given"
	}
	if p.Style == "tabDelimited" { // Only the value's own tabs are refused.
		p.Style = "simple"
	}
	for _, pair := range p.pairs(v, verbatim) {
		whole := pair.name + " " + pair.text
		if (p.In == "path" || p.In == "header") && hasControl(whole) {
			return fmt.Sprintf("goes in the %s, so it cannot hold a line break or another control character", p.In)
		}
		if reason := cmp.Or(checkInPath(pair.name), checkInPath(pair.text)); p.In == "path" && reason != "" {
			return reason
		}
		if p.Steps != "" && !matchesSteps(p.Steps, pair.text) {
			return fmt.Sprintf("goes in the path, where it must have the form %s, but is %q",
				p.Steps, text.Clip(pair.text, 60))
		}
		for _, s := range schemes {
			if s.In == p.In && s.Name == pair.name && p.In != "header" {
				return fmt.Sprintf(`cannot set %s, a credential, which comes only from "auth" in the config`, s.Name)
			}
		}
	}
	return ""
}

// preview returns a request as text and as JSON.
func (r *request) preview(redact func(string) string) (string, json.RawMessage) {
	address := redact(r.base) + r.target()
	lines := []string{r.method + " " + address}
	headers := rawjson.Object{}
	for _, name := range slices.Sorted(maps.Keys(r.header)) {
		lines = append(lines, name+": "+r.header.Get(name))
		headers = headers.With(name, r.header.Get(name))
	}
	shown := rawjson.Object{}.With("method", r.method).With("url", address).With("headers", headers.JSON())
	switch {
	case len(r.body) == 0:
	case !isText(r.body):
		size := text.Size(int64(len(r.body)))
		lines = append(lines, "", fmt.Sprintf("[%s that is not text; --json shows it in base64]", size))
		shown = shown.With("bodyBase64", base64.StdEncoding.EncodeToString(r.body))
	default:
		lines = append(lines, "", string(r.body))
		shown = shown.With("body", asData(r.body, r.header.Get("Content-Type")))
	}
	return strings.Join(lines, "\n"), shown.JSON()
}
