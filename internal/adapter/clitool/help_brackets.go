package clitool

import (
	"slices"
	"strings"
)

// hasBracketedOptions reports whether a page lists its options as npm does, in a block such as
// "[-g|--global] [--depth <depth>]".
func hasBracketedOptions(rows []row) bool {
	at := slices.Index(rows, row{text: "Options:"})
	return at >= 0 && at+1 < len(rows) && rows[at+1].indent == 0 && strings.HasPrefix(rows[at+1].text, "[-")
}

// separateSpellings rewrites the rows below that block from "-g|--global" to "-g, --global".
func separateSpellings(rows []row) {
	for i, r := range rows {
		if strings.HasPrefix(r.text, "-") {
			rows[i].text = strings.Replace(r.text, "|-", ", -", 1)
		}
	}
}

// addBracketedOptions adds the options of that block. Rows below it may describe them, but show no values.
func (p *page) addBracketedOptions(lines []string) {
	if len(lines) == 0 {
		return
	}
	rows := page{options: p.options}
	descriptions := map[string]string{}
	for _, o := range rows.options {
		descriptions[o.primary().flag] = o.description
	}
	p.options = nil
	for _, group := range tokens(strings.Join(lines, " ")) {
		for _, o := range bracketedOptions(group) {
			o.description = descriptions[o.primary().flag]
			p.options = append(p.options, o)
		}
	}
	p.addOptionsOf(rows) // The block has --no-audit where the row has --audit.
}

// bracketedOptions reads "[-S|--save|--save-dev]" and "[--omit <type> [--omit <type> ...]]". A letter belongs to
// the flag after it, and the value to the last flag.
func bracketedOptions(group string) (options []option) {
	words := tokens(strings.TrimSuffix(strings.TrimPrefix(group, "["), "]"))
	if len(words) == 0 {
		return nil
	}
	var spellings []spelling
	for flag := range strings.SplitSeq(words[0], "|") {
		s, isFlag := readSpelling(flag)
		if !isFlag {
			continue
		}
		spellings = append(spellings, s)
		if s.isLong() {
			options = append(options, option{spellings: spellings})
			spellings = nil
		}
	}
	if len(options) > 0 && len(words) > 1 {
		last := &options[len(options)-1]
		long := &last.spellings[len(last.spellings)-1]
		long.separator, long.values = "=", words[1:2]
		last.isRepeated = strings.HasSuffix(group, "...]]")
	}
	return options
}
