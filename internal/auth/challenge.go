package auth

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
)

// parameters returns the values of one Bearer or DPoP parameter in a challenge, which is
// a response's WWW-Authenticate headers.
func parameters(challenge []string, name string) (values []string) {
	parsed, _ := oauthex.ParseWWWAuthenticate(challenge)
	for _, scheme := range parsed {
		if value := scheme.Params[name]; value != "" && (scheme.Scheme == "bearer" || scheme.Scheme == "dpop") {
			values = append(values, value)
		}
	}
	return values
}

func parameter(challenge []string, name string) string { return cmp.Or(parameters(challenge, name)...) }

// hasScheme takes a scheme's name in lower case.
func hasScheme(challenge []string, name string) bool {
	parsed, _ := oauthex.ParseWWWAuthenticate(challenge)
	return slices.ContainsFunc(parsed, func(scheme oauthex.Challenge) bool { return scheme.Scheme == name })
}

func scopesOf(challenge []string) []string {
	return union(strings.Fields(strings.Join(parameters(challenge, "scope"), " ")))
}

// union joins lists in order, without repeats. It stops at 256 entries.
func union(lists ...[]string) (all []string) {
	const maxEntries = 256
	for _, entry := range slices.Concat(lists...) {
		if len(all) < maxEntries && !slices.Contains(all, entry) {
			all = append(all, entry)
		}
	}
	return all
}

// lastChallenge returns what the server asked of a command since the last
// sign-in. Some servers ask only at a call, or only for one tool's scope.
func (s *Signer) lastChallenge() (challenge []string) {
	data, _ := os.ReadFile(s.path(".challenge"))
	_ = json.Unmarshal(data, &challenge)
	return challenge
}

func (s *Signer) saveChallenge(challenge []string) {
	_ = store.Write(s.path(".challenge"), rawjson.Marshal(union(challenge, s.lastChallenge())))
}
