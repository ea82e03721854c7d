package cmdline

import (
	"cmp"
	"slices"
	"strings"

	"mcp-cli/internal/address"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/links"
)

// Parse reads a command line, without the program's name, as far as that is possible without a tool's schema.
// Link is what the program was run as, or nil.
//
// It returns the first mistake, but reads on, so that a later --json still shapes the error. What --agent rules
// out comes before any other mistake.
func Parse(link *links.Link, args []string) (Command, error) { return parse(link, args, false) }

// VerbAsTool reads the line again with its verb as the name of a tool.
func (c Command) VerbAsTool() (Command, error) { return parse(c.Link, c.Words(), true) }

// Reparse reads the line again, as Parse did.
func (c Command) Reparse() (Command, error) { return parse(c.Link, c.Words(), c.isVerbless) }

func parse(link *links.Link, args []string, isVerbless bool) (c Command, mistake error) {
	c = Command{Options: new(Options), Link: link, Verb: Verb{TakesAddress: true}, isVerbless: isVerbless}
	c.isAgentByVariable = IsOn("MCP_AGENT")
	c.Agent = c.isAgentByVariable
	c.serverVariable = readServerVariable()
	if link != nil {
		c.Servers.Config = link.Config
	}
	for len(args) > 0 && !c.HasAddress {
		next, err := c.readHeadPart(args)
		mistake = cmp.Or(mistake, err)
		c.parts = append(c.parts, next)
		args = args[len(next.words):]
		c.HasAddress = c.endsInAddress() && !c.namesRegistryServer(args)
	}
	c.tailStart, c.headOptions = len(c.parts), new(*c.Options)
	mistake = cmp.Or(mistake, c.checkFlagsSuitVerb())

	for flagsEnded := c.FlagsEnded; len(args) > 0; {
		flagsEnded = flagsEnded || args[0] == "--"
		next := wordPart(roleUnread, args[0])
		if IsFlag(args[0]) && !flagsEnded {
			next = c.guessTailFlag(args)
		}
		c.parts = append(c.parts, next)
		args = args[len(next.words):]
	}
	head := c.parts[:c.tailStart]
	return c, cmp.Or(c.checkAgent(head), c.checkApproved(head), mistake)
}

// readHeadPart reads the part that args start with, before a tool's address.
func (c *Command) readHeadPart(args []string) (part, error) {
	word := args[0]
	if word == "--" && !c.FlagsEnded {
		c.FlagsEnded = true
		return wordPart(roleDashes, word), nil
	}
	if IsFlag(word) && !c.FlagsEnded {
		return c.readFlag(args)
	}
	if c.Verb.Name == "" && len(c.Operands) == 0 && !c.isVerbless {
		if verb, found := FindVerb(word); found {
			c.Verb = verb
			return wordPart(roleVerb, word), nil
		}
	}
	c.Operands = append(c.Operands, word)
	return wordPart(roleOperand, word), nil
}

func (c *Command) endsInAddress() bool {
	if !c.Verb.TakesAddress || len(c.Operands) == 0 {
		return false
	}
	return c.HasSingleServer() || len(c.Operands) > 1 || address.MayNameTool(c.Operands[0])
}

// namesRegistryServer reports whether the operand of info is a name in the registry, and so no tool's address. A
// --registry in the rest of the line counts after a namespace, which has a dot. Elsewhere it may be a tool's.
func (c *Command) namesRegistryServer(rest []string) bool {
	if c.Verb.Name != "info" {
		return false
	}
	namespace, _, hasSlash := strings.Cut(c.Operands[0], "/")
	isNamespace := hasSlash && strings.Contains(namespace, ".") && !c.HasSingleServer()
	return c.Registry || isNamespace && slices.Contains(rest, "--registry")
}

// guessTailFlag applies a flag after a tool's address if it is probably ours. Bind reports any mistake in it.
func (c *Command) guessTailFlag(args []string) part {
	known := LongFlagIn(args[0])
	switch {
	case known == nil: // It is a short flag, or the tool's.
	case known.ChoosesServer: // It is not applied, but a suggestion can move it with its value.
		if len(args) > 1 && IsFlag(args[1]) {
			args = args[:1]
		}
		misplaced, _ := new(Options).readFlag(args)
		return misplaced
	case known.awaitsSchema || !known.Suits(c.Verb):
		return wordPart(roleUnread, args[0])
	}
	if unapplied, _ := new(Options).readFlag(args); slices.ContainsFunc(unapplied.flags, c.refuses) {
		return unapplied
	}
	guessed, _ := c.readFlag(args)
	return guessed
}

// AssumingOurFlags returns the command as if each --header and --root after the address were ours, which a server
// may need before it lists the tool that would tell. It reports false if that changes nothing.
func (c Command) AssumingOurFlags() (Command, bool) {
	if c.Agent { // It allows neither.
		return c, false
	}
	before := c.Servers
	takesHeaders := c.Servers.URL != "" || c.Servers.OpenAPI != ""
	c.Options = new(*c.Options)
	for tail := c.Tail(); len(tail) > 0 && tail[0] != "--" && !c.FlagsEnded; tail = tail[1:] {
		if f := LongFlagIn(tail[0]); f != nil && (f.Long == "root" || f.Long == "header" && takesHeaders) {
			_, _ = c.readFlag(tail)
		}
	}
	_, err := c.Servers.HeaderList()
	return c, !c.Servers.ConnectsLike(before) && err == nil
}

// checkFlagsSuitVerb refuses a flag that the verb would ignore.
func (c *Command) checkFlagsSuitVerb() error {
	if c.Help {
		return nil
	}
	for _, p := range c.parts {
		for _, f := range p.flags {
			if f.Suits(c.Verb) {
				continue
			}
			verbs := f.Verbs()
			return fault.New(fault.Usage, "--%s goes only with %s", f.Long, strings.Join(verbs, ", ")).
				Suggest("mcp-cli help %s", verbs[0])
		}
	}
	return nil
}
