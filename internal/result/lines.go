package result

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// chooseLines returns the lines within the range that match the pattern, numbered as grep -n does.
// If isBrief is set, a long line gives way to what surrounds its matches.
func (s Selector) chooseLines(text string, isBrief bool) string {
	const maxLineSize = 400
	var out strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		if number++; number > s.last {
			break
		}
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if number < s.first || s.pattern != nil && !s.pattern.MatchString(line) {
			continue
		}
		if isBrief && len(line) > maxLineSize {
			line = s.aroundMatches(line)
		}
		out.WriteString(strconv.Itoa(number) + ":")
		out.WriteString(line)
		out.WriteByte('\n')
	}
	return out.String()
}

// aroundMatches returns the first matches in a line, each with a little of what surrounds it.
func (s Selector) aroundMatches(line string) string {
	const maxMatches, margin, maxMatchSize = 20, 100, 200
	var out strings.Builder
	shownTo := 0
	for _, match := range s.pattern.FindAllStringIndex(line, maxMatches) {
		from := max(match[0]-margin, shownTo)
		to := min(min(match[1], match[0]+maxMatchSize)+margin, len(line))
		if from > shownTo {
			out.WriteString(" … ")
		}
		out.WriteString(line[from:max(from, to)])
		shownTo = max(from, to)
	}
	if shownTo < len(line) {
		out.WriteString(" …")
	}
	return strings.ToValidUTF8(out.String(), "")
}

func countLines(text string) int {
	count := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		count++
	}
	return count
}

// excerpt is a long text, split where its middle is left out.
type excerpt struct {
	start, middle, end string
	// skipped is a part of the middle that is only counted.
	skipped gap
}

// newExcerpt keeps at most size bytes of a longer text, two thirds of them from its start. It cuts between lines
// unless that would lose over half of a part.
func newExcerpt(text string, size int) excerpt {
	from, to := size*2/3, len(text)-size/3
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	for to < len(text) && !utf8.RuneStart(text[to]) {
		to++
	}
	if lineEnd := strings.LastIndexByte(text[:from], '\n'); lineEnd >= from/2 {
		from = lineEnd + 1
	}
	if lineEnd := strings.IndexByte(text[to-1:], '\n'); lineEnd >= 0 && lineEnd <= size/6 {
		to += lineEnd
	}
	return excerpt{start: text[:from], middle: text[from:to], end: text[to:]}
}

// firstOmitted returns the number of the first line that is not shown whole.
func (e excerpt) firstOmitted() int { return strings.Count(e.start, "\n") + 1 }

func (e excerpt) String() string {
	first := e.firstOmitted()
	last := first + countLines(e.middle) + e.skipped.lineEnds - 1
	lines := first - 1 + strings.Count(e.middle, "\n") + e.skipped.lineEnds + countLines(e.end)
	size := len(e.middle) + e.skipped.bytes
	out := e.start
	if out != "" && !strings.HasSuffix(out, "\n") {
		out += "\n"
	}
	if lines = max(lines, last); lines == 1 {
		out += fmt.Sprintf("… 1 line in all; %d bytes of it are left out …\n", size)
	} else {
		omitted := formatRange(first, last)
		out += fmt.Sprintf("… %d lines in all; %d bytes are left out, in lines %s …\n", lines, size, omitted)
	}
	return out + e.end
}
