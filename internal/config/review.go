package config

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
	"mcp-cli/internal/trust"
)

// Review is an entry as a person sees it before trusting it.
type Review struct {
	// Server is what could be read of the entry, and Err is its fault, or nil.
	Server *Server
	Err    error
	// Written has the entry's keys with their variables unexpanded, and without the secrets that are written out.
	Written rawjson.Object
	// FileVariables names those that the entry's envFile sets.
	FileVariables []string
}

// ReviewNames returns the servers that trust would let run. That includes those which another tool's settings
// disable, since such settings need no trust.
func (c *Config) ReviewNames() []string {
	return slices.DeleteFunc(slices.Clone(c.names), func(name string) bool {
		return gjson.Get(c.entries[name].json, "disabled").Type == gjson.True
	})
}

// Review reads an entry that exists, and with it notes the files that it names. It is for ForReview.
func (c *Config) Review(name string) Review {
	r := c.newReader(name)
	_, err := r.readServer()
	written := rawjson.Members(json.RawMessage(r.entry.json))
	if r.entry.foreign != nil { // Another tool's key that we do not know may hold a secret.
		isUnknown := func(member rawjson.Member) bool { return !slices.Contains(r.knownKeys, member.Key) }
		written = slices.DeleteFunc(written, isUnknown)
	}
	return Review{r.server, err, withoutLiteralSecrets(written), slices.Sorted(maps.Keys(r.fileVariables))}
}

// TopLevel returns the keys of one of our files that are no servers and no imports, as Review.Written has them.
func (c *Config) TopLevel(path string) (settings rawjson.Object) {
	for _, s := range c.sources {
		if s.Path == path && s.Dialect == nil {
			settings = rawjson.Members(rawjson.Bytes(s.Top)).Without("mcpServers").Without("imports").Without("$schema")
		}
	}
	return withoutLiteralSecrets(settings)
}

// Reviewed returns what has been read so far of each config, and what was trusted of it before, by its path.
func (c *Config) Reviewed() (seen, before trust.Records) {
	seen, before = trust.Records{}, trust.Records{}
	for _, l := range c.layers {
		seen[l.path], before[l.path] = l.seen, l.record
	}
	return seen, before
}

// withoutLiteralSecrets leaves every reference visible, since a person must see which variable, file or program
// it would hand to a server.
func withoutLiteralSecrets(object rawjson.Object) rawjson.Object {
	for i, member := range object {
		switch value := rawjson.Parse(member.Value); {
		case strings.Contains(value.Str, "${"):
		case member.Key == "auth" || member.Key == "headers":
			object[i].Value = withLiteralsMasked(rawjson.Members(member.Value))
		case value.IsObject():
			object[i].Value = withoutLiteralSecrets(rawjson.Members(member.Value)).JSON()
		case text.IsSecretName(member.Key):
			object[i].Value = rawjson.Marshal(mask)
		case strings.Contains(value.Str, "://") && !strings.Contains(value.Str, " "):
			object[i].Value = rawjson.Marshal(maskURL(value.Str))
		}
	}
	return object
}

func withLiteralsMasked(object rawjson.Object) json.RawMessage {
	for i, member := range object {
		if !strings.Contains(rawjson.Parse(member.Value).Str, "${") {
			object[i].Value = rawjson.Marshal(mask)
		}
	}
	return object.JSON()
}

// LiteralSecrets names the places in an entry's JSON where a secret seems to be written out.
func LiteralSecrets(entry json.RawMessage) (places []string) {
	isLiteral := func(value string) bool { return len(value) >= minSecretLength && !strings.Contains(value, "${") }
	for _, table := range []string{"env", "headers", "auth", "oauth", "oauth.identityProvider"} {
		for name, value := range rawjson.Get(entry, table).All() {
			if isLiteral(value.Str) && (table == "auth" || text.IsSecretName(name.Str) || hasPassword(value.Str)) {
				places = append(places, name.Str)
			}
		}
	}
	for _, key := range []string{"url", "openapi", "baseUrl"} {
		if hasPassword(rawjson.Get(entry, key).Str) {
			places = append(places, "the "+key)
		}
	}
	previous := ""
	for _, word := range rawjson.Strings(rawjson.Get(entry, "args")) {
		name, value, hasValue := strings.Cut(word, "=")
		if !hasValue && strings.HasPrefix(previous, "-") {
			name, value = previous, word
		}
		if isLiteral(value) && text.IsSecretName(name) {
			places = append(places, name)
		} else if hasPassword(word) {
			places = append(places, "an argument")
		}
		previous = word
	}
	return places
}

// hasPassword reports whether a URL has a password, or a secret in its query, that is no variable.
func hasPassword(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return false
	}
	for name, values := range parsed.Query() {
		if (text.IsSecretName(name) || name == "key") && !strings.Contains(values[0], "${") {
			return true
		}
	}
	_, found := parsed.User.Password()
	return found
}
