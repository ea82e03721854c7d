package clitool

import (
	"slices"
	"strings"
)

// isOptionGrid reports whether a row holds several options and no description, as find's do:
// "-name PATTERN -empty -size N".
func isOptionGrid(r row) bool {
	const minOptions = 3
	if !startsOption(r) || strings.Contains(r.text, "  ") || strings.Contains(r.text, ", ") {
		return false
	}
	count := 0
	for _, word := range tokens(r.text) {
		s, isFlag := readSpelling(word)
		switch {
		case isFlag && s.isLong() && s.flag[1] != '-':
			count++
		case !isFlag && !isTerminator(word) && !isPlaceholder(word) && !isPlaceholder(word[:1]):
			return false
		}
	}
	return count >= minOptions
}

func isTerminator(word string) bool { return word == ";" || word == "+" }

// readOptionGrid reads the options of such a row. Only their heading describes them.
func (p *page) readOptionGrid(r row, heading string) {
	p.doubt("does not describe each option, so their values are guessed")
	words := tokens(r.text)
	for len(words) > 0 {
		s, _ := readSpelling(words[0])
		end := 1
		for end < len(words) && words[end][0] != '-' {
			end++
		}
		if s.flag != "" {
			p.options = append(p.options, gridOption(s, words[1:end], heading))
		}
		words = words[end:]
	}
}

func gridOption(s spelling, values []string, heading string) option {
	shown := strings.Join(append([]string{s.flag}, values...), " ")
	o := option{description: prose(heading, shown)}
	if len(values) > 0 {
		s.separator = " "
		// Brackets hold a set of letters here, as in -type [bcd], and make nothing optional.
		s.values = slices.Repeat([]string{"VALUE"}, len(values))
		name, _, _ := strings.Cut(values[0], "[")
		headingWords := strings.FieldsFunc(heading, func(r rune) bool { return strings.ContainsRune(" (),:", r) })
		isSigned := strings.HasPrefix(values[0], "[-") || name != "" && slices.Contains(headingWords, "-"+name)
		o.isSigned = isSigned && len(values) == 1
		if isTerminator(values[len(values)-1]) {
			o.endsAt = []string{";", "+"}
		}
	}
	o.spellings = []spelling{s}
	return o
}
