package openapi

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"mcp-cli/internal/text"
)

// anySteps is the pattern of a value that may fill any number of a path's steps.
const anySteps = "**"

// templateParts yields each literal part of a path with the name in braces after it,
// which is "" at the end.
func templateParts(path string) iter.Seq2[string, string] {
	return func(yield func(literal, name string) bool) {
		for {
			literal, rest, _ := strings.Cut(path, "{")
			name, rest, isClosed := strings.Cut(rest, "}")
			if !isClosed {
				yield(path, "")
				return
			}
			if !yield(literal, name) {
				return
			}
			path = rest
		}
	}
}

// splitVariable takes apart what stands in braces. The pattern is "" unless the value may span several
// steps, as in Google's {name=racks/*} and RFC 6570's {+name}.
func splitVariable(variable string) (name, pattern string) {
	if name, isReserved := strings.CutPrefix(variable, "+"); isReserved {
		return name, anySteps
	}
	name, pattern, _ = strings.Cut(variable, "=")
	if pattern == "*" {
		return name, ""
	}
	return name, pattern
}

// cutPatterns returns a path with only names in its braces, and the pattern of each name.
func cutPatterns(path string) (template string, patterns map[string]string) {
	var plain strings.Builder
	patterns = map[string]string{}
	for literal, variable := range templateParts(path) {
		plain.WriteString(literal)
		if name, pattern := splitVariable(variable); name != "" {
			plain.WriteString("{" + name + "}")
			patterns[name] = pattern
		}
	}
	return plain.String(), patterns
}

// matchesSteps reports whether a value fits a pattern, in which * is one step and ** any number.
func matchesSteps(pattern, value string) bool {
	wildcards := strings.NewReplacer(`/\*\*`, `(/.+)?`, `\*\*`, `.+`, `\*`, `[^/]+`)
	matches, _ := regexp.MatchString("^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$", value)
	return matches
}

// checkInPath returns why a name or a value cannot stand in a path, or "".
func checkInPath(value string) string {
	for _, banned := range []string{"?", "#", "%"} {
		if strings.Contains(value, banned) {
			return fmt.Sprintf("goes in the path, so it cannot hold %q, but is %q; "+
				"give the plain value, which is then escaped", banned, text.Clip(value, 60))
		}
	}
	// Some servers decode an escaped slash or backslash before they choose the route.
	steps := strings.FieldsFunc(value, func(r rune) bool { return r == '/' || r == '\\' })
	if slices.Contains(steps, "..") {
		return fmt.Sprintf(`goes in the path, so it cannot hold the step "..", but is %q`, text.Clip(value, 60))
	}
	return ""
}

// setPath fills a template, unless the values would make it another path.
func (r *request) setPath(template string, values map[string]string) error {
	template, query, hasQuery := strings.Cut(template, "?")
	fill := func(part string) (filled, lastName string) {
		for literal, name := range templateParts(part) {
			value := values[name]
			if filled == "" && literal == "" { // Azure's ids start with the slash that the template has too.
				value = strings.TrimPrefix(value, "/")
			}
			filled += text.PercentEncode(literal, "!$&'()*+,;=:@%") + value
			lastName = cmp.Or(name, lastName)
		}
		return filled, lastName
	}
	segments := strings.Split(template, "/")
	for i := range segments {
		var name string
		segments[i], name = fill(segments[i])
		for step := range strings.SplitSeq(segments[i], "/") {
			if name != "" && strings.Trim(step, ".") == "" {
				reason := fmt.Sprintf("would make a step of the path %q, which leads elsewhere", step)
				return invalidArgument(name, reason)
			}
		}
	}
	r.path = strings.Join(segments, "/")
	if hasQuery {
		query, _ = fill(query)
		r.query = slices.Insert(r.query, 0, query)
	}
	return nil
}
