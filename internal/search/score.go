package search

import (
	"math"
	"slices"
)

// posting says how often one document says one term. Each count is weighted by
// field, and includes the closer matches.
type posting struct {
	document, term int32
	counts         [closenessCount]float64
}

// termForm is a form, with the index of its term.
type termForm struct {
	form
	term int
}

// closenessWeight returns what a match is worth. Past the loosest degree, that is 0.
func closenessWeight(how closeness) float64 {
	return [...]float64{1, inflectedWeight, synonymousWeight, relatedWeight, 0}[how]
}

// idf is BM25's inverse document frequency.
func (x *Index) idf(tools int32) float64 {
	return math.Log(1 + (float64(len(x.documents))-float64(tools)+0.5)/(float64(tools)+0.5))
}

// score returns each document's score. It is BM25F, summed over the degrees of
// closeness, so that a closer match earns all that a looser one does, and more.
func (x *Index) score(q *query) []float64 {
	postings, coverage := x.match(q.terms)
	maxGains := x.maxGains(q.terms, postings)
	scores := make([]float64, len(x.documents))
	best := make([]float64, len(q.terms))
	for len(postings) > 0 {
		// A server's score is the sum, over the terms, of the best gain among its tools.
		first := int(postings[0].document)
		last, serverScore := first, 0.0
		clear(best)
		for len(postings) > 0 && x.documents[postings[0].document].server == x.documents[first].server {
			p := &postings[0]
			gain := 0.0
			for how, count := range p.counts {
				gain += maxGains[p.term][how] * count / (count + saturation)
			}
			scores[p.document] += gain
			if gain > best[p.term] {
				serverScore += gain - best[p.term]
				best[p.term] = gain
			}
			last, postings = int(p.document), postings[1:]
		}
		for i := first; i <= last; i++ {
			if scores[i] == 0 {
				continue
			}
			scores[i] = (scores[i] + serverBonus*serverScore) * (1 + coverageBonus*coverage[i])
			if q.effect.conflictsWith(x.documents[i].effect) {
				scores[i] /= 1 + conflictPenalty
			}
		}
	}
	return scores
}

// maxGains returns the most that each term can earn at each degree of closeness.
func (x *Index) maxGains(terms []*term, postings []posting) [][closenessCount]float64 {
	tools := make([][closenessCount]int32, len(terms))
	for _, p := range postings {
		for how, count := range p.counts {
			if count > 0 {
				tools[p.term][how]++
			}
		}
	}
	gains := make([][closenessCount]float64, len(terms))
	for i, t := range terms {
		for how := range closenessCount {
			step := closenessWeight(how) - closenessWeight(how+1)
			gains[i][how] = t.weight * step * x.idf(tools[i][how])
		}
	}
	return gains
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

// match finds the terms in each document, and the share of each name that they account for.
func (x *Index) match(terms []*term) (postings []posting, coverage []float64) {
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
	coverage = make([]float64, len(x.documents))
	for i := range x.documents {
		doc := &x.documents[i]
		tokens := x.tokens[doc.start:doc.end]
		m.matchDocument(i, doc, tokens)
		coverage[i] = x.nameCoverage(tokens, m.covered)
	}
	return m.postings, coverage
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
			count := fieldWeights[at.field()] / lengthNorm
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

// nameCoverage averages how well each word of a name is covered. Rare words count more.
func (x *Index) nameCoverage(name []token, covered []float64) float64 {
	if !slices.ContainsFunc(covered, func(degree float64) bool { return degree > 0 }) {
		return 0
	}
	part, whole := 0.0, math.SmallestNonzeroFloat64
	for i, degree := range covered {
		if w := x.words[name[i].word()]; !w.isStopWord {
			idf := x.idf(w.documents)
			part += degree * idf
			whole += idf
		}
	}
	return part / whole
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
