package search

import (
	"slices"
	"strings"

	"mcp-cli/internal/text"
)

// correctSpelling returns the likeliest word behind one that neither the index nor the lexicon
// knows. It returns any other word as it is.
func (q *query) correctSpelling(word string) string {
	const minLength, maxLength = 4, 30
	const lengthForTwoTypos = 9
	typed := []rune(word)
	if len(typed) < minLength || len(typed) > maxLength || strings.ContainsAny(word, "0123456789") {
		return word
	}
	if isStopWord(word) || len(q.inflect(word)) > 0 || q.lexicon.knows(word) {
		return word
	}
	// The nearest word wins, and of equally near ones, the one that more tools use.
	best := word
	bestDistance := 1
	bestUses := int32(-1)
	if len(typed) >= lengthForTwoTypos {
		bestDistance = 2
	}
	consider := func(candidate string, uses int32) {
		lengthGap := max(len(candidate)-len(word), len(word)-len(candidate))
		if candidate[0] != word[0] || lengthGap > 2 {
			return
		}
		distance := text.Distance(typed, []rune(candidate))
		winsTie := distance == bestDistance && uses > bestUses
		if distance < bestDistance || winsTie {
			best, bestDistance, bestUses = candidate, distance, uses
		}
	}
	for _, number := range slices.Sorted(slices.Values(q.index.startingWith(word[:1]))) {
		consider(q.index.spelling(number), q.index.words[number].documents)
	}
	for _, e := range q.lexicon {
		consider(e.text, 0)
	}
	return best
}
