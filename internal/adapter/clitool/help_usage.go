package clitool

import (
	"slices"
	"strings"

	"mcp-cli/internal/text"
)

func startsUsage(line string) bool {
	lower := strings.ToLower(line)
	return strings.HasPrefix(lower, "usage:") || lower == "usage" || strings.HasPrefix(lower, "usage of ")
}

// readUsage reads the usage that rows start with, and returns how many it takes.
func (p *page) readUsage(rows []row) int {
	var forms [][]string
	if _, form, _ := strings.Cut(rows[0].text, ":"); strings.TrimSpace(form) != "" {
		forms = append(forms, []string{strings.TrimSpace(form)})
	}
	used := 1
	if forms == nil && len(rows) > 2 && rows[1].text == "" {
		used++
	}
	for ; used < len(rows); used++ {
		r := rows[used]
		form, isOther := strings.CutPrefix(r.text, "or:")
		if endsUsage(r) && !isUnindentedForm(rows, used) {
			break
		}
		// A row starts another form if it says so, or if it repeats the program's name.
		last := len(forms) - 1
		if isOther || last < 0 || strings.HasPrefix(forms[0][0], firstWord(form)+" ") {
			forms = append(forms, []string{form})
		} else {
			forms[last] = append(forms[last], form)
		}
	}
	for _, lines := range forms {
		p.usage = append(p.usage, text.OneLine(strings.Join(lines, " ")))
	}
	return used
}

// isUnindentedForm reports whether rows[at] is one of the forms that stand, not indented, right below "Usage:".
func isUnindentedForm(rows []row, at int) bool {
	first, r := rows[1], rows[at]
	if !strings.EqualFold(rows[0].text, "usage:") || first.text == "" || first.indent > 0 {
		return false
	}
	return firstWord(r.text) == firstWord(first.text) && !isHeading(r) && !startsOption(r)
}

// endsUsage reports whether a row is past the usage that precedes it.
func endsUsage(r row) bool {
	if r.text == "" || isHeading(r) {
		return true
	}
	if r.indent == 0 && !strings.HasPrefix(r.text, "or:") {
		return true
	}
	// A row of a wrapped usage may start with a flag too, but is indented and has no description.
	hasGap := strings.Contains(r.text, "  ")
	return startsOption(r) && (r.indent < len("usage: ") || hasGap) || isUnreadOption(r) && hasGap
}

func firstWord(s string) string {
	word, _, _ := strings.Cut(s, " ")
	return word
}

// splitForm splits one form of a usage into the words that name the command, and the rest.
func splitForm(form string) (command, rest []string) {
	words := tokens(form)
	end := slices.IndexFunc(words, func(word string) bool { return word[0] == '-' || isPlaceholder(word) })
	if end < 0 {
		end = len(words)
	}
	return words[:end], words[end:]
}

// leadingWords returns the words that name the command in its usage.
func (p page) leadingWords() []string {
	if len(p.usage) == 0 {
		return nil
	}
	if shared, names := p.namedForms(); names != nil {
		return shared
	}
	command, _ := splitForm(p.usage[0])
	return command
}

// addUsageOptions adds the options that only the usage shows, and marks those
// that argparse requires.
func (p *page) addUsageOptions() {
	known := p.optionsByFlag()
	var shown []spelling
	for _, words := range p.ownForms() {
		for _, word := range words {
			if i, isKnown := known[word]; isKnown && p.style == argparse {
				p.options[i].required = true
			}
			shown = append(shown, optionsInBrackets(word, 0)...)
		}
	}
	if len(p.options) == 0 {
		shown = splitClusters(shown)
	}
	shown = splitAttachedValues(shown)
	for _, s := range shown {
		if name, isPair := strings.CutPrefix(s.flag, "--[no-]"); isPair {
			if _, isKnown := known["--"+name]; isKnown { // Its row may lack the other half.
				s = spelling{flag: "--no-" + name}
			}
		}
		if _, isKnown := known[s.flag]; !isKnown {
			known[s.flag] = len(p.options)
			p.options = append(p.options, option{spellings: []spelling{s}, usageOnly: true})
		}
	}
}

