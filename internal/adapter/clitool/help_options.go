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
}

// spelling is one way to write an option, such as "-n N" or "--color[=WHEN]".
type spelling struct {
	flag string
	// joint stands between the flag and its value: "=", " " or nothing.
	joint    string
	values   []string
	optional bool
}

func startsOption(r row) bool {
	word, _, _ := strings.Cut(r.text, " ")
	_, isFlag := readSpelling(strings.TrimRight(word, ",:"))
	return (isFlag || word == "--") && (r.indent > 0 || strings.Contains(r.text, "  "))
}

// readOption reads the option that rows start with, and returns how many it takes.
func (p *page) readOption(rows []row) int {
	const roomForShortFlag = 6
	line, used := rows[0].text, 1
	if strings.HasSuffix(line, ",") && !strings.Contains(line, "  ") && len(rows) > 1 && startsOption(rows[1]) {
		line, used = line+" "+rows[1].text, 2
	}
	var off []spelling
	if head, rest, _ := strings.Cut(line, "  "); p.style == click && strings.Contains(head, " / -") { // "--upper / --lower"
		on, other, _ := strings.Cut(head, " / ")
		off, _ = readSpellings(other)
		line = on + "  " + rest
	}
	spellings, description := readSpellings(line)
	lines := []string{description}
	for ; used < len(rows); used++ {
		r, deeper := rows[used], rows[used].indent-rows[0].indent
		if r.text == "" || deeper <= 0 || deeper <= roomForShortFlag && r.text[0] == '-' {
			break
		}
		lines = append(lines, r.text)
	}
	o := option{spellings: spellings, description: prose(lines...)}
	o.required = o.mentions("(required)", "[required]", "; required]")
	if len(off) > 0 {
		o.opposite = option{spellings: off}.main().flag
	}
	if len(spellings) > 0 {
		p.options = append(p.options, o)
	}
	return used
}

// readSpellings splits an option's row, even where no gap precedes the description.
func readSpellings(line string) (spellings []spelling, description string) {
	head, description, hasGap := strings.Cut(line, "  ")
	if words := tokens(head); len(words) == 1 && strings.HasPrefix(strings.TrimSpace(description), "--") { // "-a  --all  text"
		var long string
		long, description, hasGap = strings.Cut(strings.TrimSpace(description), "  ")
		head += " " + long
	}
	words := tokens(strings.NewReplacer(",-", ", -", "|-", " -", "/-", " -", " | ", " ", " / -", " -", " or -", " -").Replace(strings.TrimSuffix(head, ":")))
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
			s.joint = " "
		}
		for _, word := range words[:count] {
			s.values = append(s.values, strings.TrimSuffix(word, ","))
		}
		spellings, words = append(spellings, s), words[count:]
	}
	return spellings, strings.Join(words, " ") + " " + description
}

// countValues returns how many of the words after a flag stand for its values.
func countValues(words []string, hasGap bool) int {
	if next := slices.IndexFunc(words, func(word string) bool { return word[0] == '-' }); next >= 0 {
		words = words[:next]
	}
	switch {
	case !slices.ContainsFunc(words, func(word string) bool { return !isPlaceholder(word) }):
		return len(words)
	case isPlaceholder(words[0]):
		return 1
	case !unicode.IsUpper(rune(words[0][0])) && (len(words) == 1 || len(words) == 2 && hasGap):
		return len(words)
	}
	return 0
}

func isPlaceholder(word string) bool {
	return strings.IndexAny(word, "<[{('") == 0 || word == "..." || word == strings.ToUpper(word) && word != strings.ToLower(word)
}

// readSpelling reads a flag, with a value that is attached to it.
func readSpelling(word string) (spelling, bool) {
	name := strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-")
	name = strings.TrimPrefix(name, "[no-]")
	if name == word || name == "" || !isNameEnd(name[0]) {
		return spelling{}, false
	}
	rest := strings.TrimLeftFunc(name, func(r rune) bool {
		return r <= unicode.MaxASCII && isNameEnd(byte(r)) || strings.ContainsRune("-_.", r)
	})
	s := spelling{flag: strings.TrimRight(word[:len(word)-len(rest)], ".")}
	if strings.HasPrefix(rest, "[") && strings.HasSuffix(rest, "]") {
		s.optional, rest = true, rest[1:len(rest)-1]
	} else if rest != "" && rest[0] != '=' && rest[0] != '<' {
		return s, false
	}
	if value, isJoined := strings.CutPrefix(rest, "="); isJoined {
		s.joint, s.values = "=", []string{value}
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
			words, start = append(words, s[start:i]), i+1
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

// main returns the first long spelling, with the values that any spelling shows.
func (o option) main() spelling {
	s := o.spellings[max(0, slices.IndexFunc(o.spellings, func(s spelling) bool { return len(s.flag) > 2 }))]
	if i := slices.IndexFunc(o.spellings, func(s spelling) bool { return s.values != nil }); s.values == nil && i >= 0 {
		other := o.spellings[i]
		s.values, s.optional, s.joint = other.values, other.optional || other.flag == s.flag, other.joint
		if len(s.flag) > 2 {
			s.joint = cmp.Or(s.joint, "=")
		}
	}
	return s
}
