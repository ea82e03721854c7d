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
	kubectl // Cobra, with a layout of its own
	nopt    // npm's
	goTool  // the go command's
)

// endsOptions reports whether the library is known to read all after "--" as operands.
func (s style) endsOptions() bool {
	return slices.Contains([]style{gnu, argparse, cobra, click, commander}, s)
}

// listsInherited reports whether a subcommand's help accounts for the options that it inherits.
func (s style) listsInherited() bool { return s == cobra || s == kubectl }

// page is what a help text says.
type page struct {
	// name is the last word of the command that the page is about.
	name        string
	style       style
	description string
	// usage has one entry for each way to run the command.
	usage    []string
	options  []option
	commands []subcommand
	// unusualCommands are subcommands whose names are not safe to run; see isPlainWord.
	unusualCommands []string
	// operands explains the positional arguments.
	operands []string
	// variants are lists of names that stand for another command with an option; see readCommandBlocks.
	variants []variantList
	// wildcards are the descriptions of the rows for "-*".
	wildcards []string
	// doubts are the reasons to distrust what was read, and unread the options that could not be.
	doubts, unread []string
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

// parseHelp reads the help of the command whose last word is name.
func parseHelp(help, name string) page {
	rows := splitRows(help)
	p := page{name: name, style: styleOf(rows)}
	if p.style == nopt {
		separateSpellings(rows)
	}
	rows, commands := p.readCommandBlocks(rows)
	var operands []row
	var bracketed []string
	current, heading := otherSection, ""
	isPastDescription := false // The description is the first prose before any option or heading.
	for len(rows) > 0 {
		used := 1
		r := rows[0]
		switch {
		case r.text == "":
		case startsUsage(r.text):
			used = p.readUsage(rows)
			current = otherSection
		case p.style == nopt && strings.HasPrefix(r.text, "[-"):
			bracketed = append(bracketed, r.text)
		case isOptionGrid(r) && current != exampleSection:
			p.readOptionGrid(r, heading)
		case strings.HasPrefix(r.text, "-*  "):
			p.wildcards = append(p.wildcards, prose(r.text[len("-*"):]))
		case startsOption(r) && current != exampleSection:
			used = p.readOption(rows)
			isPastDescription = true
		case isHeading(r):
			current, heading = sectionOf(r.text), r.text
			isPastDescription = true
		case isUnreadOption(r) && current != exampleSection:
			p.doubtOption(firstWord(r.text))
		case current == commandSection:
			commands = append(commands, r)
		case current == operandSection:
			operands = append(operands, r)
		case !isPastDescription:
			p.description, used = paragraph(rows)
			isPastDescription = true
		}
		rows = rows[used:]
		// An option after a blank line ends the examples.
		if current == exampleSection && len(rows) > 1 && rows[0].text == "" && startsOption(rows[1]) {
			current = otherSection
		}
	}
	if p.style == argparse {
		p.readPositionals(append(operands, commands...))
	} else {
		p.commands = commandsIn(commands, p.leadingWords())
		p.operands = entries(operands)
	}
	p.joinFormNames()
	p.addBracketedOptions(bracketed)
	p.addUsageOptions()
	return p
}

func (p page) isEmpty() bool { return len(p.usage)+len(p.options)+len(p.commands) == 0 }

func styleOf(rows []row) style {
	has := func(s string) bool {
		return slices.ContainsFunc(rows, func(r row) bool { return strings.Contains(r.text, s) })
	}
	hasHeading := func(s string) bool { return slices.Contains(rows, row{text: s}) }
	hasCobraList := hasHeading("Flags:") || hasHeading("Global Flags:") || hasHeading("Available Commands:")
	switch {
	case has("usage: ") && has("[-h]") && has("-h, --help"):
		return argparse
	case has(` options" for a list of global`):
		return kubectl
	case hasBracketedOptions(rows):
		return nopt
	case has("usage: go "):
		return goTool
	case hasHeading("Usage:") && hasCobraList:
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

func splitRows(help string) []row {
	var rows []row
	for line := range strings.Lines(help) {
		whole := strings.TrimRight(visibleText(line), " ")
		trimmed := strings.TrimLeft(whole, " ")
		if startsWithSymbolFlag(trimmed) {
			trimmed = trimmed[len("-?, "):] // The long form will do.
		}
		rows = append(rows, row{indent: len(whole) - len(trimmed), text: trimmed})
	}
	return rows
}

// startsWithSymbolFlag reports whether a line starts like "-?, --help".
func startsWithSymbolFlag(line string) bool {
	return len(line) > 2 && line[0] == '-' && !isAlphanumeric(line[1]) && strings.HasPrefix(line[2:], ", --")
}

// visibleText returns a line without colours and overstriking, and with spaces for tabs.
func visibleText(line string) string {
	var shown []rune
	inEscape := false
	for _, r := range line {
		switch {
		case r == '\x1b' || inEscape:
			inEscape = !unicode.IsLetter(r)
		case r == '\b':
			shown = shown[:max(0, len(shown)-1)]
		case r == '\t':
			shown = append(shown, ' ', ' ') // Two spaces separate columns, and so must any tab.
			for len(shown)%8 != 0 {
				shown = append(shown, ' ')
			}
		case unicode.IsSpace(r):
			shown = append(shown, ' ')
		case !unicode.IsControl(r) && r != '\ufeff':
			shown = append(shown, r)
		}
	}
	return string(shown)
}

func isHeading(r row) bool {
	isCapitals := r.indent == 0 && r.text == strings.ToUpper(r.text) && unicode.IsLetter(rune(r.text[0]))
	isLabel := r.indent <= 2 && strings.HasSuffix(r.text, ":") && !strings.Contains(r.text, "  ")
	return isCapitals || isLabel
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
		if endsParagraph(r) {
			break
		}
		lines = append(lines, r.text)
	}
	return prose(lines...), len(lines)
}

func endsParagraph(r row) bool {
	if r.text == "" || strings.HasPrefix(r.text, "Example") {
		return true
	}
	return startsUsage(r.text) || startsOption(r) || isHeading(r)
}

// prose joins lines into one, of a bounded length.
func prose(lines ...string) string {
	const maxProseLength = 400
	return text.Clip(text.OneLine(strings.Join(lines, " ")), maxProseLength)
}

// entry is a row with the rows that are indented below it.
type entry struct {
	row
	below []row
}

// nest groups indented rows into entries. It drops the rows that are not indented.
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

// description returns start, continued by the rows below.
func (e entry) description(start string) string {
	lines := []string{start}
	for _, r := range e.below {
		lines = append(lines, r.text)
	}
	return prose(lines...)
}

func (e entry) String() string { return e.description(strings.Replace(e.text, "  ", ": ", 1)) }

func entries(rows []row) []string {
	var all []string
	for _, e := range nest(rows) {
		all = append(all, e.String())
	}
	return all
}
