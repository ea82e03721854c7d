package search

import (
	"math"
	"slices"
)

// posting says how often one document says one term. Each count is weighted by
// field, and includes the closer matches.
type posting struct {
	document, term int32
	counts         [closenessCount]float32
	// gain is what the document earns by it.
	gain float32
}

// termForm is a form, with the index of its term.
type termForm struct {
	form
	term int
}

// matcher finds a query's terms in one document after another.
type matcher struct {
	// forms lists, in the order of the terms, the forms that start with one word. formsOfWord holds each
	// word's index in it. That is 0, an empty list, for most.
	forms          [][]termForm
	formsOfWord    []int32
	averageLengths [fieldCount]float64

	postings []posting
	// latestPosting holds each term's latest index in postings, plus 1.
	latestPosting []int
	// covered says, for each word of the current name, what its best match is worth.
	covered []float64
}

// match finds the terms in each document, and returns the nameFactor of each that has one of them.
func (x *Index) match(terms []*term) (postings []posting, nameFactors []float64) {
	m := matcher{
		forms:          make([][]termForm, 1),
		formsOfWord:    make([]int32, len(x.words)),
		averageLengths: x.averageLengths(),
		postings:       make([]posting, 0, 4*len(x.documents)),
		latestPosting:  make([]int, len(terms)),
	}
	for i, t := range terms {
		slices.SortStableFunc(t.forms, func(a, b form) int { return int(a.closeness) - int(b.closeness) })
		for _, f := range t.forms {
			for _, number := range f.words[0] {
				if m.formsOfWord[number] == 0 {
					m.formsOfWord[number] = int32(len(m.forms))
					m.forms = append(m.forms, nil)
				}
				list := &m.forms[m.formsOfWord[number]]
				*list = append(*list, termForm{form: f, term: i})
			}
		}
	}
	nameFactors = make([]float64, len(x.documents))
	for i := range x.documents {
		doc := &x.documents[i]
		tokens := x.tokens[doc.start:doc.end]
		before := len(m.postings)
		if m.matchDocument(i, doc, tokens); len(m.postings) > before {
			nameFactors[i] = x.nameFactor(doc, m.covered)
		}
	}
	return m.postings, nameFactors
}

// matchDocument adds a posting for each term that the document has, and fills in covered.
func (m *matcher) matchDocument(index int, doc *document, tokens []token) {
	firstPosting := len(m.postings)
	m.covered = m.covered[:0]
	for len(m.covered) < len(tokens) && tokens[len(m.covered)].field() == inName {
		m.covered = append(m.covered, 0)
	}
	for i, at := range tokens {
		list := m.formsOfWord[at.word()]
		if list == 0 {
			continue
		}
		countedTerm := -1 // At one position, only the closest form of each term counts.
		for _, f := range m.forms[list] {
			if f.term == countedTerm || !f.starts(tokens[i:]) {
				continue
			}
			countedTerm = f.term
			if m.latestPosting[f.term] <= firstPosting {
				m.postings = append(m.postings, posting{document: int32(index), term: int32(f.term)})
				m.latestPosting[f.term] = len(m.postings)
			}
			lengthNorm := 1 - lengthBias + lengthBias*float64(doc.lengths[at.field()])/m.averageLengths[at.field()]
			count := float32(fieldWeights[at.field()] / lengthNorm)
			for how := f.closeness; how < closenessCount; how++ {
				m.postings[m.latestPosting[f.term]-1].counts[how] += count
			}
			if at.field() == inName {
				for j := i; j < i+len(f.words); j++ {
					m.covered[j] = max(m.covered[j], closenessWeight(f.closeness))
				}
			}
		}
	}
}

// starts reports whether tokens begin with the form, within one field. The caller has matched the
// first word.
func (f form) starts(tokens []token) bool {
	if len(tokens) < len(f.words) {
		return false
	}
	for i := 1; i < len(f.words); i++ {
		if tokens[i].field() != tokens[0].field() || !slices.Contains(f.words[i], tokens[i].word()) {
			return false
		}
	}
	return true
}

// nameFactor rewards the share of a name that is covered. Rare words count more, and those that name the server
// do not count.
func (x *Index) nameFactor(doc *document, covered []float64) float64 {
	part, whole := 0.0, math.SmallestNonzeroFloat64
	for i, degree := range covered {
		isServerWord := doc.serverWords>>i&1 != 0
		if w := x.words[x.tokens[int(doc.start)+i].word()]; !w.isStopWord && !isServerWord {
			idf := x.idf(w.documents)
			part += degree * idf
			whole += idf
		}
	}
	return 1 + coverageBonus*part/whole
}

// averageLengths returns the mean length of each field, over the documents that have it.
func (x *Index) averageLengths() (average [fieldCount]float64) {
	for in := range fieldCount {
		sum, count := 1.0, 1.0
		for i := range x.documents {
			if length := x.documents[i].lengths[in]; length > 0 {
				sum += float64(length)
				count++
			}
		}
		average[in] = sum / count
	}
	return average
}
