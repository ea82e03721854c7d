package clitool

import (
	"slices"
	"strings"
	"unicode"

	"mcp-cli/internal/text"
)

// style is the library that wrote a help page, which tells how it reads a command line.
type style int

const (
	plain style = iota
	gnu
	argparse
	cobra
	click // and Typer
	commander
)

// page is what a help text says.
type page struct {
	style       style
	description string
	// usage has one entry for each way to run the command.
	usage    []string
	options  []option
	commands []listed
	// oddCommands are subcommands that are no plain words.
	oddCommands []string
	// operands explains the positional arguments.
	operands []string
}

// row is a line of help. Its text has no indentation, and is empty if the line is blank.
type row struct {
	indent int
	text   string
}

// section is the kind of list that a heading opens.
type section int

const (
	otherSection section = iota
	commandSection
	operandSection
	exampleSection
)

func parseHelp(help string) page {
	rows := splitRows(help)
	p := page{style: styleOf(rows)}
	var commands, operands []row
	current, described := otherSection, false
	for len(rows) > 0 {
		used := 1
		switch r := rows[0]; {
		case r.text == "":
		case startsUsage(r.text):
			used, current = p.readUsage(rows), otherSection
		case startsOption(r) && current != exampleSection:
			used, described = p.readOption(rows), true
		case isHeading(r):
			current, described = sectionOf(r.text), true
		case current == commandSection:
			commands = append(commands, r)
		case current == operandSection:
			operands = append(operands, r)
		case !described:
			p.description, used = paragraph(rows)
			described = true
		}
		if rows = rows[used:]; current == exampleSection && len(rows) > 1 && rows[0].text == "" && startsOption(rows[1]) {
			current = otherSection
		}
	}
	if p.style == argparse {
		p.readPositionals(append(operands, commands...))
	} else {
		p.commands, p.operands = commandsIn(commands, p.leadingWords()), entries(operands)
	}
	p.addUsageOptions()
	return p
}

func (p page) isEmpty() bool { return len(p.usage)+len(p.options)+len(p.commands) == 0 }

func styleOf(rows []row) style {
	has := func(s string) bool {
		return slices.ContainsFunc(rows, func(r row) bool { return strings.Contains(r.text, s) })
	}
	heads := func(s string) bool { return slices.Contains(rows, row{text: s}) }
	switch {
	case has("usage: ") && has("[-h]") && has("-h, --help"):
		return argparse
	case heads("Usage:") && (heads("Flags:") || heads("Global Flags:") || heads("Available Commands:")):
		return cobra
	case has("--help ") && has("Show this message and exit."):
		return click
	case has("--help ") && (has("display help for command") || has("output usage information")):
		return commander
	case has("[OPTION]...") || has("[OPTION...]"):
		return gnu
	}
	return plain
}

// splitRows undoes colours, overstriking and tabs.
func splitRows(help string) []row {
	var rows []row
	for line := range strings.Lines(help) {
		var shown []rune
		inEscape := false
		for _, r := range line {
			switch {
			case r == '\x1b' || inEscape:
				inEscape = !unicode.IsLetter(r)
			case r == '\b':
				shown = shown[:max(0, len(shown)-1)]
			case r == '\t': // It parts columns, even where it is one space wide.
				for shown = append(shown, ' ', ' '); len(shown)%8 != 0; {
					shown = append(shown, ' ')
				}
			case unicode.IsSpace(r):
				shown = append(shown, ' ')
			case !unicode.IsControl(r) && r != '\ufeff':
				shown = append(shown, r)
			}
		}
		whole := strings.TrimRight(string(shown), " ")
		trimmed := strings.TrimLeft(whole, " ")
		if len(trimmed) > 2 && trimmed[0] == '-' && !isNameEnd(trimmed[1]) && strings.HasPrefix(trimmed[2:], ", --") {
			trimmed = trimmed[len("-?, "):] // The long form will do.
		}
		rows = append(rows, row{len(whole) - len(trimmed), trimmed})
	}
	return rows
}

func isHeading(r row) bool {
	isCapitals := r.indent == 0 && r.text == strings.ToUpper(r.text) && unicode.IsLetter(rune(r.text[0]))
	return isCapitals || r.indent <= 2 && strings.HasSuffix(r.text, ":") && !strings.Contains(r.text, "  ")
}

func sectionOf(heading string) section {
	words := strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	switch {
	case has("example", "examples"):
		return exampleSection
	case has("options", "flags", "topics", "optional"):
		return otherSection
	case has("commands", "subcommands"), len(words) <= 2 && has("command", "subcommand"):
		return commandSection
	case len(words) <= 2 && has("arguments", "args", "positionals", "operands"):
		return operandSection
	}
	return otherSection
}

// paragraph returns the prose that rows start with, and how many it takes.
func paragraph(rows []row) (string, int) {
	lines := []string{rows[0].text}
	for _, r := range rows[1:] {
		if r.text == "" || startsUsage(r.text) || startsOption(r) || isHeading(r) || strings.HasPrefix(r.text, "Example") {
			break
		}
		lines = append(lines, r.text)
	}
	return prose(lines...), len(lines)
}

func prose(lines ...string) string {
	const longest = 400
	return text.Clip(text.OneLine(strings.Join(lines, " ")), longest)
}

// entry is a row with the rows that are indented below it.
type entry struct {
	row
	below []row
}

func nest(rows []row) []entry {
	var all []entry
	for _, r := range rows {
		if last := len(all) - 1; last >= 0 && r.indent > all[last].indent {
			all[last].below = append(all[last].below, r)
		} else if r.indent > 0 {
			all = append(all, entry{row: r})
		}
	}
	return all
}

// explained returns start, continued by the rows below.
func (e entry) explained(start string) string {
	lines := []string{start}
	for _, r := range e.below {
		lines = append(lines, r.text)
	}
	return prose(lines...)
}

func (e entry) String() string { return e.explained(strings.Replace(e.text, "  ", ": ", 1)) }

func entries(rows []row) []string {
	var all []string
	for _, e := range nest(rows) {
		all = append(all, e.String())
	}
	return all
}
