package search

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// maxServerTextLength bounds a text that is indexed again for each tool.
const maxServerTextLength = 300

// These say how much text usually holds one token, and one new word. They size the tables in
// advance, since growing them costs time.
const bytesPerToken, bytesPerWord = 7, 64

// IndexTools returns the index of the servers' tools.
func IndexTools(servers []Server) *Index {
	tools, size := 0, 0
	for _, server := range servers {
		for _, tool := range server.Tools {
			tools++
			size += len(tool.JSON)
		}
	}
	b := newBuilder(tools, size)
	for i, server := range servers {
		for _, tool := range server.Tools {
			b.startDocument(i, tool.Name)
			b.addDefinition(rawjson.Parse(tool.JSON).Raw)
			b.add(inServerName, server.Name)
			b.addRepeated(inServerText, text.Clip(server.Description, maxServerTextLength))
			b.addRepeated(inInstructions, text.Clip(server.Instructions, maxServerTextLength))
		}
		b.markServerWords(b.documents[len(b.documents)-len(server.Tools):], server.Name)
	}
	return b.finish()
}

// IndexEntries returns the index of entries that have nothing to do with each other.
func IndexEntries(entries []Entry) *Index {
	size := 0
	for _, e := range entries {
		size += len(e.Name) + len(e.Title) + len(e.Description) + len(e.Keywords)
	}
	b := newBuilder(len(entries), size)
	for i, e := range entries {
		b.startDocument(i, e.Name)
		b.add(inTitle, e.Title)
		b.addDescription(e.Description)
		b.add(inParameter, e.Keywords)
	}
	return b.finish()
}

// builder fills an index, one document after another.
type builder struct {
	Index
	numbers map[string]int32
	// texts holds the spelling of each word, and lastDocument the count of documents when it was last seen.
	texts        []string
	lastDocument []int32
	// scratch is the buffer for the word that is being read.
	scratch []byte
	// tokenized holds the tokens of each text that addRepeated has seen.
	tokenized map[string][]token
}

func newBuilder(documents, size int) *builder {
	const maxReservedWords = 1 << 12
	b := &builder{
		numbers:   make(map[string]int32, min(size/bytesPerWord, maxReservedWords)),
		texts:     []string{""}, // No word has the number 0.
		tokenized: map[string][]token{},
	}
	b.documents = make([]document, 0, documents)
	b.tokens = make([]token, 0, size/bytesPerToken)
	b.words, b.lastDocument = make([]word, 1), make([]int32, 1)
	return b
}

func (b *builder) startDocument(server int, name string) {
	b.documents = append(b.documents, document{server: int32(server), start: int32(len(b.tokens))})
	b.add(inName, name)
}

// add appends text to the latest document.
func (b *builder) add(in field, s string) {
	start := len(b.tokens)
	for s != "" {
		b.scratch, s = cutWord(b.scratch[:0], s)
		if len(b.scratch) == 0 {
			break
		}
		b.tokens = append(b.tokens, newToken(b.intern(b.scratch), in))
	}
	b.count(in, start)
}

// addRepeated is add for a text that many tools may share, as those of an API do. It splits each
// such text only once.
func (b *builder) addRepeated(in field, s string) {
	start := len(b.tokens)
	if known := b.tokenized[s]; len(known) > 0 && known[0].field() == in {
		b.tokens = append(b.tokens, known...)
		b.count(in, start)
		return
	}
	b.add(in, s)
	b.tokenized[s] = b.tokens[start:]
}

// intern returns a word's number, adding it if it is new.
func (b *builder) intern(spelling []byte) int32 {
	if number, found := b.numbers[string(spelling)]; found {
		return number
	}
	number, text := int32(len(b.words)), string(spelling)
	b.numbers[text] = number
	first, _ := utf8.DecodeRuneInString(text)
	b.words = append(b.words, word{
		end: b.words[number-1].end + int32(len(text)), isStopWord: isStopWord(text), isIdeograph: isIdeograph(first),
	})
	b.texts, b.lastDocument = append(b.texts, text), append(b.lastDocument, 0)
	return number
}

// count adds the tokens from start on to the latest document's lengths, and to their words' counts.
func (b *builder) count(in field, start int) {
	current := int32(len(b.documents))
	doc := &b.documents[current-1]
	words, ideographs := int(doc.lengths[in]), 0
	for _, added := range b.tokens[start:] {
		w := &b.words[added.word()]
		if b.lastDocument[added.word()] != current {
			w.documents++
			b.lastDocument[added.word()] = current
		}
		switch {
		case w.isStopWord:
		case w.isIdeograph:
			ideographs++
		default:
			words++
		}
	}
	// Most Chinese words have two characters. Counting each would make such a description seem twice as long.
	doc.lengths[in] = uint16(min(words+(ideographs+1)/2, math.MaxUint16))
	doc.end = int32(len(b.tokens))
}

func (b *builder) finish() *Index {
	b.spellings = strings.Join(b.texts, "")
	b.sorted = make([]int32, len(b.words)-1)
	for i := range b.sorted {
		b.sorted[i] = int32(i + 1)
	}
	slices.SortFunc(b.sorted, func(m, n int32) int { return strings.Compare(b.texts[m], b.texts[n]) })
	effects := b.effects(readLexicon())
	for i := range b.documents {
		b.documents[i].effect = b.effectOf(&b.documents[i], effects)
	}
	return new(b.Index)
}
