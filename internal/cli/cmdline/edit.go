package cmdline

import (
	"cmp"
	"slices"
	"strings"
)

// The methods in this file return a changed copy of a command, for suggestions. A copy may have mistakes of its
// own, which Reparse and Bind report.

// withParts reads the line that the parts make. It stays bound if its verb and operands are the same.
func (c Command) withParts(parts []part) Command {
	changed, _ := parse(c.Link, wordsOf(parts), c.isVerbless)
	if c.binding != nil && changed.HasAddress && slices.Equal(changed.Operands, c.Operands) {
		changed, _ = changed.Bind(c.binding.tool, c.binding.nameWords)
	}
	return changed
}

// replacePart puts parts, which may be none, in place of the one at an index.
func (c Command) replacePart(at int, parts ...part) Command {
	return c.withParts(slices.Replace(slices.Clone(c.parts), at, at+1, parts...))
}

// WithVerb replaces the line's verb. It must have one.
func (c Command) WithVerb(name string) Command {
	return c.replacePart(c.indexOf(roleVerb, 0), wordPart(roleVerb, name))
}

// WithVerbAsTool returns the call of a tool that has the verb's name.
func (c Command) WithVerbAsTool() Command {
	at := c.indexOf(roleVerb, 0)
	return c.replacePart(at, wordPart(roleVerb, "call"), wordPart(roleOperand, c.VerbWord()))
}

// WithOperand puts words, which may be none, in place of the nth operand. Past the last, it adds them.
func (c Command) WithOperand(nth int, words ...string) Command {
	operands := part{role: roleOperand, words: words}
	if nth >= len(c.Operands) {
		return c.withParts(append(slices.Clone(c.parts), operands))
	}
	return c.replacePart(c.indexOf(roleOperand, nth), operands)
}

// WithArguments replaces the bound tool's arguments. Those that came from Arguments keep their place among
// our flags, and new ones go last.
func (c Command) WithArguments(arguments []Argument) Command {
	byPosition := map[int][]part{}
	for _, argument := range arguments {
		byPosition[argument.position] = append(byPosition[argument.position], argument.part())
	}
	var parts []part
	for i, p := range c.parts {
		if p.role == roleArgument {
			parts = append(parts, byPosition[i+1]...)
		} else {
			parts = append(parts, p)
		}
	}
	return c.withParts(append(parts, byPosition[0]...))
}

// WithArgument puts an argument in place of the one that it was made from, or adds a new one.
func (c Command) WithArgument(argument Argument) Command {
	others := slices.DeleteFunc(c.Arguments(), func(other Argument) bool { return other.position == argument.position })
	return c.WithArguments(append(others, argument))
}

// WithJSON replaces the word of JSONWord, or adds one.
func (c Command) WithJSON(word string) Command {
	for _, argument := range c.Arguments() {
		if argument.Name == "" {
			return c.WithArgument(argument.Replace("", word))
		}
	}
	for i, p := range c.parts {
		if p.sets("params") || p.sets("args") {
			return c.replacePart(i, p.withValue(word))
		}
	}
	return c.WithArgument(Argument{Value: word})
}

// withValue returns a long flag with another value, written in the same way.
func (p part) withValue(value string) part {
	name, _, isJoined := strings.Cut(p.words[0], "=")
	if p.words = []string{name, value}; isJoined {
		p.words = []string{name + "=" + value}
	}
	return p
}

// value returns that of a long flag.
func (p part) value() string {
	if len(p.words) > 1 {
		return p.words[1]
	}
	_, value, _ := strings.Cut(p.words[0], "=")
	return value
}

// WithFlag adds one of our flags, with its value if it has one. It goes last, unless it would not be ours there.
func (c Command) WithFlag(name string, value ...string) Command {
	at := len(c.parts)
	if c.binding != nil && c.declares(strings.TrimPrefix(name, "--")) {
		at = c.indexOf(roleOperand, 0)
	}
	if dashes := c.indexOf(roleDashes, 0); dashes >= 0 {
		at = min(at, dashes)
	}
	added := part{role: roleFlag, words: append([]string{name}, value...)}
	return c.withParts(slices.Insert(slices.Clone(c.parts), at, added))
}

// WithoutFlag takes out every use of a long flag.
func (c Command) WithoutFlag(long string) Command {
	return c.withParts(slices.DeleteFunc(slices.Clone(c.parts), func(p part) bool { return p.sets(long) }))
}