// splitClusters reads -abc as three options, unless a flag such as -json, whose
// letters are out of order, shows that one dash starts a word here.
func splitClusters(shown []spelling) []spelling {
	var all []spelling
	for _, s := range shown {
		letters := strings.TrimRight(s.flag[1:], "0123456789")
		switch {
		case s.values != nil || s.flag[1] == '-':
			all = append(all, s)
		case !slices.IsSorted([]byte(letters)) && !slices.IsSorted([]byte(strings.ToLower(letters))):
			return shown
		default:
			for _, letter := range []byte(s.flag[1:]) {
				if isAlphanumeric(letter) {
					all = append(all, spelling{flag: "-" + string(letter)})
				}
			}
		}
	}
	return all
}

// splitAttachedValues reads -Olevel as -O with a value, where each other flag with one dash has one letter.
func splitAttachedValues(shown []spelling) []spelling {
	isWord := func(s spelling) bool { return s.isLong() && s.flag[1] != '-' }
	at := slices.IndexFunc(shown, isWord)
	if at < 0 || len(shown) == 1 || slices.ContainsFunc(shown[at+1:], isWord) {
		return shown
	}
	flag, value := shown[at].flag[:2], shown[at].flag[2:]
	if shown[at].values == nil && flag != strings.ToLower(flag) && value == strings.ToLower(value) && len(value) > 3 {
		shown[at] = spelling{flag: flag, values: []string{value}}
	}
	return shown
}

// optionsInBrackets returns the options in a group such as "[-a | --file <name>]".
// Outside brackets, a flag's value cannot be told from an operand.
func optionsInBrackets(group string, depth int) []spelling {
	const maxNesting = 4
	group = strings.TrimSuffix(group, "...")
	if depth == maxNesting || len(group) < 2 || strings.IndexAny(group, "[(") != 0 {
		return nil
	}
	var found []spelling
	words := tokens(strings.ReplaceAll(group[1:len(group)-1], "|-", " | -"))
	for i, word := range words {
		s, isFlag := readSpelling(word)
		spellings := []spelling{s}
		if !isFlag {
			spellings = optionsInBrackets(word, depth+1)
		}
		nextIsValue := i+1 < len(words) && strings.IndexAny(strings.TrimLeft(words[i+1], "[("), "-|.") != 0
		sharesValue := len(words) == 2 && word[0] == '(' // as in [(-m | --message) <text>]
		for _, s := range spellings {
			if s.values == nil && nextIsValue && (isFlag || sharesValue) {
				s.separator = " "
				s.values = words[i+1 : i+2]
			}
			found = append(found, s)
		}
	}
	return found
}

// endsOptions reports whether "--" may precede all operands. Where the usage
// has it between operands, as in git log or kubectl exec, it means something else.
func (p page) endsOptions() bool {
	ends := p.style.endsOptions() || slices.ContainsFunc(p.options, func(o option) bool { return o.has("--") })
	own := p.leadingWords()
	for _, form := range p.usage {
		if command, _ := splitForm(form); !p.style.endsOptions() && !slices.Equal(command, own) {
			return false // The first operand chooses the form, as in git stash.
		}
		words := strings.Fields(strings.ToLower(form))
		for i, word := range words {
			if i == 0 || strings.Trim(word, "[]") != "--" {
				continue
			}
			before := strings.TrimLeft(words[i-1], "[(")
			isOptional := strings.HasSuffix(word, "]")
			followsOptions := strings.HasPrefix(before, "-") || strings.Contains(before, "option") ||
				before == "switches]"
			if !isOptional || !followsOptions {
				return false
			}
			ends = true
		}
	}
	return ends
}
