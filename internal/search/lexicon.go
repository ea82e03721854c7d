package search

import (
	_ "embed" // for the lexicon
	"slices"
	"strings"
)

//go:embed lexicon.txt
var lexiconText string

// entry is a word or a phrase of the lexicon.
type entry struct {
	text string
	*sense
}

// sense is a line of the lexicon.
type sense struct {
	// synonyms mean about the same, and related are only suggested by them. Each is a list of
	// entries with spaces between them.
	synonyms, related string
	effect            effect
}

// lexicon is the built-in thesaurus, lexicon.txt.
type lexicon []entry

func readLexicon() lexicon {
	l := make(lexicon, 0, strings.Count(lexiconText, " ")+strings.Count(lexiconText, "\n"))
	var section effect
	for line := range strings.Lines(lexiconText) {
		if heading, isHeading := strings.CutPrefix(line, "## "); isHeading {
			section = effectNamed(strings.TrimSpace(heading))
		}
		if line[0] == '#' {
			continue
		}
		s := &sense{effect: section}
		s.synonyms, s.related, _ = strings.Cut(line, ">")
		for text := range strings.FieldsSeq(s.synonyms) {
			l = append(l, entry{text, s})
		}
	}
	return l
}

// longestMatch returns the senses of the longest entry that stems begin with, and
// its length in words.
func (l lexicon) longestMatch(stems []string) (senses []*sense, length int) {
	start := stemPrefix(stems[0])
	for _, e := range l {
		if e.text[0] != start[0] || !strings.HasPrefix(e.text, start) {
			continue
		}
		words := split(e.text)
		if len(words) < length || len(words) > len(stems) {
			continue
		}
		if !slices.EqualFunc(words, stems[:len(words)], hasStem) {
			continue
		}
		if len(words) > length {
			senses = nil
			length = len(words)
		}
		senses = append(senses, e.sense)
	}
	return senses, length
}

// knows reports whether an entry is, or begins with, this word.
func (l lexicon) knows(word string) bool {
	wanted := stem(word)
	return slices.ContainsFunc(l, func(e entry) bool {
		if e.text[0] != word[0] {
			return false
		}
		first, _, _ := strings.Cut(e.text, "-")
		return hasStem(first, wanted)
	})
}

// hasStem looks at the prefix first, because stemming is slow.
func hasStem(word, wanted string) bool {
	return strings.HasPrefix(word, stemPrefix(wanted)) && stem(word) == wanted
}
