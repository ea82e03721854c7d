package dialect

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// Target is what an entry runs or contacts, with its variables expanded.
type Target struct {
	// Command is the program with its arguments.
	Command []string
	URL     string
	// Expand expands the variables of a string as those of the entry were.
	Expand func(string) string
}

// serverLists are Claude Code's deniedMcpServers and allowedMcpServers, from each file that has them.
type serverLists struct{ denied, allowed []setting }

func deniedServerRules(found []setting, servers []rawEntry) {
	for _, server := range servers {
		server.lists.denied = found
	}
}

func allowedServerRules(found []setting, servers []rawEntry) {
	for _, server := range servers {
		server.lists.allowed = found
	}
}

// HasTargetRules reports whether DeniedIn has anything to check.
func (e *Entry) HasTargetRules() bool { return e.lists.denied != nil || e.lists.allowed != nil }

// DeniedIn returns the file whose list of servers denies the entry or leaves it out, or "".
func (e *Entry) DeniedIn(target Target) string {
	for _, list := range e.lists.denied {
		for _, rule := range list.Array() {
			if e.hasName(rule) || e.hasTarget(rule, target) {
				return list.file
			}
		}
	}
	if e.lists.allowed == nil || e.isAllowed(e.lists.allowed, target) {
		return ""
	}
	return e.lists.allowed[0].file
}

// isAllowed takes the lists as one. A name counts only if no rule is about the server's kind of target.
func (e *Entry) isAllowed(lists []setting, target Target) bool {
	var rules []gjson.Result
	for _, list := range lists {
		rules = append(rules, list.Array()...)
	}
	key := "serverCommand"
	if target.URL != "" {
		key = "serverUrl"
	}
	if !slices.ContainsFunc(rules, func(rule gjson.Result) bool { return rule.Get(key).Exists() }) {
		return slices.ContainsFunc(rules, e.hasName)
	}
	return slices.ContainsFunc(rules, func(rule gjson.Result) bool { return e.hasTarget(rule, target) })
}

func (e *Entry) hasName(rule gjson.Result) bool {
	wanted := strings.TrimSpace(rule.Get("serverName").Str)
	return slices.ContainsFunc(e.names, func(name string) bool { return strings.EqualFold(name, wanted) })
}

func (e *Entry) hasTarget(rule gjson.Result, target Target) bool {
	// A rule has the tool's forms of variables only, so that it cannot read a file or run a program.
	expand := func(s string) string { return target.Expand((&translation{Entry: e}).rewrite(s, false)) }
	if target.URL != "" {
		pattern := rule.Get("serverUrl").Str
		return pattern != "" && matchesURL(expand(pattern), target.URL)
	}
	isSame := func(written, word string) bool { return expand(written) == word }
	return slices.EqualFunc(rawjson.Strings(rule.Get("serverCommand")), target.Command, isSame)
}

// matchesURL reports whether an address fits a pattern, in which * is any text. The host's case and last dot do
// not count. A pattern without a path takes any, and one without a port takes any if its host has a *.
func matchesURL(pattern, address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	scheme, rest, hasScheme := strings.Cut(pattern, "://")
	if !hasScheme {
		return matchesStars(pattern, address)
	}
	authority, path, hasPath := strings.Cut(rest, "/")
	host, port := authority, ""
	if colon := strings.LastIndexByte(authority, ':'); colon > strings.LastIndexByte(authority, ']') {
		host, port = authority[:colon], authority[colon+1:]
	}
	if port == "" && strings.Contains(host, "*") {
		port = "*"
	}
	defaultPort := map[string]string{"http": "80", "https": "443"}[parsed.Scheme]
	plainHost := func(s string) string { return strings.ToLower(strings.Trim(s, "[].")) }
	switch {
	case !matchesStars(strings.ToLower(scheme), parsed.Scheme):
		return false
	case !matchesStars(plainHost(host), plainHost(parsed.Hostname())):
		return false
	case !matchesStars(cmp.Or(port, defaultPort), cmp.Or(parsed.Port(), defaultPort)):
		return false
	}
	return !hasPath || matchesStars("/"+path, parsed.RequestURI()) || matchesStars("/"+path, cmp.Or(parsed.Path, "/"))
}

// matchesStars reports whether a text fits a pattern in which * is any text.
func matchesStars(pattern, text string) bool {
	matches, _ := regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", text)
	return matches
}
