package search

import (
	"math"
	"slices"
)

// posting says how often one document says one term. Each count is weighted by
// field, and includes the closer matches.
type posting struct {
	document, term int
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
func (c *corpus) idf(tools int32) float64 {
	return math.Log(1 + (float64(len(c.documents))-float64(tools)+0.5)/(float64(tools)+0.5))
}

// score returns each document's score. It is BM25F, summed over the degrees of
// closeness, so that a closer match earns all that a looser one does, and more.
func (c *corpus) score(q *query) []float64 {
	postings, coverage := c.match(q.terms)
	maxGains := c.maxGains(q.terms, postings)
	scores := make([]float64, len(c.documents))
	// A server's score is the sum, over the terms, of the best gain among its tools.
	serverScores := make([]float64, c.serverCount)
	bestGains := make([]float64, c.serverCount*len(q.terms)) // by server, then term
	for _, p := range postings {
		gain := 0.0
		for how, count := range p.counts {
			gain += maxGains[p.term][how] * count / (count + saturation)
		}
		scores[p.document] += gain
		server := c.documents[p.document].server
		if best := &bestGains[server*len(q.terms)+p.term]; gain > *best {
			serverScores[server] += gain - *best
			*best = gain
		}
	}
	effects := c.effects(q.lexicon)
	for i := range scores {
		if scores[i] == 0 {
			continue
		}
		doc := &c.documents[i]
		scores[i] = (scores[i] + serverBonus*serverScores[doc.server]) * (1 + coverageBonus*coverage[i])
		if q.effect.conflictsWith(c.effectOf(doc, effects)) {
			scores[i] /= 1 + conflictPenalty
		}
	}
	return scores
}

// maxGains returns the most that each term can earn at each degree of closeness.
func (c *corpus) maxGains(terms []*term, postings []posting) [][closenessCount]float64 {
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
			gains[i][how] = t.weight * step * c.idf(tools[i][how])
		}
	}
	return gains
}

// matcher finds a query's terms in one document after another.
type matcher struct {
	// formsByFirstWord lists, in the order of the terms, the forms that start with each word.
	formsByFirstWord map[int32][]termForm
	// startsForm tells the few words that are in that map, and is quicker to ask.
	startsForm     []bool
	averageLengths [fieldCount]float64

	postings []posting
	// latestPosting holds each term's latest index in postings, plus 1.
	latestPosting []int
	// covered says, for each word of the current name, what its best match is worth.
	covered []float64
}

// match finds the terms in each document, and the share of each name that they account for.
func (c *corpus) match(terms []*term) (postings []posting, coverage []float64) {
	m := matcher{
		formsByFirstWord: map[int32][]termForm{},
		startsForm:       make([]bool, len(c.words)),
		averageLengths:   c.averageLengths(),
		postings:         make([]posting, 0, 2*len(c.documents)),
		latestPosting:    make([]int, len(terms)),
	}
	for i, t := range terms {
		slices.SortStableFunc(t.forms, func(a, b form) int { return int(a.closeness) - int(b.closeness) })
		for _, f := range t.forms {
			for _, number := range f.words[0] {
				m.formsByFirstWord[number] = append(m.formsByFirstWord[number], termForm{form: f, term: i})
				m.startsForm[number] = true
			}
		}
	}
	coverage = make([]float64, len(c.documents))
	for i := range c.documents {
		doc := &c.documents[i]
		tokens := c.tokens[doc.start:doc.end]
		m.matchDocument(i, doc, tokens)
		coverage[i] = c.nameCoverage(tokens, m.covered)
	}
	return m.postings, coverage
}

// matchDocument adds a posting for each term that the document has, and fills in covered.
func (m *matcher) matchDocument(index int, doc *document, tokens []token) {
	firstPosting := len(m.postings)
	m.covered = m.covered[:0]
	for len(m.covered) < len(tokens) && tokens[len(m.covered)].field == inName {
		m.covered = append(m.covered, 0)
	}
	for i, at := range tokens {
		if !m.startsForm[at.word] {
			continue
		}
		countedTerm := -1 // At one position, only the closest form of each term counts.
		for _, f := range m.formsByFirstWord[at.word] {
			if f.term == countedTerm || !f.starts(tokens[i:]) {
				continue
			}
			countedTerm = f.term
			if m.latestPosting[f.term] <= firstPosting {
				m.postings = append(m.postings, posting{document: index, term: f.term})
				m.latestPosting[f.term] = len(m.postings)
			}
			lengthNorm := 1 - lengthBias + lengthBias*float64(doc.lengths[at.field])/m.averageLengths[at.field]
			count := fieldWeights[at.field] / lengthNorm
			for how := f.closeness; how < closenessCount; how++ {
				m.postings[m.latestPosting[f.term]-1].counts[how] += count
			}
			if at.field == inName {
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
		if tokens[i].field != tokens[0].field || !slices.Contains(f.words[i], tokens[i].word) {
			return false
		}
	}
	return true
}

// nameCoverage averages how well each word of a name is covered. Rare words count more.
func (c *corpus) nameCoverage(name []token, covered []float64) float64 {
	part, whole := 0.0, math.SmallestNonzeroFloat64
	for i, degree := range covered {
		if w := c.words[name[i].word]; !w.isStopWord {
			idf := c.idf(w.documents)
			part += degree * idf
			whole += idf
		}
	}
	return part / whole
}

// averageLengths returns the mean length of each field, over the documents that have it.
func (c *corpus) averageLengths() (average [fieldCount]float64) {
	for in := range fieldCount {
		sum, count := 1.0, 1.0
		for i := range c.documents {
			if length := c.documents[i].lengths[in]; length > 0 {
				sum += float64(length)
				count++
			}
		}
		average[in] = sum / count
	}
	return average
}
