package outline

import (
	"fmt"
	"strings"

	"mcp-cli/internal/text"
)

// OfText returns the outline of text that is no JSON: its size, and some lines with their numbers. Those are its
// headings if it has several, and otherwise evenly spaced.
func OfText(subject, content string) string {
	const minHeadings, maxShown, maxLineSize = 3, 24, 100
	lines, headings := 0, 0
	for line := range strings.Lines(content) {
		lines++
		if isHeading(line) {
			headings++
		}
	}
	isShown, candidates, chosen := hasContent, lines, "some lines"
	if headings >= minHeadings {
		isShown, candidates, chosen = isHeading, headings, "headings"
	}
	header := fmt.Sprintf("Outline of %s (%s, %s), which is text and no JSON",
		subject, text.Size(int64(len(content))), countLines(lines))
	step := max(1, (candidates+maxShown-1)/maxShown)
	if step > 1 && headings >= minHeadings {
		chosen = fmt.Sprintf("one in %d of its %d headings", step, headings)
	}
	out := header + "; " + chosen + ":\n"
	lineSize := min((MaxSize-len(out))/max(1, (candidates+step-1)/step), maxLineSize)
	number, seen := 0, 0
	for line := range strings.Lines(content) {
		number++
		if !isShown(line) {
			continue
		}
		if seen++; (seen-1)%step == 0 {
			start := strings.TrimSpace(line)
			start = text.EscapeControls(start[:min(len(start), maxLineSize)])
			out += clipBytes(fmt.Sprintf("%d:%s", number, start), lineSize-1) + "\n"
		}
	}
	return out
}

func countLines(count int) string {
	if count == 1 {
		return "1 line"
	}
	return fmt.Sprint(count, " lines")
}

func hasContent(line string) bool { return strings.TrimSpace(line) != "" }

// isHeading knows those of Markdown, of a diff, and of a browser's accessibility tree.
func isHeading(line string) bool {
	const maxStart = 200
	if strings.HasPrefix(line, "#") {
		return strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
	}
	return strings.HasPrefix(line, "diff --git ") || strings.Contains(line[:min(len(line), maxStart)], ` heading "`)
}

// clipBytes returns valid UTF-8 of at most maxSize bytes, and marks a cut.
func clipBytes(s string, maxSize int) string {
	if len(s) <= maxSize {
		return strings.ToValidUTF8(s, "")
	}
	return strings.ToValidUTF8(s[:maxSize-len("…")], "") + "…"
}
