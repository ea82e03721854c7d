package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/text"
)

// The classes of tools that "askTools" may name.
const (
	askDestructive = "@destructive"
	askWrites      = "@writes"
)

// policyKeys are those that restrict a server, so that a misspelt one would silently allow more.
var policyKeys = []string{"allowedTools", "disabledTools", "askTools", "readOnlyTools", "disabled", "inheritEnv"}

// readApproval reads which tools need approval. An entry's own rules replace those at the top of its config.
// A config's rules also hold for the servers that it imports, and a project's for the user's servers.
func (r *entryReader) readApproval() {
	s := r.server
	s.ReadOnlyTools = r.globs("readOnlyTools")
	r.inherit("askTools", r.addAskRules)
	if r.keys["askTools"].Exists() {
		return
	}
	for _, upper := range r.layers {
		r.within(upper.root, r.addAskRules)
		if upper == r.entry.source.layer {
			break
		}
	}
}

func (r *entryReader) addAskRules() {
	rules := r.globs("askTools")
	for _, rule := range rules {
		isClass := strings.HasPrefix(strings.TrimPrefix(rule, "!"), "@")
		if isClass && rule != askDestructive && rule != askWrites {
			r.fail(`"askTools" has %q, but takes globs, !glob, %s and %s`, rule, askDestructive, askWrites)
		}
	}
	isException := func(rule string) bool { return strings.HasPrefix(rule, "!") }
	if len(rules) > 0 && !slices.ContainsFunc(rules, func(rule string) bool { return !isException(rule) }) {
		rules = append([]string{askDestructive}, rules...) // Exceptions alone are exceptions to the default.
	}
	isSame := func(other []string) bool { return slices.Equal(other, rules) }
	if rules != nil && !slices.ContainsFunc(r.server.AskTools, isSame) {
		r.server.AskTools = append(r.server.AskTools, rules)
	}
}

// AskRules returns the lists of "askTools" that hold for the server, or the default.
func (s *Server) AskRules() [][]string {
	if s.AskTools == nil {
		return [][]string{{askDestructive}}
	}
	return s.AskTools
}

// Asks reports whether an agent's call of a tool needs approval. A glob with a slash matches SERVER/TOOL.
func (s *Server) Asks(tool string, isReadOnly, isDestructive bool) bool {
	matches := func(glob string) bool {
		return matchesAny([]string{glob}, tool) ||
			strings.Contains(glob, "/") && matchesAny([]string{glob}, s.Name+"/"+tool)
	}
	return slices.ContainsFunc(s.AskRules(), func(rules []string) (asks bool) {
		for _, rule := range rules {
			switch exception, isException := strings.CutPrefix(rule, "!"); {
			case isException && matches(exception):
				return false
			case rule == askDestructive:
				asks = asks || isDestructive
			case rule == askWrites:
				asks = asks || !isReadOnly
			case !isException:
				asks = asks || matches(rule)
			}
		}
		return asks
	})
}

// CountsAsReadOnly reports whether "readOnlyTools" names a tool.
func (s *Server) CountsAsReadOnly(tool string) bool { return matchesAny(s.ReadOnlyTools, tool) }

// checkPolicyKeys looks for keys that were meant as a policy and have no effect. For an agent, such a key fails
// the server.
func (r *entryReader) checkPolicyKeys() {
	known := r.knownKeys
	if foreign := r.entry.foreign; foreign != nil {
		known = append(foreign.Dialect.Keys(), known...)
	}
	r.reportNearMisses(r.keys, known, r.entry.source.Path)
	for _, s := range r.defaultSources() {
		r.reportNearMisses(s.keys, topLevelKeys, s.Path)
	}
}

func (r *entryReader) reportNearMisses(keys map[string]gjson.Result, known []string, file string) {
	var misses []string
	for key := range keys {
		if !slices.Contains(known, key) && isNearPolicyKey(key) {
			misses = append(misses, key)
		}
	}
	slices.Sort(misses)
	for _, key := range misses {
		problem := fmt.Sprintf("the key %q in %s has no effect", key, file)
		if meant := text.Nearest(key, policyKeys); meant == key {
			problem += ", as it belongs in a server's entry"
		} else if meant != "" {
			problem += fmt.Sprintf("; did you mean %q?", meant)
		}
		if r.mode == ForPerson {
			r.server.Warnings = append(r.server.Warnings, problem)
		} else {
			r.fail("%s", problem)
		}
	}
}

// isNearPolicyKey is true of a typo, and of another word for a list of tools, such as blockedTools.
func isNearPolicyKey(key string) bool {
	verb, namesTools := strings.CutSuffix(text.Squash(key), "tools")
	return namesTools && verb != "" ||
		slices.ContainsFunc(policyKeys, func(policyKey string) bool { return text.IsTypo(key, policyKey) })
}
