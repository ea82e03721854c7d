package text

import (
	"slices"
	"strings"
	"unicode"
)

// maxNameLength bounds the work of comparing two names.
const maxNameLength = 200

// Fold returns the form in which names are equal if they differ only in case
// or in their choice of "-", "_", "." and space.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if isSeparator(r) {
			return '_'
		}
		return unicode.ToLower(r)
	}, name)
}

// Squash is Fold without the separators, so that dry_run equals dryRun.
func Squash(name string) string { return strings.ReplaceAll(Fold(name), "_", "") }

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == '.' || r == ' ' }

// Nearest returns the candidate that name most likely misspells or shortens,
// or "". It is for suggestions only, and is never the name's opposite.
func Nearest(name string, candidates []string) string {
	typed := []rune(Squash(Clip(name, maxNameLength)))
	best, bestScore := "", len(typed)/3+2
	for _, candidate := range candidates {
		known := []rune(Squash(Clip(candidate, maxNameLength)))
		score := Distance(typed, known)
		if min(len(typed), len(known)) >= 3 && eitherContains(string(typed), string(known)) {
			score = min(score, 2)
		}
		if score < bestScore && score < len(known) && !isOpposite(string(typed), string(known)) {
			best, bestScore = candidate, score
		}
	}
	return best
}

func eitherContains(a, b string) bool { return strings.Contains(a, b) || strings.Contains(b, a) }

func isOpposite(a, b string) bool {
	negations := []string{"no", "non", "un", "dis"}
	return slices.ContainsFunc(negations, func(not string) bool { return a == not+b || b == not+a })
}

// IsTypo reports whether typed is so close to known that it can hardly be
// meant as another name.
func IsTypo(typed, known string) bool {
	a, b := []rune(Squash(Clip(typed, maxNameLength))), []rune(Squash(Clip(known, maxNameLength)))
	return Distance(a, b) <= min(2, max(len(a), len(b))/4)
}

// Distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func Distance(a, b []rune) int {
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		current[0] = i + 1
		for j := range b {
			substitution := previous[j]
			if a[i] != b[j] {
				substitution++
			}
			current[j+1] = min(substitution, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}

// JoinFirst joins the first few names, for an error's details.
func JoinFirst(names []string) string {
	const maxNames = 12
	if len(names) > maxNames {
		names = append(slices.Clone(names[:maxNames]), "…")
	}
	return strings.Join(names, ", ")
}