// WithArgumentForFlag takes out a long flag, and adds an argument: in its place, if that is after the address.
func (c Command) WithArgumentForFlag(long string, argument Argument) Command {
	if at := slices.IndexFunc(c.parts, func(p part) bool { return p.sets(long) }); at >= c.tailStart {
		return c.replacePart(at, argument.part())
	}
	return c.WithoutFlag(long).WithArgument(argument)
}

// WithFlagValue changes the first use of a long flag that has the value old. An empty new value takes it out.
func (c Command) WithFlagValue(long, old, value string) Command {
	at := slices.IndexFunc(c.parts, func(p part) bool { return p.sets(long) && p.value() == old })
	switch {
	case at < 0:
		return c
	case value == "":
		return c.replacePart(at)
	}
	return c.replacePart(at, c.parts[at].withValue(value))
}

// WithFlagRenamed gives an unknown flag another name, and keeps its value.
func (c Command) WithFlagRenamed(old, name string) Command {
	for i, p := range c.parts {
		rest, found := strings.CutPrefix(p.words[0], old)
		if found && p.role == roleFlag && (rest == "" || rest[0] == '=') {
			return c.replacePart(i, wordPart(roleFlag, name+rest))
		}
	}
	return c
}

// ReplaceUnknownFlags offers each unknown flag to replace, with the word that may be its value.
// If that reports true, its words, which may be none, take the place of both.
func (c Command) ReplaceUnknownFlags(replace func(name, value string) ([]string, bool)) Command {
	var parts []part
	for i := 0; i < len(c.parts); i++ {
		p := c.parts[i]
		if p.role == roleFlag && len(p.flags) == 0 {
			name, value, isJoined := strings.Cut(p.words[0], "=")
			takesNext := !isJoined && i+1 < len(c.parts)
			if takesNext {
				value = c.parts[i+1].words[0]
			}
			words, isReplaced := replace(name, value)
			if isReplaced {
				p.words = words
			}
			if isReplaced && takesNext {
				i++
			}
		}
		parts = append(parts, p)
	}
	return c.withParts(parts)
}

// WithServerFlagsFirst moves flags such as --config from after a tool's address to the start of the line.
// It reports whether there were any.
func (c Command) WithServerFlagsFirst() (Command, bool) {
	var moved []part
	others := slices.Clone(c.parts[:c.tailStart])
	for _, p := range c.parts[c.tailStart:] {
		if known := LongFlagIn(p.words[0]); p.role == roleFlag && known != nil && known.ChoosesServer {
			moved = append(moved, p)
		} else {
			others = append(others, p)
		}
	}
	return c.withParts(append(moved, others...)), len(moved) > 0
}

// WithOurFlagFirst finds the flags of ours that go to the bound tool only because its schema is open. It returns
// the first, and the command with them all before the address, where they are ours.
func (c Command) WithOurFlagFirst() (flag string, _ Command) {
	var moved, others []part
	for _, p := range c.parts {
		known := LongFlagIn(p.argument.Name)
		if known == nil || !known.isRecent || c.declares(known.Long) {
			others = append(others, p)
			continue
		}
		read, _ := new(Options).readFlag(p.words)
		moved = append(moved, read)
		if rest := p.words[len(read.words):]; len(rest) > 0 { // The tool took the word after a switch for its value.
			others = append(others, part{role: roleUnread, words: rest})
		}
		flag = cmp.Or(flag, p.argument.Name)
	}
	if flag == "" {
		return "", c
	}
	return flag, c.withParts(append(moved, others...))
}

// WithTwoDashes writes each -name that the bound tool declares as --name.
func (c Command) WithTwoDashes() Command {
	parts := slices.Clone(c.parts)
	for i := c.tailStart; i < len(parts); i++ {
		words := parts[i].words
		name, _, _ := strings.Cut(words[0], "=")
		if parts[i].role == roleFlag && !strings.HasPrefix(name, "--") && c.declares(name[1:]) {
			parts[i].words = append([]string{"-" + words[0]}, words[1:]...)
		}
	}
	return c.withParts(parts)
}

// UpToVerb returns the line as far as its verb.
func (c Command) UpToVerb() Command { return c.withParts(c.parts[:c.indexOf(roleVerb, 0)+1]) }

// UpToOperand returns the line as far as its nth operand, with the first mistake in that.
func (c Command) UpToOperand(nth int) (Command, error) {
	return parse(c.Link, wordsOf(c.parts[:c.indexOf(roleOperand, nth)+1]), c.isVerbless)
}
