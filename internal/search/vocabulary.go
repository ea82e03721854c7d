package search

import (
	"sort"
	"strings"
)

// vocabulary numbers words, from 1, in the order in which they were first seen.
type vocabulary struct {
	words []word
	// sorted holds the words' numbers in the order of their spellings.
	sorted []int32
	// spellings holds those of all words, with nothing between them.
	spellings string
}

type word struct {
	// end is where its spelling ends, and the next word's starts.
	end int32
	// documents counts those that hold the word.
	documents               int32
	isStopWord, isIdeograph bool
}

func (v *vocabulary) spelling(number int32) string {
	return v.spellings[v.words[number-1].end:v.words[number].end]
}

// from returns the sorted words, without those that come before this spelling.
func (v *vocabulary) from(spelling string) []int32 {
	return v.sorted[sort.Search(len(v.sorted), func(i int) bool { return v.spelling(v.sorted[i]) >= spelling }):]
}

// number returns a word's number, or 0 unless some tool uses exactly this word.
func (v *vocabulary) number(spelling string) int32 {
	if rest := v.from(spelling); len(rest) > 0 && v.spelling(rest[0]) == spelling {
		return rest[0]
	}
	return 0
}

// startingWith returns the words that have this prefix. The caller must not change the list.
func (v *vocabulary) startingWith(prefix string) []int32 {
	rest := v.from(prefix)
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(v.spelling(rest[i]), prefix) })]
}

// abbreviations returns the words that this one abbreviates, or that abbreviate it.
func (v *vocabulary) abbreviations(spelling string) (numbers []int32) {
	const minLength = 4
	if len(spelling) < minLength {
		return nil
	}
	for _, number := range v.startingWith(spelling[:minLength]) {
		if other := v.spelling(number); strings.HasPrefix(other, spelling) || strings.HasPrefix(spelling, other) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
