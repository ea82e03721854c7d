package search

import (
	"math"
	"sort"
)

// scoring is how well each document suits one query.
type scoring struct {
	query *query
	// postings are in the order of their documents.
	postings []posting
	scores   []float64
}

// closenessWeight returns what a match is worth. Past the loosest degree, that is 0.
func closenessWeight(how closeness) float64 {
	return [...]float64{1, inflectedWeight, synonymousWeight, relatedWeight, 0}[how]
}

// closenessStep returns what a match is worth beyond one of the next looser degree.
func closenessStep(how closeness) float64 { return closenessWeight(how) - closenessWeight(how+1) }

// saturated returns BM25's share of the most that a term can earn.
func saturated(count float32) float32 { return count / (count + saturation) }

// idf is BM25's inverse document frequency.
func (x *Index) idf(tools int32) float64 {
	return math.Log(1 + (float64(len(x.documents))-float64(tools)+0.5)/(float64(tools)+0.5))
}

// score is BM25F, summed over the degrees of closeness, so that a closer match earns all that a looser one does,
// and more. A document's server, name and verb then adjust it.
func (x *Index) score(q *query) *scoring {
	postings, nameFactors := x.match(q.terms)
	maxGains := x.maxGains(q.terms, postings)
	s := &scoring{query: q, postings: postings, scores: make([]float64, len(x.documents))}
	for i := range postings {
		p := &postings[i]
		for how, count := range p.counts {
			p.gain += maxGains[p.term][how] * saturated(count)
		}
		s.scores[p.document] += float64(p.gain)
	}
	bestGains := make([]float32, len(q.terms))
	for start, end := 0, 0; start < len(x.documents); start = end {
		for end < len(x.documents) && x.documents[end].server == x.documents[start].server {
			end++
		}
		count := 0
		for count < len(postings) && int(postings[count].document) < end {
			count++
		}
		bonus := serverScore(postings[:count], end-start, bestGains)
		postings = postings[count:]
		for i := start; i < end; i++ {
			if s.scores[i] > 0 {
				s.scores[i] = (s.scores[i] + bonus) * nameFactors[i] / x.documents[i].penalty(q)
			}
		}
	}
	return s
}

// serverScore returns what each tool gains from its server's postings: a share of the best gain for each term, and
// one of the average score. The first finds a server that has all that is asked for, and the second one that is
// about little else. bestGains is scratch space.
func serverScore(postings []posting, tools int, bestGains []float32) float64 {
	var best, sum float32
	clear(bestGains)
	for _, p := range postings {
		sum += p.gain
		best += max(0, p.gain-bestGains[p.term])
		bestGains[p.term] = max(p.gain, bestGains[p.term])
	}
	// Two more tools that match nothing keep a very small server from counting its one match twice.
	return serverBestBonus*float64(best) + serverAverageBonus*float64(sum)/float64(tools+2)
}

// penalty returns what a document's score is divided by.
func (doc *document) penalty(q *query) float64 {
	divisor := 1.0
	if q.effect.conflictsWith(doc.effect) {
		divisor *= 1 + conflictPenalty
	}
	if doc.isDeprecated {
		divisor *= 1 + deprecatedPenalty
	}
	return divisor
}

// maxGains returns the most that each term can earn at each degree of closeness.
func (x *Index) maxGains(terms []*term, postings []posting) [][closenessCount]float32 {
	tools := make([][closenessCount]int32, len(terms))
	for _, p := range postings {
		for how, count := range p.counts {
			if count > 0 {
				tools[p.term][how]++
			}
		}
	}
	gains := make([][closenessCount]float32, len(terms))
	for i, t := range terms {
		for how := range closenessCount {
			gains[i][how] = float32(t.weight * closenessStep(how) * x.idf(tools[i][how]))
		}
	}
	return gains
}

// postingsOf returns one document's postings.
func (s *scoring) postingsOf(position int) []posting {
	after := func(document int) int {
		return sort.Search(len(s.postings), func(i int) bool { return int(s.postings[i].document) > document })
	}
	return s.postings[after(position-1):after(position)]
}
