package outline

import (
	"cmp"
	"fmt"
	"strings"

	"mcp-cli/internal/text"
)

// OfText returns the outline of text that is no JSON: its size, and some lines with their numbers. Those are the
// files of a diff, its headings, the first line of each kind in a log, or else evenly spaced.
func OfText(subject, content string) string {
	const minHeadings, maxHeadings, maxOthers, maxLineSize = 3, 40, 12, 140
	files, headings, others := sampler{size: maxHeadings}, sampler{size: maxHeadings}, sampler{size: maxOthers}
	kinds, number := lineKinds{counts: map[string]int{}}, 0
	for line := range strings.Lines(content) {
		number++
		file, startsFile := strings.CutPrefix(line, "diff --git ")
		line = strings.TrimSpace(line[:min(len(line), 4*maxLineSize)])
		if line == "" {
			continue
		}
		others.add(numberedLine{number, line})
		kinds.add(numberedLine{number, line})
		if startsFile {
			_, newName, _ := strings.Cut(file, " b/")
			files.add(numberedLine{number, "diff " + strings.TrimSpace(cmp.Or(newName, file))})
		}
		if startsFile || isHeading(line, files.count > 0) {
			headings.add(numberedLine{number, line})
		}
	}

	shown, chosen := others.kept, "some lines"
	switch {
	case files.count >= minHeadings:
		shown, chosen = files.kept, files.share("files")
	case headings.count >= minHeadings:
		shown, chosen = headings.kept, headings.share("headings")
	case len(kinds.first) <= maxKinds && len(kinds.first) > 1 && others.count > maxOthers:
		shown, chosen = kinds.withCounts(), "the first line of each kind"
	}
	out := fmt.Sprintf("Outline of %s (%s, %s), which is text and no JSON; %s:\n",
		subject, text.Size(int64(len(content))), countLines(number), chosen)
	for i, line := range shown {
		room := min((MaxSize-len(out))/(len(shown)-i), maxLineSize)
		out += clipBytes(fmt.Sprintf("%d:%s", line.number, text.EscapeControls(line.text)), room-1) + "\n"
	}
	return out
}

type numberedLine struct {
	number int
	text   string
}

// sampler keeps at most size evenly spaced lines, of however many.
type sampler struct {
	size, count int
	// halvings is how often every second line has been dropped.
	halvings int
	kept     []numberedLine
}

func (s *sampler) add(line numberedLine) {
	if s.count%(1<<s.halvings) == 0 {
		s.kept = append(s.kept, line)
	}
	s.count++
	if len(s.kept) <= s.size {
		return
	}
	for i := 0; i < len(s.kept); i += 2 {
		s.kept[i/2] = s.kept[i]
	}
	s.kept = s.kept[:(len(s.kept)+1)/2]
	s.halvings++
}

// share says how many of the lines, which are of that sort, are kept.
func (s *sampler) share(sort string) string {
	if len(s.kept) == s.count {
		return fmt.Sprintf("its %d %s", s.count, sort)
	}
	return fmt.Sprintf("%d of its %d %s", len(s.kept), s.count, sort)
}

const maxKinds = 12

// lineKinds sorts lines by their first two words without digits. In a log, those are mostly a level and a verb.
type lineKinds struct {
	counts map[string]int
	// first holds the first line of each kind. With more than maxKinds, the counting stops.
	first []numberedLine
}

func kindOf(line string) (kind string) {
	words := 0
	for word := range strings.FieldsSeq(line) {
		if strings.ContainsFunc(word, isDigit) {
			continue
		}
		kind += word + " "
		if words++; words == 2 {
			break
		}
	}
	return kind
}

func (k *lineKinds) add(line numberedLine) {
	if len(k.first) > maxKinds {
		return
	}
	kind := kindOf(line.text)
	if k.counts[kind]++; k.counts[kind] == 1 {
		k.first = append(k.first, line)
	}
}

func (k *lineKinds) withCounts() (lines []numberedLine) {
	for _, line := range k.first {
		if count := k.counts[kindOf(line.text)]; count > 1 {
			line.text = fmt.Sprintf("(%d such) %s", count, line.text)
		}
		lines = append(lines, line)
	}
	return lines
}

func countLines(count int) string {
	if count == 1 {
		return "1 line"
	}
	return fmt.Sprint(count, " lines")
}

// isHeading reports whether a line is a heading of Markdown or of a browser's accessibility tree. In a diff, where
// those would be the files' content, it is the start of a hunk.
func isHeading(line string, isInDiff bool) bool {
	if isInDiff {
		return strings.HasPrefix(line, "@@ ")
	}
	isMarkdown := line[0] == '#' && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
	return isMarkdown || strings.Contains(line, ` heading "`)
}

// clipBytes returns valid UTF-8 of at most maxSize bytes, and marks a cut.
func clipBytes(s string, maxSize int) string {
	if len(s) <= maxSize {
		return strings.ToValidUTF8(s, "")
	}
	return strings.ToValidUTF8(s[:maxSize-len("…")], "") + "…"
}
