package clitool

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// option is an option as a help page shows it.
type option struct {
	spellings   []spelling
	description string
	required    bool
	// usageOnly is set if it has no row of its own.
	usageOnly bool
	// opposite is the switch that turns this one off.
	opposite string
	// isRepeated is set if the help shows it given several times.
	isRepeated bool
	// isSigned is set if its value may start with a sign, as in "-mtime -7".
	isSigned bool
	// endsAt has the words that end its values, as ";" does for find's -exec.
	endsAt []string
}

// spelling is one way to write an option, such as "-n N" or "--color[=WHEN]".
type spelling struct {
	flag string
	// separator stands between the flag and its value: "=", " " or nothing.
	separator string
	values    []string
	optional  bool
}

// isLong reports whether the flag has more than one letter.
func (s spelling) isLong() bool { return len(s.flag) > len("-x") }

func startsOption(r row) bool {
	word, _, _ := strings.Cut(r.text, " ")
	_, isFlag := readSpelling(strings.TrimRight(word, ",:"))
	return (isFlag || word == "--") && (r.indent > 0 || strings.Contains(r.text, "  "))
}

// readOption reads the option that rows start with, and returns how many it takes.
func (p *page) readOption(rows []row) int {
	const roomForShortFlag = 6
	line := rows[0].text
	used := 1
	// The spellings may go on in a second row.
	if strings.HasSuffix(line, ",") && !strings.Contains(line, "  ") && len(rows) > 1 && startsOption(rows[1]) {
		line += " " + rows[1].text
		used++
	}
	var off []spelling
	head, rest, _ := strings.Cut(line, "  ")
	if p.style == click && strings.Contains(head, " / -") { // as in "--upper / --lower"
		on, other, _ := strings.Cut(head, " / ")
		off, _ = readSpellings(other)
		line = on + "  " + rest
	}
	spellings, description := readSpellings(line)
	lines := []string{description}
	for ; used < len(rows); used++ {
		r := rows[used]
		deeper := r.indent - rows[0].indent
		isNextOption := deeper <= roomForShortFlag && strings.HasPrefix(r.text, "-")
		if r.text == "" || deeper <= 0 || isNextOption {
			break
		}
		lines = append(lines, r.text)
	}
	o := option{spellings: spellings, description: prose(lines...)}
	o.required = o.mentions("(required)", "[required]", "; required]")
	if len(off) > 0 {
		o.opposite = option{spellings: off}.primary().flag
	}
	if len(spellings) > 0 {
		p.options = append(p.options, o)
	}
	return used
}

// readSpellings splits an option's row, even where no gap precedes the description.
func readSpellings(line string) (spellings []spelling, description string) {
	head, description, hasGap := strings.Cut(line, "  ")
	if len(tokens(head)) == 1 && strings.HasPrefix(strings.TrimSpace(description), "--") { // as in "-a  --all  text"
		var long string
		long, description, hasGap = strings.Cut(strings.TrimSpace(description), "  ")
		head += " " + long
	}
	separators := strings.NewReplacer(",-", ", -", "|-", " -", "/-", " -", " | ", " ", " / -", " -", " or -", " -")
	words := tokens(separators.Replace(strings.TrimSuffix(head, ":")))
	for len(words) > 0 {
		s, isFlag := readSpelling(strings.TrimSuffix(words[0], ","))
		if words[0] == "--" {
			s, isFlag = spelling{flag: "--"}, true
		}
		if !isFlag {
			break
		}
		words = words[1:]
		count := countValues(words, hasGap)
		if count > 0 && s.values == nil {
			s.separator = " "
		}
		for _, word := range words[:count] {
			s.values = append(s.values, strings.TrimSuffix(word, ","))
		}
		spellings = append(spellings, s)
		words = words[count:]
	}
	return spellings, strings.Join(words, " ") + " " + description
}

