package outline

import (
	"cmp"
	"strings"
	"unicode"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// maxKeyLength is the most characters of a key that are shown.
const maxKeyLength = 80

// stepTo returns how jq selects a key: .name, or ."other name".
func (g *group) stepTo(key string) string {
	switch {
	case g.hidesValues && looksLikeData(key):
		return "[]"
	case isIdentifier(key) && len(key) <= maxKeyLength:
		return "." + key
	}
	return "." + quote(key, maxKeyLength)
}

// quote returns the start of a string as JSON on one line.
func quote(s string, maxLength int) string {
	return text.EscapeControls(string(rawjson.Marshal(text.Clip(s, maxLength))))
}

func appendStep(path, step string) string {
	before, isDecoded := strings.CutSuffix(strings.TrimSuffix(path, "?"), "fromjson")
	if isDecoded && isPipeEnd(before) {
		path += "|"
	}
	if isPipeEnd(path) && step[0] == '[' {
		path += "."
	}
	return path + step
}

// isPipeEnd reports whether what follows a path would start a filter of its own.
func isPipeEnd(path string) bool { return path == "" || strings.HasSuffix(path, "|") }

func shownPath(path string) string { return cmp.Or(path, ".") }

func isIdentifier(key string) bool {
	isOdd := func(r rune) bool { return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !isDigit(r) }
	return key != "" && !isDigit(rune(key[0])) && !strings.ContainsFunc(key, isOdd)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// looksLikeData reports whether a key is probably an id, a date, a path or an address, and no field's name.
func looksLikeData(key string) bool {
	const maxNameLength, maxDigits = 40, 3
	digits := 0
	for _, r := range key {
		if isDigit(r) {
			digits++
		}
	}
	if len(key) > maxNameLength || digits > maxDigits {
		return true
	}
	return key != "" && (isDigit(rune(key[0])) || strings.ContainsAny(key[1:], "@/"))
}

// looksLikeMap reports whether the members of some objects are entries of one sort, rather than fields.
func looksLikeMap(members []*group) bool {
	const (
		minAlikeRecords = 8   // This many objects with like keys are entries.
		minDataKeys     = 12  // So are this many values of one type under keys that look like data.
		minPlainKeys    = 120 // The names of more would not fit.
	)
	if len(members) >= maxMembers {
		return true
	}
	if len(members) == 0 || !shareOneType(members) {
		return false
	}
	dataKeys := 0
	for _, member := range members {
		if looksLikeData(member.key) {
			dataKeys++
		}
	}
	hasDataKeys := dataKeys*2 > len(members)
	switch {
	case hasDataKeys && (members[0].hidesValues || len(members) >= minDataKeys):
		return true
	case len(members[0].objects) == 0:
		return len(members) >= minPlainKeys
	case hasDataKeys && len(members) > 1, len(members) >= minAlikeRecords:
		return haveLikeKeys(members[:min(len(members), 2*minAlikeRecords)]) || len(members) >= minPlainKeys
	}
	return false
}

// shareOneType does not count null as a type.
func shareOneType(members []*group) bool {
	var isUsed [5]bool
	types := 0
	for _, m := range members {
		for i, count := range []int{len(m.objects), len(m.lists), m.strings.count, m.numbers.count, m.booleans.count} {
			if count > 0 && !isUsed[i] {
				isUsed[i] = true
				types++
			}
		}
	}
	return types <= 1
}

// haveLikeKeys reports whether the groups' objects use a key three times on average, or all use all.
func haveLikeKeys(groups []*group) bool {
	distinct, uses := map[string]bool{}, 0
	for _, g := range groups {
		for _, member := range g.members() {
			distinct[member.key] = true
			uses++
		}
	}
	return uses > 0 && uses >= len(distinct)*min(len(groups), 3)
}
