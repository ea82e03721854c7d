package search

import (
	"math/bits"
	"slices"
	"strings"
)

// markServerWords marks the words in the names of one server's tools that only say whose tools they are: those of
// the server's own name, and a prefix that all have, as in browser_click and browser_type.
func (b *builder) markServerWords(documents []document, server string) {
	const minToolsForPrefix = 3
	if len(documents) == 0 {
		return
	}
	var prefix []token
	if len(documents) >= minToolsForPrefix {
		prefix = b.nameOf(&documents[0])
	}
	for i := range documents {
		name, shared := b.nameOf(&documents[i]), 0
		for shared < min(len(prefix), len(name)-1) && name[shared] == prefix[shared] {
			shared++
		}
		prefix = prefix[:shared]
	}
	serverWords := split(server)
	for i, word := range serverWords {
		serverWords[i] = singular(word)
	}
	for i := range documents {
		doc := &documents[i]
		name := b.nameOf(doc)
		for j, at := range name {
			if j < len(prefix) || slices.Contains(serverWords, singular(b.texts[at.word()])) {
				doc.serverWords |= 1 << j
			}
		}
		if bits.OnesCount16(doc.serverWords) == len(name) { // A tool may be named after its server.
			doc.serverWords = 0
		}
	}
}

// singular stands in for stem, which is too slow for every name.
func singular(word string) string { return strings.TrimSuffix(word, "s") }

// nameOf returns the tokens of a document's name.
func (x *Index) nameOf(doc *document) []token {
	tokens := x.tokens[doc.start:doc.end]
	for i, at := range tokens {
		if at.field() != inName {
			return tokens[:i]
		}
	}
	return tokens
}
