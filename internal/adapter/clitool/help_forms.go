package clitool

import (
	"slices"
	"strings"
)

// ownForms returns what follows the command's name in each form of the usage that is about the command itself.
func (p page) ownForms() (forms [][]string) {
	own := p.leadingWords()
	for _, form := range p.usage {
		if command, words := splitForm(form); slices.Equal(command, own) {
			forms = append(forms, words)
		}
	}
	return forms
}

// namedForms finds the subcommands that a usage names, as "git stash pop" does. It returns the words that they
// share, and their names. One or two such words are as likely to be operands, and count as none.
func (p page) namedForms() (shared, names []string) {
	const minNames, maxNames = 3, 100
	for _, form := range p.usage {
		command, _ := splitForm(form)
		end := slices.Index(command, p.name) + 1
		if end == 0 || end == len(command) || len(names) == maxNames {
			continue
		}
		if name := command[end]; isCommandName(name) && !slices.Contains(names, name) {
			shared, names = command[:end], append(names, name)
		}
	}
	if len(names) < minNames {
		return nil, nil
	}
	return shared, names
}

// joinFormNames rewrites "git submodule [--quiet] add" as "git submodule add", if that makes named forms.
func (p *page) joinFormNames() {
	joined := page{name: p.name}
	for _, form := range p.usage {
		command, words := splitForm(form)
		at := slices.IndexFunc(words, func(word string) bool { return !strings.HasPrefix(word, "[-") })
		if at > 0 && isCommandName(words[at]) && slices.Index(command, p.name) == len(command)-1 {
			form = strings.Join(slices.Concat(command, words[at:]), " ")
		}
		joined.usage = append(joined.usage, form)
	}
	if _, names := joined.namedForms(); names != nil {
		p.usage = joined.usage
	}
}

// formPages returns a page for each of the named forms, with the options that its usage shows.
func (p page) formPages() (pages []page) {
	shared, names := p.namedForms()
	known := p.optionsByFlag()
	for _, name := range names {
		prefix := strings.Join(shared, " ") + " " + name + " "
		form := page{name: name, style: p.style}
		for _, usage := range p.usage {
			if strings.HasPrefix(usage+" ", prefix) {
				form.usage = append(form.usage, usage)
			}
		}
		form.description = prose(strings.Join(form.usage, "; "))
		form.addUsageOptions()
		for i, shown := range form.options {
			if at, isKnown := known[shown.primary().flag]; isKnown && !p.options[at].usageOnly {
				form.options[i] = p.options[at]
			}
		}
		pages = append(pages, form)
	}
	return pages
}

// showsSeparator reports whether the usage has a "--", as in "exec POD -- COMMAND".
func (p page) showsSeparator() bool {
	isSeparator := func(word string) bool { return strings.Trim(word, "[]") == "--" }
	return slices.ContainsFunc(p.ownForms(), func(words []string) bool {
		return slices.ContainsFunc(strings.Fields(strings.Join(words, " ")), isSeparator)
	})
}

// hasOperandsFirst reports whether the usage puts the options behind the operands, and only there, as in
// "find [path...] [expression]". A known library takes options anywhere.
func (p page) hasOperandsFirst() bool {
	if p.style != plain || p.showsSeparator() {
		return false
	}
	forms := p.ownForms()
	for _, words := range forms {
		at := slices.IndexFunc(words, standsForOptions)
		if at < 0 || at != len(words)-1 || !slices.ContainsFunc(words[:at], standsForOperand) {
			return false
		}
	}
	return len(forms) > 0
}

// leadingOptions returns a test for the options that the usage shows before its first operand.
func (p page) leadingOptions() func(spelling) bool {
	var leading []spelling
	for _, words := range p.ownForms() {
		for _, word := range words {
			if standsForOperand(word) {
				break
			}
			leading = append(leading, optionsInBrackets(word, 0)...)
		}
	}
	isLeading := map[string]bool{}
	for _, s := range splitAttachedValues(leading) {
		isLeading[s.flag] = true
	}
	return func(s spelling) bool { return isLeading[s.flag] }
}

// standsForOptions is true of a usage's [options], [build flags] and [expression].
func standsForOptions(word string) bool {
	name := strings.ToLower(strings.Trim(word, "[]<>."))
	for _, ending := range []string{"option", "options", "flags", "switches"} {
		if strings.HasSuffix(name, ending) && name[0] != '-' {
			return true
		}
	}
	return word == "[expression]"
}

func standsForOperand(word string) bool {
	return !strings.HasPrefix(strings.TrimLeft(word, "[("), "-") && !standsForOptions(word)
}
