package clitool

import (
	"slices"
	"strings"
	"unicode"
)

// subcommand is a command as a help page lists it.
type subcommand struct {
	name, description string
	aliases           []string
}

// isPlainWord reports whether a word is safe to pass to the program as a subcommand.
func isPlainWord(word string) bool {
	return word != "" && isAlphanumeric(word[0]) && trimNameCharacters(word, "-_:.") == ""
}

// trimNameCharacters removes the ASCII letters, digits and given punctuation that s starts with.
func trimNameCharacters(s, punctuation string) string {
	return strings.TrimLeftFunc(s, func(r rune) bool {
		return r <= unicode.MaxASCII && isAlphanumeric(byte(r)) || strings.ContainsRune(punctuation, r)
	})
}

// isCommandName tells a subcommand from the prose around it.
func isCommandName(word string) bool {
	return isPlainWord(word) && unicode.IsLower(rune(word[0])) && isAlphanumeric(word[len(word)-1])
}

func isAlphanumeric(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
}

// commandsIn reads a list of subcommands. Some programs repeat their own
// words, given as program, on each row.
func commandsIn(rows []row, program []string) []subcommand {
	all := nest(rows)
	isDescriptionColumn := map[int]bool{}
	for _, e := range all {
		if _, description, found := strings.Cut(e.text, "  "); found {
			isDescriptionColumn[len(e.text)-len(strings.TrimSpace(description))] = true
		}
	}
	var commands []subcommand
	prefix := strings.Join(program, " ") + " "
	for _, e := range joinWrappedLists(all) {
		e.text = strings.TrimPrefix(e.text, prefix)
		commands = append(commands, e.commands(isDescriptionColumn)...)
	}
	return commands
}

// joinWrappedLists makes one entry of a list of names that goes on over several rows.
func joinWrappedLists(all []entry) (joined []entry) {
	for len(all) > 0 {
		var lines []string
		for i, e := range all {
			lines = append(lines, e.text)
			isNames := strings.HasSuffix(e.text, ",") && !strings.Contains(e.text, "  ")
			if !isNames || i == len(all)-1 {
				e.text = strings.Join(lines, " ")
				joined = append(joined, e)
				break
			}
		}
		all = all[len(lines):]
	}
	return joined
}

// commands returns the subcommands that one entry of a list names. Prose names none.
func (e entry) commands(isDescriptionColumn map[int]bool) (commands []subcommand) {
	head, description, hasGap := strings.Cut(e.text, "  ")
	if !hasGap {
		head, description, _ = strings.Cut(e.text, " - ")
	}
	names, others := splitNames(head)
	if len(names) == 0 {
		return nil
	}
	if description == "" && len(names) > 2 && len(others) == 0 { // This is a bare list, not aliases.
		for _, name := range names {
			commands = append(commands, subcommand{name: name})
		}
		return commands
	}
	if arePlaceholders(others) {
		description = strings.TrimPrefix(strings.TrimSpace(description), "- ")
		return []subcommand{{name: names[0], description: e.description(description), aliases: names[1:]}}
	}
	// The longest name may leave only one space before its description.
	first, rest, _ := strings.Cut(e.text, " ")
	startsSentence := rest != "" && unicode.IsUpper(rune(rest[0]))
	if isDescriptionColumn[len(first)+1] || strings.HasSuffix(first, ":") || startsSentence {
		return []subcommand{{name: names[0], description: e.description(rest)}}
	}
	return nil
}

// splitNames reads "remove, rm FILE", "remove|rm" and "remove (rm)".
func splitNames(head string) (names, others []string) {
	words := tokens(strings.ReplaceAll(head, "|", ", "))
	for i, word := range words {
		if inner, isAlias := strings.CutPrefix(word, "("); isAlias && i > 0 {
			isSeparator := func(r rune) bool { return strings.ContainsRune(", )", r) }
			names = append(names, strings.FieldsFunc(inner, isSeparator)...)
			continue
		}
		name := strings.TrimRight(word, ",:*")
		continuesList := i == 0 || strings.HasSuffix(words[i-1], ",")
		if !isCommandName(name) || !continuesList {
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
			p.commands = append(p.commands, subcommand{name: name})
		default:
			p.unusualCommands = append(p.unusualCommands, name)
		}
	}
}
