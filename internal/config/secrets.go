package config

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
)

const (
	mask = "***"
	// minSecretLength spares the values that occur in any text.
	minSecretLength = 6
)

// MarshalJSON returns the entry as it was written, with variables unexpanded
// and secrets masked. So a Server is safe to print as JSON.
func (s *Server) MarshalJSON() ([]byte, error) {
	entry := rawjson.Members(s.entry)
	if s.entry == nil {
		entry = rawjson.Members(s.entryFromFields())
	}
	for i, member := range entry {
		switch member.Key {
		case "env", "headers", "oauth", "auth":
			entry[i].Value = maskValues(member.Value)
		case "url", "openapi", "baseUrl":
			entry[i].Value = rawjson.Marshal(maskURL(rawjson.Parse(member.Value).Str))
		}
	}
	return entry.JSON(), nil
}

// entryFromFields returns an entry for a server that was not read from a config.
func (s *Server) entryFromFields() json.RawMessage {
	return rawjson.Marshal(struct {
		Command string            `json:"command,omitempty"`
		Args    []string          `json:"args,omitempty"`
		Env     map[string]string `json:"env,omitempty"`
		URL     string            `json:"url,omitempty"`
		OpenAPI string            `json:"openapi,omitempty"`
		BaseURL string            `json:"baseUrl,omitempty"`
		Headers map[string]string `json:"headers,omitempty"`
	}{s.Command, s.Args, s.Env, s.URL, s.OpenAPI, s.BaseURL, s.Headers})
}

func maskValues(object json.RawMessage) json.RawMessage {
	members := rawjson.Members(object)
	for i := range members {
		members[i].Value = rawjson.Marshal(mask)
	}
	return members.JSON()
}

// maskURL hides the credentials and query values that are written out in a
// URL. It works on text, since a URL with variables does not parse.
func maskURL(address string) string {
	hide := func(value string) string {
		if strings.HasPrefix(value, "${") && !strings.Contains(value, ":-") {
			return value
		}
		return mask
	}
	address, query, hasQuery := strings.Cut(address, "?")
	if scheme, rest, found := strings.Cut(address, "://"); found {
		authority, _, _ := strings.Cut(rest, "/")
		if at := strings.LastIndexByte(authority, '@'); at >= 0 {
			address = scheme + "://" + mask + rest[at:]
		}
	}
	if !hasQuery {
		return address
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if name, value, found := strings.Cut(pair, "="); found {
			pairs[i] = name + "=" + hide(value)
		}
	}
	return address + "?" + strings.Join(pairs, "&")
}

// Redact hides the server's secrets in a message: the values of its variables
// and headers, and the credentials in its URL. A variable's value is shown as
// ${NAME}. Values too short to be secrets stay, as they occur in any text.
func (s *Server) Redact(message string) string {
	var pairs []string
	for secret, shown := range s.Commands.masks() {
		pairs = appendSpellings(pairs, secret, shown)
	}
	for secret, shown := range s.Secrets {
		pairs = appendSpellings(pairs, secret, shown)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// appendSpellings adds a secret and its mask to a replacer's pairs. A server may repeat a secret as a request
// carried it: escaped in a URL, or as the USER:PASSWORD of basic authentication.
func appendSpellings(pairs []string, secret, shown string) []string {
	if escaped := url.QueryEscape(secret); escaped != secret {
		pairs = append(pairs, escaped, shown, strings.ReplaceAll(escaped, "+", "%20"), shown)
	}
	if strings.Contains(secret, ":") {
		pairs = append(pairs, base64.StdEncoding.EncodeToString([]byte(secret)), shown)
	}
	return append(pairs, secret, shown)
}

// Secrets yields what Redact hides, longest first, with what it shows instead. It leaves out the outputs of
// Commands, so it is the same whether or not they have run.
func (s *Server) Secrets(yield func(secret, shownAs string) bool) {
	shownAs := map[string]string{}
	for _, credential := range s.credentials() {
		shownAs[credential] = mask
	}
	for _, variables := range []map[string]string{s.Env, s.Variables} {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			shownAs[variables[name]] = "${" + name + "}"
		}
	}
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	for _, secret := range slices.SortedFunc(maps.Keys(shownAs), longestFirst) {
		if len(secret) < minSecretLength || !yield(secret, shownAs[secret]) {
			return
		}
	}
}

// credentials returns the secrets in the server's OAuth settings, headers and URLs. Some are empty.
func (s *Server) credentials() []string {
	credentials := []string{s.OAuth.ClientSecret}
	if provider := s.OAuth.IdentityProvider; provider != nil {
		credentials = append(credentials, provider.ClientSecret)
	}
	for _, values := range []map[string]string{s.Headers, s.Auth} {
		for _, value := range values {
			_, token, _ := strings.Cut(value, " ") // A server may repeat "Bearer TOKEN" without its scheme.
			credentials = append(credentials, value, token)
		}
	}
	for _, written := range []string{s.URL, s.OpenAPI, s.BaseURL} {
		address, err := url.Parse(written)
		if err != nil || written == "" {
			continue
		}
		password, _ := address.User.Password()
		credentials = append(credentials, password, address.User.String(), address.RawQuery)
		for _, values := range address.Query() {
			credentials = append(credentials, values[0])
		}
	}
	return credentials
}
