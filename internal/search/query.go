package search

import (
	"strings"
	"unicode/utf8"

	"mcp-cli/internal/text"
)

// maxQueryLength, in characters, keeps the work for each tool bounded.
const maxQueryLength = 1000

// closeness says how a tool's word relates to the query's.
type closeness uint8

const (
	exact closeness = iota
	inflected
	synonymous
	related
	closenessCount
)

// term is one thing that a query asks for.
type term struct {
	weight float64
	forms  []form
	// isPair is set for two words that only happen to be neighbours.
	isPair bool
	// isVerb is set for a verb that reads, writes or deletes.
	isVerb bool
}

// form is one way to say a term: a run of words. Each position lists the numbers of the words that
// may stand there.
type form struct {
	words     [][]int32
	closeness closeness
}

// query is a task, in the words of one index.
type query struct {
	terms []*term
	// effect is that of the task's first verb.
	effect effect

	index   *Index
	lexicon lexicon
	// byText finds a term by its words, joined by spaces.
	byText map[string]*term
	// inflections caches the index's inflections of each word, and stems its stem, since stemming is slow.
	inflections map[string][]int32
	stems       map[string]string
}

// readQuery makes terms of each word of a task, each pair of neighbours, and each phrase that the
// lexicon has.
func (x *Index) readQuery(task string) *query {
	q := &query{
		index: x, lexicon: readLexicon(),
		byText: map[string]*term{}, inflections: map[string][]int32{}, stems: map[string]string{},
	}
	words, weights := q.readWords(task)
	stems := make([]string, len(words))
	for i, word := range words {
		stems[i] = q.stem(word)
	}
	entryEnd := 0
	for i, word := range words {
		// A stop word or an ideograph inside one entry does not start another.
		if i >= entryEnd || wordWeight(word) == 1 {
			if senses, length := q.lexicon.longestMatch(stems[i:]); length > 0 {
				q.addEntry(weights[i], words[i:i+length], senses)
				entryEnd = max(entryEnd, i+length)
				if length > 1 && word[0] < utf8.RuneSelf { // A phrase such as "log in" means more than its words.
					for j := range length {
						weights[i+j] *= phrasePartWeight
					}
				}
			}
		}
		q.addWord(weights[i], word)
		if i > 0 {
			q.addPair(min(weights[i-1], weights[i]), words[i-1], word)
		}
	}
	return q
}

// readWords returns the words of a task, corrected, with what each counts for. It adds a term for the kind of each
// value.
func (q *query) readWords(task string) (words []string, weights []float64) {
	for chunk := range strings.FieldsSeq(text.Clip(task, maxQueryLength)) {
		kind := kindOfValue(chunk)
		if kind != "" {
			q.term(kindWeight, kind)
		}
		for _, word := range split(chunk) {
			weight := 1.0
			if kind != "" {
				weight = valueWeight
			} else if corrected := q.correctSpelling(word); corrected != word {
				word = corrected
				weight = correctedWeight
			} else if isFiller(word) {
				weight = fillerWeight
			}
			words = append(words, word)
			weights = append(weights, weight)
		}
	}
	return words, weights
}

// term returns the term for a run of words, adding it if it is new.
func (q *query) term(weight float64, words ...string) *term {
	key := strings.Join(words, " ")
	t := q.byText[key]
	if t == nil {
		t = &term{isPair: len(words) > 1} // addEntry corrects this for a phrase.
		q.terms = append(q.terms, t)
		q.byText[key] = t
		var same [][]int32
		for _, word := range words {
			if number := q.index.number(word); number != 0 {
				same = append(same, []int32{number})
			}
		}
		if len(same) == len(words) {
			t.forms = []form{{words: same, closeness: exact}}
		}
		q.addForm(t, inflected, words...)
	}
	t.weight = max(t.weight, weight)
	return t
}

