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
		if r.text == "" || r.indent == 0 && !isOther || isHeading(r) || startsOption(r) && (r.indent < len("usage: ") || strings.Contains(r.text, "  ")) {
			break
		}
		if last := len(forms) - 1; isOther || last < 0 || strings.HasPrefix(forms[0][0], firstWord(form)+" ") {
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

func firstWord(s string) string {
	word, _, _ := strings.Cut(s, " ")
	return word
}

// splitForm parts a usage into the words that name the command, and the rest.
func splitForm(form string) (command, rest []string) {
	words := tokens(form)
	end := slices.IndexFunc(words, func(word string) bool { return word[0] == '-' || isPlaceholder(word) })
	if end < 0 {
		end = len(words)
	}
	return words[:end], words[end:]
}

func (p page) leadingWords() []string {
	if len(p.usage) == 0 {
		return nil
	}
	command, _ := splitForm(p.usage[0])
	return command
}

// addUsageOptions adds the options that only the usage shows, and marks those
// that argparse requires.
func (p *page) addUsageOptions() {
	known := map[string]int{}
	for i, o := range p.options {
		for _, s := range o.spellings {
			known[s.flag], known[strings.Replace(s.flag, "[no-]", "", 1)] = i, i
		}
	}
	var shown []spelling
	own := p.leadingWords()
	for _, form := range p.usage {
		command, words := splitForm(form)
		if !slices.Equal(command, own) {
			continue
		}
		for _, word := range words {
			if i, isKnown := known[word]; isKnown && p.style == argparse {
				p.options[i].required = true
			}
			shown = append(shown, bracketed(word, 0)...)
		}
	}
	if len(p.options) == 0 {
		shown = unclustered(shown)
	}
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

// unclustered reads -abc as three options, unless a flag such as -json, whose
// letters are out of order, shows that one dash starts a word here.
func unclustered(shown []spelling) []spelling {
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
				if isNameEnd(letter) {
					all = append(all, spelling{flag: "-" + string(letter)})
				}
			}
		}
	}
	return all
}

// bracketed returns the options in a group such as "[-a | --file <name>]".
// Outside brackets, a flag's value cannot be told from an operand.
func bracketed(group string, depth int) []spelling {
	const deepest = 4
	group = strings.TrimSuffix(group, "...")
	if depth == deepest || len(group) < 2 || strings.IndexAny(group, "[(") != 0 {
		return nil
	}
	var found []spelling
	words := tokens(strings.ReplaceAll(group[1:len(group)-1], "|-", " | -"))
	for i, word := range words {
		s, isFlag := readSpelling(word)
		if !isFlag {
			found = append(found, bracketed(word, depth+1)...)
			continue
		}
		if i+1 < len(words) && s.values == nil && strings.IndexAny(strings.TrimLeft(words[i+1], "[("), "-|.") != 0 {
			s.joint, s.values = " ", words[i+1:i+2]
		}
		found = append(found, s)
	}
	return found
}

// endsOptions reports whether "--" may precede all operands. Where the usage
// has it between operands, as in git log or kubectl exec, it means something else.
func (p page) endsOptions() bool {
	ends := p.style != plain || slices.ContainsFunc(p.options, func(o option) bool { return o.has("--") })
	own := p.leadingWords()
	for _, form := range p.usage {
		if command, _ := splitForm(form); p.style == plain && !slices.Equal(command, own) {
			return false // The first operand chooses the form, as in git stash.
		}
		words := strings.Fields(strings.ToLower(form))
		for i, word := range words {
			if i == 0 || strings.Trim(word, "[]") != "--" {
				continue
			}
			before := strings.TrimLeft(words[i-1], "[(")
			if !strings.HasSuffix(word, "]") || !strings.HasPrefix(before, "-") && !strings.Contains(before, "option") {
				return false
			}
			ends = true
		}
	}
	return ends
}
