package render

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// maxTableRows bounds how many rows are held back to be aligned.
const maxTableRows = 500

// addTableRow holds a row back, since a later one may widen its columns.
func (m *Markdown) addTableRow(line string) {
	const escapedBar = "\x00" // The text has no control characters left.
	line = strings.TrimSuffix(strings.ReplaceAll(line[1:], `\|`, escapedBar), "|")
	cells := strings.Split(line, "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), escapedBar, "|")
	}
	if m.table = append(m.table, cells); len(m.table) == maxTableRows {
		m.endTable()
	}
}

// endTable prints the rows that were held back: in columns if they fit, and otherwise as records.
func (m *Markdown) endTable() {
	rows := m.table
	if rows == nil {
		return
	}
	m.table = nil
	hasHeader := len(rows) > 1 && isDelimiterRow(rows[1])
	if hasHeader {
		rows = slices.Delete(rows, 1, 2)
	}
	widths, total := m.columnWidths(rows)
	switch {
	case total < m.out.Width:
		m.printColumns(rows, widths, hasHeader)
	case hasHeader && len(rows) > 1:
		m.printRecords(rows[0], rows[1:])
	default:
		for _, row := range rows {
			m.printWrapped("", strings.Join(row, " | "))
		}
	}
}

func isDelimiterRow(cells []string) bool {
	joined := strings.Join(cells, "")
	return strings.Contains(joined, "-") && strings.Trim(joined, "-: ") == ""
}

const columnGap = "  "

func (m *Markdown) columnWidths(rows [][]string) (widths []int, total int) {
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			_, width := m.cell(cell, "")
			widths[i] = max(widths[i], width)
		}
	}
	for _, width := range widths {
		total += width + len(columnGap)
	}
	return widths, total - len(columnGap)
}

// cell returns a cell's text on one row, and its width.
func (m *Markdown) cell(content string, style Style) (prepared string, width int) {
	b := block{previous: ' ', style: style, rows: wrapper{out: m.out, isEndless: true}}
	b.write(content, true)
	return b.rows.paint(b.rows.cells), b.rows.width
}

func (m *Markdown) printColumns(rows [][]string, widths []int, hasHeader bool) {
	for nth, row := range rows {
		var style Style
		if nth == 0 && hasHeader {
			style = Bold
		}
		var line, rule strings.Builder
		for i, content := range row {
			prepared, width := m.cell(content, style)
			line.WriteString(prepared + strings.Repeat(" ", widths[i]-width) + columnGap)
			rule.WriteString(strings.Repeat("─", widths[i]) + columnGap)
		}
		m.printRow(strings.TrimRight(line.String(), " "))
		if style == Bold {
			m.printRow(m.out.styled(Dim, strings.TrimRight(rule.String(), " ")))
		}
	}
}

func (m *Markdown) printRecords(header []string, rows [][]string) {
	const maxLabelWidth = 40
	for nth, row := range rows {
		m.needsGap = m.needsGap || nth > 0
		for i, content := range row {
			label := ""
			if i < len(header) && header[i] != "" {
				label = displaywidth.TruncateString(header[i], maxLabelWidth, "…") + ": "
			}
			m.printWrapped(label, content)
		}
	}
}

// printWrapped prints a bold label and a text, and indents every row but the first.
func (m *Markdown) printWrapped(label, content string) {
	b := block{previous: ' ', rows: wrapper{out: m.out, print: m.printRow, nextPrefix: columnGap}}
	b.writeSpans(label, Bold, true)
	b.write(content, true)
	b.rows.end()
}
