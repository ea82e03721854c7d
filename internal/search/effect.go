package search

import "cmp"

// effect is a set of things that a verb may do. Tools such as get_key and delete_key differ in
// little else.
type effect uint8

const (
	reads effect = 1 << iota
	writes
	deletes
)

// conflictsWith reports whether both effects are known, and have nothing in common.
func (e effect) conflictsWith(other effect) bool { return e != 0 && other != 0 && e&other == 0 }

// effectNamed returns the effect of the verbs in a section of the lexicon, or 0.
func effectNamed(section string) effect {
	switch section {
	case "Reading":
		return reads
	case "Writing":
		return writes
	case "Deleting":
		return deletes
	}
	return 0
}

// effects returns what each word of the index does, if it is a verb.
func (b *builder) effects(l lexicon) []effect {
	effects := make([]effect, len(b.words))
	for _, e := range l {
		if e.effect == 0 {
			continue
		}
		for _, spelling := range []string{e.text, e.text + "s"} {
			if number := b.number(spelling); number != 0 && !b.words[number].isStopWord {
				effects[number] |= e.effect
			}
		}
	}
	return effects
}

// effectOf returns the effect of the verbs in a tool's name, or else that of the first word of its
// description.
func (b *builder) effectOf(doc *document, effects []effect) (found effect) {
	for _, at := range b.tokens[doc.start:doc.end] {
		switch at.field() {
		case inName:
			found |= effects[at.word()]
		case inSummary:
			return cmp.Or(found, effects[at.word()])
		}
	}
	return found
}
