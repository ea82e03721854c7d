package search

import (
	"slices"
	"strings"
)

// saysDeprecated reports whether a title or a description calls its own tool deprecated. One that speaks of other
// things, as in "Lists deprecated packages" or "id: deprecated", does not.
func saysDeprecated(s string) bool {
	if !strings.Contains(s, "eprecated") && !strings.Contains(s, "DEPRECATED") { // Nearly all texts end here.
		return false
	}
	s = strings.ToLower(strings.TrimSpace(s))
	if strings.HasSuffix(s, "(deprecated)") || strings.Contains(s, "[deprecated]") {
		return true
	}
	before, after, _ := strings.Cut(s, "deprecated")
	if len(split(before)) == 0 {
		return true
	}
	sentence := strings.Join(split(before[strings.LastIndexAny(before, ".\n")+1:]), " ")
	if sentence == "" { // It must be a label, and no adjective.
		return after == "" || strings.ContainsAny(after[:1], ":.,;!)*\n") || strings.HasPrefix(after, " -")
	}
	subject := strings.TrimSuffix(strings.TrimSuffix(sentence, " is"), " has been")
	return slices.Contains([]string{"this", "this tool", "this endpoint", "this operation", "this command"}, subject)
}
