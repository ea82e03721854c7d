package render

import (
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"mcp-cli/internal/text"
)

// maxMarkerLength is how much of a line tells a heading, an item or a quote from a paragraph.
const maxMarkerLength = 12

// Markdown lays text out for a terminal as it arrives. It prints only whole rows, so the cursor is always at the
// start of one. Each line of the text starts a row, as in a chat, and what it does not know stays as it is.
type Markdown struct {
	out *Stream
	// beforeRow is called before each row is printed.
	beforeRow func()
	// pending is what has not been laid out of the line under way.
	pending []byte
	// block lays that line out, once its kind is known.
	block *block
	// fence is what opened the block of code under way, or "".
	fence string
	table [][]string
	// hasPrinted is set after the first row, and needsGap if an empty one is due before the next.
	hasPrinted, needsGap bool
}

// NewMarkdown returns a Markdown that prints to a terminal. It calls beforeRow before each row, which can clear a
// line of status there.
func NewMarkdown(out *Stream, beforeRow func()) *Markdown {
	return &Markdown{out: out, beforeRow: beforeRow}
}

// Write takes the next piece of the text.
func (m *Markdown) Write(untrusted string) {
	for line := range strings.Lines(text.EscapeControls(strings.ReplaceAll(untrusted, "\r", ""))) {
		line, isWhole := strings.CutSuffix(line, "\n")
		m.pending = append(m.pending, line...)
		if isWhole {
			m.endLine()
		} else {
			m.continueLine()
		}
	}
}

// Flush ends the text. What is written next is another.
func (m *Markdown) Flush() {
	if len(m.pending) > 0 || m.block != nil {
		m.endLine()
	}
	m.endTable()
	*m = *NewMarkdown(m.out, m.beforeRow)
}

// Unprinted returns the end of the line under way that is not yet on the screen, in at most so many columns.
func (m *Markdown) Unprinted(columns int) string {
	const maxShown = 1000
	unprinted := strings.ToValidUTF8(string(m.pending[max(0, len(m.pending)-maxShown):]), "")
	if m.block != nil {
		unprinted = m.block.rows.unprinted() + unprinted
	}
	excess := displaywidth.String(unprinted) - columns
	for characters := displaywidth.StringGraphemes(unprinted); excess > 0 && characters.Next(); {
		excess -= characters.Width()
		unprinted = unprinted[len(characters.Value()):]
	}
	return strings.TrimSpace(unprinted)
}

func (m *Markdown) continueLine() {
	if m.block == nil {
		if m.fence != "" || !isKnownToBeProse(m.pending) {
			return
		}
		m.startBlock()
	}
	m.pending = []byte(m.block.write(string(m.pending), false))
}

// isKnownToBeProse reports whether a line that starts so can no longer become a fence, a rule or a table's row.
func isKnownToBeProse(start []byte) bool {
	const maxIndent = 100
	head := strings.TrimLeft(string(start[:min(len(start), maxIndent+maxMarkerLength)]), " \t")
	return len(head) >= maxMarkerLength && fenceOf(head) == "" && head[0] != '|' && !isRule(head[:maxMarkerLength])
}

func (m *Markdown) endLine() {
	if m.block == nil && !m.takeWholeLine(string(m.pending)) {
		m.startBlock()
	}
	if m.block != nil {
		m.block.write(string(m.pending), true)
		m.block.rows.end()
	}
	m.pending, m.block = nil, nil
}

// takeWholeLine handles a line that is no prose, and reports whether it was one.
func (m *Markdown) takeWholeLine(line string) bool {
	trimmed := strings.TrimSpace(line)
	if m.fence == "" && strings.HasPrefix(trimmed, "|") {
		m.addTableRow(trimmed)
		return true
	}
	m.endTable()
	switch {
	case m.fence != "" && strings.HasPrefix(trimmed, m.fence) && strings.Trim(trimmed, m.fence[:1]) == "":
		m.fence = ""
		m.printRow(m.out.styled(Dim, "───"))
	case m.fence != "": // Code is neither indented nor wrapped, so that it can be copied.
		m.printRow(m.out.styled(Cyan, line))
	case fenceOf(trimmed) != "":
		m.fence = fenceOf(trimmed)
		m.printRow(m.out.styled(Dim, strings.TrimSpace("─── "+strings.TrimSpace(trimmed[len(m.fence):]))))
	case trimmed == "":
		m.needsGap = m.hasPrinted
	case isRule(trimmed):
		m.printRow(m.out.styled(Dim, strings.Repeat("─", m.out.Width-1)))
	default:
		return false
	}
	return true
}

// fenceOf returns the backticks or tildes with which a line opens a block of code, or "".
func fenceOf(trimmed string) string {
	fence := leadingRun(trimmed)
	if !strings.HasPrefix(fence, "```") && !strings.HasPrefix(fence, "~~~") {
		return ""
	}
	if strings.Contains(trimmed[len(fence):], "`") { // That is code within a line.
		return ""
	}
	return fence
}

func isRule(trimmed string) bool {
	marks := strings.ReplaceAll(trimmed, " ", "")
	return len(marks) >= 3 && strings.ContainsAny(marks[:1], "-*_=") && leadingRun(marks) == marks
}

// leadingRun returns the first byte of s, as often as s starts with it.
func leadingRun(s string) string {
	length := 0
	for length < len(s) && s[length] == s[0] {
		length++
	}
	return s[:length]
}

// startBlock takes the marker of a heading, an item or a quote off the pending line.
func (m *Markdown) startBlock() {
	m.endTable()
	line := string(m.pending)
	rest := strings.TrimLeft(line, " \t")
	indent := strings.ReplaceAll(line[:len(line)-len(rest)], "\t", "    ")
	indent = indent[:min(len(indent), m.out.Width/2)]
	b := &block{previous: ' ', rows: wrapper{out: m.out, print: m.printRow, prefix: indent, nextPrefix: indent}}
	switch marker, content, hasSpace := strings.Cut(rest, " "); {
	case marker == ">":
		b.rows.prefix += "│ "
		b.rows.nextPrefix, rest = b.rows.prefix, content
	case !hasSpace:
	case len(marker) <= 6 && strings.Trim(marker, "#") == "":
		b.style = Bold
		if m.out.Color { // Otherwise only its marker tells a heading.
			rest = content
		}
	case marker == "-", marker == "*", marker == "+":
		marker = "•"
		fallthrough
	case isItemNumber(marker):
		b.rows.prefix += marker + " "
		b.rows.nextPrefix += strings.Repeat(" ", utf8.RuneCountInString(marker)+1)
		rest = content
	}
	m.block, m.pending = b, []byte(rest)
}

func isItemNumber(marker string) bool {
	ending := strings.TrimLeft(marker, "0123456789")
	return (ending == "." || ending == ")") && ending != marker && len(marker) <= 10
}

func (m *Markdown) printRow(prepared string) {
	if m.needsGap {
		prepared = "\n" + prepared
	}
	m.hasPrinted, m.needsGap = true, false
	m.beforeRow()
	m.out.Print(prepared + "\n")
}
