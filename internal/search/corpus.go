package search

import (
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// field is a part of a tool's definition.
type field uint8

const (
	inName field = iota
	inTitle
	inSummary // the first sentence of the description
	inDetail  // the rest of it
	inParameter
	inParameterText
	inServerName
	inServerText
	fieldCount
)

// maxServerTextLength bounds a text that is read again for each tool.
const maxServerTextLength = 300

// These say how much JSON usually holds one token, and one new word. They size the corpus in
// advance, since growing it costs time.
const bytesPerToken, bytesPerWord = 7, 64

// corpus holds the tools' text, with a number in place of each word.
type corpus struct {
	serverCount int
	documents   []document
	tokens      []token
	vocabulary
	// scratch is the buffer for the word that is being read.
	scratch []byte
	// tokenized holds the tokens of each text that addRepeated has seen.
	tokenized map[string][]token
}

// document is one tool.
type document struct {
	Hit
	// server is the index of its Server.
	server int
	// start and end delimit its tokens, of which the name's come first.
	start, end int
	// lengths counts the words in each field, without stop words.
	lengths [fieldCount]int32
}

// token is one occurrence of a word.
type token struct {
	word  int32
	field field
}

func readCorpus(servers []Server) *corpus {
	tools, size := 0, 0
	for _, server := range servers {
		for _, tool := range server.Tools {
			tools++
			size += len(tool.JSON)
		}
	}
	c := &corpus{
		serverCount: len(servers),
		documents:   make([]document, 0, tools),
		tokens:      make([]token, 0, size/bytesPerToken),
		vocabulary:  newVocabulary(size / bytesPerWord),
		tokenized:   make(map[string][]token, tools),
	}
	for i, server := range servers {
		for _, tool := range server.Tools {
			c.documents = append(c.documents, document{Hit: Hit{server.Name, tool}, server: i, start: len(c.tokens)})
			c.add(inName, tool.Name)
			c.addDefinition(rawjson.Parse(tool.JSON).Raw)
			c.add(inServerName, server.Name)
			c.add(inServerText, text.Clip(server.Description, maxServerTextLength))
		}
	}
	return c
}

// add appends text to the latest document.
func (c *corpus) add(in field, s string) {
	start := len(c.tokens)
	for s != "" {
		c.scratch, s = cutWord(c.scratch[:0], s)
		if len(c.scratch) == 0 {
			break
		}
		c.tokens = append(c.tokens, token{c.intern(c.scratch), in})
	}
	c.count(in, start)
}

// addRepeated is add for a text that many tools may share, as those of an API do. It splits each
// such text only once.
func (c *corpus) addRepeated(in field, s string) {
	start := len(c.tokens)
	if known := c.tokenized[s]; len(known) > 0 && known[0].field == in {
		c.tokens = append(c.tokens, known...)
		c.count(in, start)
		return
	}
	c.add(in, s)
	c.tokenized[s] = c.tokens[start:]
}

// count adds the tokens from start on to the latest document's lengths, and to their words' counts.
func (c *corpus) count(in field, start int) {
	current := int32(len(c.documents))
	doc := &c.documents[current-1]
	for _, added := range c.tokens[start:] {
		w := &c.words[added.word]
		if w.lastDocument != current {
			w.documents++
			w.lastDocument = current
		}
		if !w.isStopWord {
			doc.lengths[in]++
		}
	}
	doc.end = len(c.tokens)
}
