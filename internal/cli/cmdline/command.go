// Package cmdline reads a command line into an immutable Command, and prints a Command as a line for a shell.
//
// What a flag after a tool's address means depends on that tool's schema. So Parse reads the line up to the
// address, and Bind reads the rest once the tool is known. Each returns a new value, and neither acts.
package cmdline

import (
	"slices"

	"mcp-cli/internal/links"
)

// Command is a command line that has been read. It is never changed: the methods named With return another.
type Command struct {
	// Options are the values of our flags. Until Bind, they hold the flags after a tool's address that are
	// probably ours, since those may be needed to find the tool. It is a pointer to keep a Command
	// small, since growing the stack for copies of it shows in the start-up time.
	*Options
	// Link is what the program was run as, or nil.
	Link *links.Link
	// Verb is that of the plain path, without a name, if the line has none.
	Verb Verb
	// Operands are the words that are neither the verb nor flags, up to and including a tool's address.
	Operands []string
	// HasAddress is set if the operands end in a tool's address.
	HasAddress bool
	// FlagsEnded is set if -- came before the last operand.
	FlagsEnded bool

	parts []part
	// tailStart is the index of the first part after a tool's address, or the number of parts.
	tailStart int
	// headOptions are those that the parts before tailStart set.
	headOptions *Options
	// isVerbless is set if a verb's name is read as a tool's.
	isVerbless bool
	// isAgentByVariable is set under MCP_AGENT.
	isAgentByVariable bool
	// serverVariable is the value of MCP_CLI_SERVER.
	serverVariable string
	// binding is nil until Bind.
	binding *binding
}

// role is what a part of a command line is.
type role int

const (
	roleVerb    role = iota
	roleOperand      // It is a word before the tail.
	roleFlag         // It is one of our flags, or an unknown one.
	roleDashes       // It is the -- that ends the flags.
	roleUnread       // It is a word of the tail before Bind, or a further word of the tool's name after it.
	roleArgument
)

// part is one unit of a command line, such as a flag with its value.
type part struct {
	role role
	// words are the part as it was typed.
	words []string
	// flags are those that a roleFlag sets. It has several if it is a cluster such as -jd, and none if it is unknown.
	flags []*Flag
	// argument is the meaning of a roleArgument.
	argument Argument
}

func wordPart(r role, word string) part { return part{role: r, words: []string{word}} }

func (p part) sets(long string) bool {
	return slices.ContainsFunc(p.flags, func(f *Flag) bool { return f.Long == long })
}

func wordsOf(parts []part) (words []string) {
	for _, p := range parts {
		words = append(words, p.words...)
	}
	return words
}

// Words returns the line as a program is given it, without the program's name.
func (c Command) Words() []string { return wordsOf(c.parts) }

// Tail returns the words after a tool's address.
func (c Command) Tail() []string { return wordsOf(c.parts[c.tailStart:]) }

// VerbWord returns the verb as it was typed, or "".
func (c Command) VerbWord() string {
	if at := c.indexOf(roleVerb, 0); at >= 0 {
		return c.parts[at].words[0]
	}
	return ""
}

// indexOf returns where the nth part of a role is, counting from 0, or -1.
func (c Command) indexOf(r role, nth int) int {
	for i, p := range c.parts {
		if p.role != r {
			continue
		}
		if nth == 0 {
			return i
		}
		nth--
	}
	return -1
}

// AfterDashes returns the operands that follow --.
func (c Command) AfterDashes() []string {
	at := c.indexOf(roleDashes, 0)
	if at < 0 {
		return nil
	}
	return wordsOf(c.parts[at+1:])
}

// OnlyShows reports whether the verb never calls.
func (c Command) OnlyShows() bool { return c.Verb.Name == "info" || c.Verb.Name == "list" }

// MayYield reports whether a tool of the verb's name would win over the verb. See VerbAsTool.
func (c Command) MayYield() bool {
	return c.HasSingleServer() && slices.Contains([]string{"search", "read", "get", "list"}, c.VerbWord())
}

// IsTimeoutGuessed reports whether --timeout follows a tool's address and may yet turn out to be the tool's.
func (c Command) IsTimeoutGuessed() bool {
	isInTail := c.Servers.Timeout != c.headOptions.Servers.Timeout
	return isInTail && c.binding == nil && !slices.ContainsFunc(c.Tail(), isJSONWord)
}

// IsBaseURLGuessed reports whether --base-url follows a tool's address and may yet turn out to be the tool's.
func (c Command) IsBaseURLGuessed() bool {
	return c.binding == nil && c.Servers.BaseURL != "" && c.headOptions.Servers.BaseURL == ""
}
