package result

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"mcp-cli/internal/outline"
)

// nextAfter returns the start of the note for a part that is not shown whole, and a query for some more of it.
func (l Limit) nextAfter(c *Content, asked Query, p part) (lead string, next Query) {
	const maxRepeated = 100
	value := p.asJSON()
	isRepeatable := len(asked.JQ)+len(asked.Grep) <= maxRepeated && !strings.ContainsAny(asked.JQ+asked.Grep, "#\r\n")
	start := ""
	if !asked.Outline {
		start = l.shownStart(p.text)
	}
	asked.Outline = false
	switch {
	case !isRepeatable:
	case value != "" && !p.isFiltered:
		asked.JQ = outline.Example(value)
		return "Stored whole. Filter it", asked
	case value != "" && len(p.values) > 1:
		asked.JQ = "limit(3; " + asked.JQ + ")"
		return "Stored. Ask for less", asked
	case value != "" && value == p.values[0]:
		asked.JQ += " | " + outline.Example(value)
		return "Stored. Ask for less", asked
	case value != "":
		asked.JQ += " | fromjson? | " + outline.Example(value)
		return "Stored. Ask for less", asked
	case !asked.Selects() && c.Value() != "":
		return "Stored whole, with structured data. For its shape", Query{Outline: true}
	default:
		lead = "Stored whole. Use --outline or --grep, or read on"
		if asked.Selects() && start != "" { // In a pipeline, this note is all that tells of the cut.
			lead = "Some of these lines are left out. Pipe all with --raw, or read on"
		}
		if next, found := l.nextLines(asked, p, start); found {
			return lead, next
		}
		if !asked.Selects() {
			return lead, l.nextCharacters(p.text, start)
		}
	}
	return "Stored whole. For its shape", Query{OfJSON: asked.OfJSON, Outline: true}
}

// shownStart returns the start of a text that its excerpt shows, if it gets one.
func (l Limit) shownStart(text string) string {
	if !l.ForAgent || l.allows(len(text)) {
		return ""
	}
	return l.excerpt(text).start
}

// pageSize is how much text a suggested query asks for.
func (l Limit) pageSize() int {
	if l.MaxText == 0 {
		return DefaultAgentLimit
	}
	return l.MaxText
}

// nextLines returns the query for the first lines after the shown start. It reports false if not even one fits.
func (l Limit) nextLines(asked Query, p part, start string) (_ Query, found bool) {
	const numberSize = len("1000000:")
	start = start[:strings.LastIndexByte(start, '\n')+1]
	first, last, room := 0, strings.Count(start, "\n"), l.pageSize()
	for line := range strings.Lines(p.text[len(start):]) {
		if room -= len(line) + numberSize; room < 0 {
			break
		}
		last++
		if asked.choosesLines() { // The line starts with its number.
			digits, _, _ := strings.Cut(line, ":")
			last, _ = strconv.Atoi(digits)
		}
		if first == 0 {
			first = last
		}
	}
	asked.Lines = formatRange(first, last)
	return asked, first > 0
}

// nextCharacters returns the filter for the first characters after the shown start.
func (l Limit) nextCharacters(text, start string) Query {
	from := utf8.RuneCountInString(start)
	page := text[len(start):min(len(text), len(start)+l.pageSize()*9/10)]
	return Query{JQ: fmt.Sprintf(".[%d:%d]", from, from+utf8.RuneCountInString(page))}
}
