package search

import (
	"hash/maphash"
	"strings"
)

// vocabulary numbers words, from 1. It is a hash table of its own because
// looking words up in a map took a fifth of a search.
type vocabulary struct {
	words []word
	// buckets holds the first word of each chain.
	buckets []int32
	seed    maphash.Seed
	// byInitial groups the words' numbers by their first byte.
	byInitial [256][]int32
	// stems are found on first use, because stemming is slow.
	stems map[string]string
}

type word struct {
	text string
	// next continues the bucket's chain.
	next int32
	// documents counts those that hold the word. lastDocument is the latest one's index, plus 1.
	documents, lastDocument int32
	isStopWord              bool
}

func newVocabulary(expected int) vocabulary {
	const maxReserved = 1 << 13
	return vocabulary{
		words:   make([]word, 1, 1+min(expected, maxReserved)),
		buckets: make([]int32, 1+2*expected),
		seed:    maphash.MakeSeed(),
		stems:   map[string]string{},
	}
}

// link returns the link in a bucket's chain that holds a word's number, or the 0 that ends it.
func (v *vocabulary) link(spelling []byte) *int32 {
	link := &v.buckets[uint32(maphash.Bytes(v.seed, spelling))%uint32(len(v.buckets))]
	for *link != 0 && v.words[*link].text != string(spelling) {
		link = &v.words[*link].next
	}
	return link
}

// number returns a word's number, or 0 unless some tool uses exactly this word.
func (v *vocabulary) number(spelling string) int32 { return *v.link([]byte(spelling)) }

// intern returns a word's number, adding it if it is new.
func (v *vocabulary) intern(spelling []byte) int32 {
	link := v.link(spelling)
	if *link != 0 {
		return *link
	}
	number := int32(len(v.words))
	text := string(spelling)
	*link = number
	v.words = append(v.words, word{text: text, isStopWord: isStopWord(text)})
	v.byInitial[text[0]] = append(v.byInitial[text[0]], number)
	return number
}

func (v *vocabulary) stem(spelling string) string {
	if v.stems[spelling] == "" {
		v.stems[spelling] = stem(spelling)
	}
	return v.stems[spelling]
}

// inflections returns the words that share a stem with this one.
func (v *vocabulary) inflections(spelling string) (numbers []int32) {
	wanted := v.stem(spelling)
	start := stemPrefix(wanted)
	for _, number := range v.byInitial[spelling[0]] {
		other := v.words[number].text
		sharesStem := strings.HasPrefix(other, start) && v.stem(other) == wanted
		if sharesStem || other == spelling {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// abbreviations returns the words that this one abbreviates, or that abbreviate it.
func (v *vocabulary) abbreviations(spelling string) (numbers []int32) {
	const minAbbreviationLength = 4
	for _, number := range v.byInitial[spelling[0]] {
		short, long := v.words[number].text, spelling
		if len(short) > len(long) {
			short, long = long, short
		}
		if len(short) >= minAbbreviationLength && strings.HasPrefix(long, short) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
