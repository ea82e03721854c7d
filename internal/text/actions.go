package text

import (
	"slices"
	"strings"
	"unicode"
)

// NearestAction is Nearest for the names of tools, where another word means
// another action: select_rows is close to delete_rows only in its letters. It allows
// typos within words, and words too many or too few if that leaves one candidate.
func NearestAction(name string, candidates []string) string {
	typed := wordsOf(name)
	var closest []string
	fewest := maxNameLength
	for _, candidate := range candidates {
		known := wordsOf(candidate)
		short, long := typed, known
		if len(short) > len(long) {
			short, long = long, short
		}
		extra := len(long) - len(short)
		if len(typed) == 1 && isRunTogether(typed[0], known) {
			extra = 0
		} else if len(short) == 0 || !containsInOrder(short, long) {
			continue
		}
		if extra < fewest {
			closest, fewest = nil, extra
		}
		if extra == fewest {
			closest = append(closest, candidate)
		}
	}
	if fewest > 0 && len(closest) > 1 {
		return ""
	}
	return Nearest(name, closest)
}

// wordsOf splits a name at punctuation and case, into lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range Clip(name, maxNameLength) {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return r == ' ' || unicode.IsPunct(r) })
}

// containsInOrder reports whether long has the words of short, in their order.
func containsInOrder(short, long []string) bool {
	for _, word := range short {
		at := slices.IndexFunc(long, func(other string) bool { return isSameWord(word, other) })
		if at < 0 {
			return false
		}
		long = long[at+1:]
	}
	return true
}

// isRunTogether reports whether word is all the words joined, with one typo at most.
func isRunTogether(word string, words []string) bool {
	a, b := []rune(word), []rune(strings.Join(words, ""))
	return len(b) > 0 && a[0] == b[0] && Distance(a, b) <= 1
}

// isSameWord reports whether two words differ only by a typo, a plural or an
// abbreviation. Another first letter, as in get and set, makes another word,
// unless it was only dropped or swapped.
func isSameWord(one, other string) bool {
	a, b := []rune(one), []rune(other)
	if len(a) > len(b) {
		a, b = b, a
	}
	if a[0] != b[0] && (len(b) < 2 || a[0] != b[1]) {
		return false
	}
	isStem := len(a) >= 3 && strings.HasPrefix(string(b), strings.TrimSuffix(string(a), "y"))
	return isStem || Distance(a, b) <= 1+len(a)/7
}