// countValues returns how many of the words after a flag stand for its values.
func countValues(words []string, hasGap bool) int {
	if next := slices.IndexFunc(words, func(word string) bool { return word[0] == '-' }); next >= 0 {
		words = words[:next]
	}
	switch {
	case arePlaceholders(words):
		return len(words)
	case isPlaceholder(words[0]):
		return 1
	case unicode.IsUpper(rune(words[0][0])): // The description has begun.
		return 0
	case len(words) == 1, len(words) == 2 && hasGap: // as in "--name string"
		return len(words)
	}
	return 0
}

// isPlaceholder reports whether a word stands for a value, as <file>, [N] and FILE do.
func isPlaceholder(word string) bool {
	isCapitals := word == strings.ToUpper(word) && word != strings.ToLower(word)
	return isCapitals || word == "..." || strings.IndexAny(word, "<[{('") == 0
}

func arePlaceholders(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !isPlaceholder(word) })
}

// readSpelling reads a flag, with a value that is attached to it.
func readSpelling(word string) (spelling, bool) {
	name := strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-")
	name = strings.TrimPrefix(name, "[no-]")
	if name == word || name == "" || !isAlphanumeric(name[0]) {
		return spelling{}, false
	}
	rest := trimNameCharacters(name, "-_.")
	s := spelling{flag: strings.TrimRight(word[:len(word)-len(rest)], ".")}
	if strings.HasPrefix(rest, "[") && strings.HasSuffix(rest, "]") {
		s.optional = true
		rest = rest[1 : len(rest)-1]
	} else if rest != "" && rest[0] != '=' && rest[0] != '<' {
		return s, false
	}
	if value, isJoined := strings.CutPrefix(rest, "="); isJoined {
		s.separator = "="
		s.values = []string{value}
	} else if rest != "" {
		s.values = []string{rest}
	}
	isNumberItself := s.flag == "-NUM" // as in grep -3
	return s, !isNumberItself && !strings.HasSuffix(s.flag, "-")
}

// tokens splits at the spaces that are outside brackets.
func tokens(s string) []string {
	var words []string
	depth, start := 0, 0
	for i, r := range s {
		switch {
		case strings.ContainsRune("<[{(", r):
			depth++
		case strings.ContainsRune(">]})", r):
			depth = max(0, depth-1)
		case r == ' ' && depth == 0:
			words = append(words, s[start:i])
			start = i + 1
		}
	}
	return slices.DeleteFunc(append(words, s[start:]), func(word string) bool { return word == "" })
}

func (o option) mentions(phrases ...string) bool {
	description := strings.ToLower(o.description)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(description, phrase) })
}

func (o option) has(flag string) bool {
	return slices.ContainsFunc(o.spellings, func(s spelling) bool { return s.flag == flag })
}

// primary returns the first long spelling, or else the first, with the values that any spelling shows.
func (o option) primary() spelling {
	s := o.spellings[max(0, slices.IndexFunc(o.spellings, spelling.isLong))]
	i := slices.IndexFunc(o.spellings, func(s spelling) bool { return s.values != nil })
	if s.values != nil || i < 0 {
		return s
	}
	other := o.spellings[i]
	s.values = other.values
	s.optional = other.optional || other.flag == s.flag // One flag is shown both with and without a value.
	s.separator = other.separator
	if s.isLong() {
		s.separator = cmp.Or(s.separator, "=")
	}
	return s
}

// optionsByFlag returns the index of the option that each flag belongs to.
func (p page) optionsByFlag() map[string]int {
	known := map[string]int{}
	for i, o := range p.options {
		for _, s := range o.spellings {
			known[s.flag] = i
			known[strings.Replace(s.flag, "[no-]", "", 1)] = i
		}
	}
	return known
}

// addOptionsOf adds the options that have rows on another page, unless this one has a row for them.
// Those of the other's usage are its command's alone.
func (p *page) addOptionsOf(other page) {
	known := p.optionsByFlag()
	for _, o := range other.options {
		switch i, isKnown := known[o.primary().flag]; {
		case o.usageOnly:
		case !isKnown:
			p.options = append(p.options, o)
		case p.options[i].usageOnly:
			p.options[i] = o
		}
	}
}