// addForm lets t be said in these words, however inflected, if the index has them.
func (q *query) addForm(t *term, how closeness, words ...string) {
	f := form{closeness: how}
	for _, word := range words {
		numbers := q.inflect(word)
		if len(numbers) == 0 {
			return
		}
		f.words = append(f.words, numbers)
	}
	t.forms = append(t.forms, f)
}

// inflect returns the index's words that share a stem with this one.
func (q *query) inflect(word string) []int32 {
	numbers, found := q.inflections[word]
	if found {
		return numbers
	}
	if same := q.index.number(word); same != 0 {
		numbers = append(numbers, same)
	}
	wanted := q.stem(word)
	for _, number := range q.index.startingWith(stemPrefix(wanted)) {
		if other := q.index.spelling(number); other != word && q.stem(other) == wanted {
			numbers = append(numbers, number)
		}
	}
	q.inflections[word] = numbers
	return numbers
}

func (q *query) stem(word string) string {
	if q.stems[word] == "" {
		q.stems[word] = stem(word)
	}
	return q.stems[word]
}

// wordWeight returns 1 for an ordinary word, and less for one that says little alone.
func wordWeight(word string) float64 {
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case isStopWord(word):
		return stopWordWeight
	case isIdeograph(first):
		return ideographWeight
	}
	return 1
}

// addWord adds the term for one word. It also finds "web page" for "webpage", "wikipedia" for
// "wiki", and "unpin" for "remove a pin".
func (q *query) addWord(weight float64, word string) {
	const minPartLength, maxCompoundLength = 2, 40
	t := q.term(weight*wordWeight(word), word)
	for i := minPartLength; i <= len(word)-minPartLength && len(word) <= maxCompoundLength; i++ {
		if q.index.number(word[:i]) != 0 {
			q.addForm(t, inflected, word[:i], word[i:])
		}
	}
	if numbers := q.index.abbreviations(word); len(numbers) > 0 && wordWeight(word) == 1 {
		t.forms = append(t.forms, form{words: [][]int32{numbers}, closeness: synonymous})
	}
	if q.effect == deletes && q.index.number("un"+word) != 0 {
		q.addForm(t, exact, "un"+word)
		q.term(weight, "un"+word)
	}
}

// addPair rewards neighbours that stay together, and finds "webpage" for "web page".
func (q *query) addPair(weight float64, first, second string) {
	if !isStopWord(first) {
		q.addForm(q.term(0, first), inflected, first+second)
		q.addForm(q.term(0, second), inflected, first+second)
	}
	if isStopWord(second) {
		return
	}
	givesDirection := first == "to" || first == "from"
	if isStopWord(first) && !givesDirection {
		return
	}
	if wordWeight(first) == ideographWeight && wordWeight(second) == ideographWeight {
		q.term(weight*ideographPairWeight, first, second)
	} else {
		q.term(weight*pairWeight, first, second)
	}
}

// addEntry adds words that the lexicon has, in each of their senses.
func (q *query) addEntry(weight float64, words []string, senses []*sense) {
	isEnglish := words[0][0] < utf8.RuneSelf
	if isEnglish && len(words) == 1 && isStopWord(words[0]) {
		weight *= questionWeight // The stop words in the lexicon are those such as "where".
	}
	t := q.term(weight, words...)
	t.isPair = false
	for _, s := range senses {
		t.isVerb = t.isVerb || s.effect != 0
		if q.effect == 0 {
			q.effect = s.effect
		}
		// A line starts with the English word that its Chinese and Japanese ones translate.
		synonyms := strings.Fields(s.synonyms)
		isTranslated := isEnglish && len(words) == 1 && q.stem(words[0]) == q.stem(synonyms[0])
		for i, synonym := range synonyms {
			how := synonymous
			switch {
			case !isEnglish && i == 0:
				how = exact
			case isTranslated && synonym[0] >= utf8.RuneSelf:
				how = inflected
			}
			q.addForm(t, how, split(synonym)...)
		}
		for other := range strings.FieldsSeq(s.related) {
			q.addForm(t, related, split(other)...)
		}
	}
}
