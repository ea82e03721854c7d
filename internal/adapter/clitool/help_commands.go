package clitool

import (
	"slices"
	"strings"
	"unicode"
)

// listed is a subcommand that a help page names.
type listed struct {
	name, description string
	aliases           []string
}

// isPlainWord is strict, since the scanner passes such a word to the program.
func isPlainWord(word string) bool {
	return word != "" && isNameEnd(word[0]) && !strings.ContainsFunc(word, func(r rune) bool {
		return r > unicode.MaxASCII || !isNameEnd(byte(r)) && !strings.ContainsRune("-_:.", r)
	})
}

// isCommandName tells a subcommand from the prose around it.
func isCommandName(word string) bool {
	return isPlainWord(word) && unicode.IsLower(rune(word[0])) && isNameEnd(word[len(word)-1])
}

func isNameEnd(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
}

// commandsIn reads a list of subcommands. Some programs repeat their own
// words, given as program, on each row.
func commandsIn(rows []row, program []string) []listed {
	all := nest(rows)
	columns := map[int]bool{}
	for _, e := range all {
		if _, description, found := strings.Cut(e.text, "  "); found {
			columns[len(e.text)-len(strings.TrimSpace(description))] = true
		}
	}
	var commands []listed
	repeated := strings.Join(program, " ") + " "
	for _, e := range all {
		line := strings.TrimPrefix(e.text, repeated)
		head, description, hasGap := strings.Cut(line, "  ")
		if !hasGap {
			head, description, _ = strings.Cut(line, " - ")
		}
		names, others := splitNames(head)
		switch first, rest, _ := strings.Cut(line, " "); {
		case len(names) == 0:
		case description == "" && len(names) > 2 && len(others) == 0: // A bare list, not aliases.
			for _, name := range names {
				commands = append(commands, listed{name: name})
			}
		case !slices.ContainsFunc(others, func(word string) bool { return !isPlaceholder(word) }):
			commands = append(commands, listed{names[0], e.explained(strings.TrimPrefix(strings.TrimSpace(description), "- ")), names[1:]})
		case columns[len(first)+1] || strings.HasSuffix(first, ":") || rest != "" && unicode.IsUpper(rune(rest[0])): // The longest name leaves no gap.
			commands = append(commands, listed{names[0], e.explained(rest), nil})
		}
	}
	return commands
}

// splitNames reads "remove, rm FILE", "remove|rm" and "remove (rm)".
func splitNames(head string) (names, others []string) {
	words := tokens(strings.ReplaceAll(head, "|", ", "))
	for i, word := range words {
		if inner, isAlias := strings.CutPrefix(word, "("); isAlias && i > 0 {
			names = append(names, strings.FieldsFunc(inner, func(r rune) bool { return strings.ContainsRune(", )", r) })...)
			continue
		}
		name := strings.TrimRight(word, ",:*")
		if !isCommandName(name) || i > 0 && !strings.HasSuffix(words[i-1], ",") {
			return names, words[i:]
		}
		names = append(names, name)
	}
	return names, nil
}

// readPositionals tells argparse's subcommands from an operand with choices:
// only they are followed by "..." in the usage.
func (p *page) readPositionals(rows []row) {
	var last string
	if words := tokens(strings.Join(p.usage, " ")); len(words) > 1 && words[len(words)-1] == "..." {
		last = words[len(words)-2]
	}
	for _, e := range nest(rows) {
		if head, _, _ := strings.Cut(e.text, "  "); head != last {
			p.operands = append(p.operands, e.String())
			continue
		}
		// Rows further in continue the description of the whole.
		first := slices.IndexFunc(e.below, func(r row) bool { return r.indent == e.indent+2 })
		if first >= 0 {
			p.commands = append(p.commands, commandsIn(e.below[first:], nil)...)
		}
	}
	known := map[string]bool{}
	for _, command := range p.commands {
		for _, name := range append(command.aliases, command.name) {
			known[name] = true
		}
	}
	for _, name := range choices(last) {
		switch {
		case known[name]:
		case isPlainWord(name):
			p.commands = append(p.commands, listed{name: name})
		default:
			p.oddCommands = append(p.oddCommands, name)
		}
	}
}
