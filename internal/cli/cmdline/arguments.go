package cmdline

import (
	"strings"

	"mcp-cli/internal/schema"
)

// Argument is one argument of a tool as it was typed: name=value, --name value, or a word on its own.
type Argument struct {
	// Name has its dashes, if any. It is empty for a word on its own, such as JSON.
	Name string
	// Value has its @, if it names a file.
	Value string
	// Setting is what an argument with a name means. For a file, its Value is the path.
	Setting schema.Setting

	form argumentForm
	// position is one more than the index of its part, or 0 for an argument that is on no line yet.
	position int
}

// argumentForm is how a name and its value are written.
type argumentForm int

const (
	joined   argumentForm = iota // name=value
	separate                     // --name value
	bare                         // --name
)

// Replace returns name=value, or without a name a word on its own, to stand in the argument's place.
func (a Argument) Replace(name, value string) Argument {
	return Argument{Name: name, Value: value, position: a.position}
}

// Follows reports whether the argument stands directly after another.
func (a Argument) Follows(other Argument) bool { return a.position == other.position+1 }

// IsFlag reports whether the argument was written with dashes. Its value is then always literal.
func (a Argument) IsFlag() bool { return strings.HasPrefix(a.Name, "--") }

// HasValue is false of a flag that stands for true or false by itself.
func (a Argument) HasValue() bool { return a.form != bare }

func (a Argument) part() part {
	words := []string{a.Name + "=" + a.Value}
	switch {
	case a.Name == "":
		words = []string{a.Value}
	case a.form == separate:
		words = []string{a.Name, a.Value}
	case a.form == bare:
		words = []string{a.Name}
	}
	return part{role: roleArgument, words: words, argument: a}
}

// Arguments returns the tool's arguments in their order. There are none before Bind.
func (c Command) Arguments() (arguments []Argument) {
	for i, p := range c.parts {
		if p.role == roleArgument {
			p.argument.position = i + 1
			arguments = append(arguments, p.argument)
		}
	}
	return arguments
}

// Settings returns what the arguments with a name mean.
func (c Command) Settings() (settings []schema.Setting) {
	for _, argument := range c.Arguments() {
		if argument.Name != "" {
			settings = append(settings, argument.Setting)
		}
	}
	return settings
}

// LooseWords returns the arguments without a name, and then the values of --params.
func (c Command) LooseWords() (words []string) {
	for _, argument := range c.Arguments() {
		if argument.Name == "" {
			words = append(words, argument.Value)
		}
	}
	return append(words, c.Call.Params...)
}

// JSONWord returns the argument that stands for a whole object: JSON, @FILE or -.
func (c Command) JSONWord() (string, bool) {
	words := c.LooseWords()
	if len(words) != 1 || !isJSONWord(words[0]) && !looksLikeObject(words[0]) {
		return "", false
	}
	return words[0], true
}

// HasArguments reports whether the line gives the tool anything.
func (c Command) HasArguments() bool {
	return c.indexOf(roleArgument, 0) >= 0 || len(c.Call.Params) > 0
}

func isJSONWord(word string) bool {
	return word == "-" || strings.IndexAny(strings.TrimSpace(word), "{[@") == 0
}

// looksLikeObject is true of JSON that quoting has spoilt, but not of code such as () => {}.
func looksLikeObject(s string) bool {
	before, _, found := strings.Cut(s, "{")
	return found && !strings.Contains(before, "(")
}

// IsArgument reports whether a word is JSON or name=value, and so no part of a tool's name.
func IsArgument(word string) bool { return isJSONWord(word) || strings.Contains(word, "=") }
