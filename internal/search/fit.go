package search

// fit returns how much of what the task is about a document says, from 0 to about 1. It does not weigh words by how
// rare they are, so it means the same in a catalog of any size.
func (s *scoring) fit(position int) float64 {
	asked, said := 0.0, 0.0
	for _, t := range s.query.terms {
		asked += t.topicWeight()
	}
	if asked == 0 {
		return 1
	}
	for _, p := range s.postingsOf(position) {
		for how, count := range p.counts {
			said += s.query.terms[p.term].topicWeight() * closenessStep(closeness(how)) * float64(saturated(count))
		}
	}
	return said / min(asked, enoughTopics)
}

// topicWeight is 0 for a term that says nothing of the task's subject. Any catalog has verbs such as "get".
func (t *term) topicWeight() float64 {
	if t.isVerb || t.isPair || t.weight <= max(stopWordWeight, ideographWeight) {
		return 0
	}
	return t.weight
}
