package openapi

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/text"
)

// scheme says where a credential goes.
type scheme struct {
	In   string `json:"in"`
	Name string `json:"name"`
	// Prefix is an HTTP authentication scheme, such as Bearer.
	Prefix string `json:"prefix,omitempty"`
}

func authorizationScheme(prefix string) scheme {
	return scheme{In: "header", Name: "Authorization", Prefix: prefix}
}

// readSchemes reads the document's security schemes, and checks that the entry's "auth" names no other.
func (d *document) readSchemes() error {
	declared := d.top["securityDefinitions"]
	if !d.isSwagger {
		components, _ := d.resolve(d.top["components"])
		declared = components.get("securitySchemes")
	}
	d.schemes = map[string]scheme{}
	declared, _ = d.resolve(declared)
	for name, definition := range declared.members() {
		definition, _ = d.resolve(definition)
		if s, isUsable := readScheme(definition.fields()); isUsable {
			d.schemes[name] = s
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.entry.Auth)) {
		if _, isKnown := d.schemes[name]; !isKnown {
			failure := fault.New(fault.ConfigInvalid, `it has no security scheme %q that "auth" could fill`, name)
			if len(d.schemes) == 0 {
				return failure.Suggest(`it has none at all; put the credential in "headers"`)
			}
			return failure.Suggest("use one of: %s", text.JoinFirst(slices.Sorted(maps.Keys(d.schemes))))
		}
	}
	return nil
}

func readScheme(fields map[string]value) (s scheme, isUsable bool) {
	switch kind := strings.ToLower(fields["type"].Str); kind {
	case "apikey":
		s = scheme{In: fields["in"].Str, Name: fields["name"].Str}
		if s.In == "query" {
			return s, s.Name != ""
		}
		return s, (s.In == "header" || s.In == "cookie") && protocol.IsToken(s.Name)
	case "oauth2", "openidconnect":
		return authorizationScheme("Bearer"), true
	case "http", "basic":
		if prefix := cmp.Or(fields["scheme"].Str, kind); protocol.IsToken(prefix) {
			return authorizationScheme(strings.ToUpper(prefix[:1]) + strings.ToLower(prefix[1:])), true
		}
	}
	return s, false
}

// security picks the first alternative that the entry has all credentials for,
// or else the one that it has most for. Where the document does not say what
// an operation needs, it gets all.
func (d *document) security(alternatives value) (credentials, missing []string) {
	if !alternatives.IsArray() {
		return slices.Sorted(maps.Keys(d.entry.Auth)), nil
	}
	var unsupported []string
	for _, alternative := range alternatives.elements() {
		var has, lacks []string
		for name := range alternative.members() {
			if d.entry.Auth[name] != "" {
				has = append(has, name)
			} else {
				lacks = append(lacks, name)
			}
		}
		if slices.ContainsFunc(has, d.isUnsupported) {
			unsupported = has
			continue
		}
		if has != nil && lacks == nil {
			return has, nil
		}
		if len(has) > len(credentials) || missing == nil {
			credentials, missing = has, lacks
		}
	}
	if credentials == nil && unsupported != nil { // A call then says why it cannot be made.
		return unsupported, nil
	}
	return credentials, missing
}

func (d *document) isUnsupported(name string) bool {
	return d.schemes[name].needsChallenge(d.entry.Auth[name])
}

// needsChallenge reports whether a credential works only in answer to a server's challenge, which we do not
// give. To send it as it is would give the password away.
func (s scheme) needsChallenge(credential string) bool {
	switch s.Prefix {
	case "Digest", "Mutual", "Scram-sha-1", "Scram-sha-256":
		return strings.TrimSpace(credential) != ""
	case "Negotiate", "Ntlm": // A ticket that the user has obtained is base64, and may be sent.
		return strings.Contains(credential, ":")
	}
	return false
}

// apply adds a credential to a request.
func (s scheme) apply(r *request, credential string, show masker) {
	credential = strings.TrimSpace(credential)
	if credential == "" {
		return
	}
	if prefix, rest, found := strings.Cut(credential, " "); found && strings.EqualFold(prefix, s.Prefix) {
		credential = rest
	} else if s.Prefix == "Basic" && strings.Contains(credential, ":") {
		credential = base64.StdEncoding.EncodeToString([]byte(credential))
	}
	switch s.In {
	case "query":
		r.addSecretQuery(escape(s.Name)+"="+escape(credential), show)
	case "cookie":
		r.addCookie(s.Name + "=" + show(credential))
	default:
		r.header.Set(s.Name, strings.TrimSpace(s.Prefix+" "+show(credential)))
	}
}
