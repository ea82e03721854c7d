package cmdline

import (
	"errors"
	"os"
	"slices"
	"strings"

	"mcp-cli/internal/build"
	"mcp-cli/internal/fault"
)

// agentRule says whether a verb or a flag may be used under --agent. Each must declare one, and one that does
// not is refused.
type agentRule int

const (
	undeclared agentRule = iota
	allowed
	// refused is for whatever names a program, an address, a folder to offer or a file to write.
	refused
	// needsApproval is for a flag that speaks for a person.
	needsApproval
	// allowedWithLogs is for --audit, which with any other verb names a file to write.
	allowedWithLogs
)

// IsOn reports whether a variable that is a switch is set to anything but 0 or false.
func IsOn(variable string) bool {
	value := strings.ToLower(os.Getenv(variable))
	return value != "" && value != "0" && value != "false"
}

// setAgent never turns --agent off, since a host may allow any line that starts with those letters.
func (o *Options) setAgent(isOn bool) error {
	o.Agent = true
	if !isOn {
		return errors.New("takes no value")
	}
	return nil
}

// setReadOnly is not undone under --agent either, so that it can be part of an allowed prefix.
func (o *Options) setReadOnly(isOn bool) error {
	o.ReadOnly = isOn || o.ReadOnly && o.Agent
	return nil
}

// CanBeApproved reports whether --approved would count. Under MCP_AGENT no prefix tells a host to ask its person.
func (c Command) CanBeApproved() bool { return !c.isAgentByVariable }

// checkAgent refuses what --agent rules out, among the parts that are known to be ours.
func (c Command) checkAgent(parts []part) error {
	if !c.Agent {
		return nil
	}
	if c.Verb.Name != "" && c.Verb.agent != allowed {
		return notAllowed(c.VerbWord())
	}
	for _, p := range parts {
		for _, f := range p.flags {
			if c.refuses(f) {
				return notAllowed("--" + f.Long)
			}
		}
	}
	return nil
}

// refuses reports whether --agent rules a flag out.
func (c Command) refuses(f *Flag) bool {
	switch {
	case !c.Agent, f.agent == allowed, f.agent == needsApproval:
		return false
	case f.agent == allowedWithLogs:
		return c.Verb.Name != "logs"
	}
	return true
}

func notAllowed(word string) error {
	failure := fault.New(fault.NotAllowed, "%s is not allowed under --agent", word)
	if word == "--output" {
		return failure.Suggest("to save a result, add --raw > FILE")
	}
	return failure.Suggest("mcp-cli help agent")
}

// checkApproved refuses an --approved that a host could mistake for part of an allowed command.
func (c Command) checkApproved(parts []part) error {
	for i, p := range parts {
		switch {
		case !p.sets("approved"):
		case c.isAgentByVariable:
			return fault.New(fault.NotAllowed, "--approved is not allowed under MCP_AGENT").
				Suggest("ask a person to make this call")
		case i > 0 && c.Agent:
			return fault.New(fault.NotAllowed, "--approved counts only as the very first argument").
				Suggest("%s", c.WithApproval())
		case !c.Agent:
			return fault.New(fault.Usage, "--approved goes with --agent").Suggest("mcp-cli help agent")
		}
	}
	return nil
}

// FlagNeedingApproval returns a flag on the line that speaks for a person who has not approved it, or "".
func (c Command) FlagNeedingApproval() string {
	if !c.Agent || c.Approved {
		return ""
	}
	for _, p := range c.parts {
		for _, f := range p.flags {
			if f.agent == needsApproval {
				return "--" + f.Long
			}
		}
	}
	return ""
}

// WithApproval returns the same command behind --approved, for which a host asks its person.
func (c Command) WithApproval() Command {
	others := slices.DeleteFunc(slices.Clone(c.parts), func(p part) bool { return p.sets("approved") })
	return c.withParts(append([]part{wordPart(roleFlag, "--approved")}, others...))
}

// wordsWithAgentFirst is Words with --approved and --agent in front, where a host's rules look for them.
func (c Command) wordsWithAgentFirst() []string {
	isPrefix := func(p part) bool { return p.sets("agent") || p.sets("approved") }
	head := c.parts[:c.tailStart]
	if !c.Agent || !slices.ContainsFunc(head, isPrefix) {
		return c.Words()
	}
	words := []string{"--agent"}
	if head[0].sets("approved") {
		words = []string{"--approved", "--agent"}
	}
	words = append(words, wordsOf(slices.DeleteFunc(slices.Clone(head), isPrefix))...)
	return append(words, c.Tail()...)
}

// agentPrefixFor returns the words that keep another command under --agent. There are none for a command that
// only a person may run.
func (c Command) agentPrefixFor(words []string) []string {
	if !c.Agent || c.isAgentByVariable {
		return nil
	}
	other, err := Parse(c.Link, append([]string{"--agent"}, words...))
	if fault.Is(err, fault.NotAllowed) || other.Approved {
		return nil
	}
	return []string{"--agent"}
}

// KeepingAgent returns a suggestion that is a command of ours with this command's --agent. Lower layers write
// their suggestions without knowing of that flag.
func (c Command) KeepingAgent(suggestion string) string {
	rest, isCommand := strings.CutPrefix(suggestion, build.Name+" ")
	words := strings.Fields(rest)
	if !isCommand || len(words) == 0 || words[0] == "--agent" || c.agentPrefixFor(words) == nil {
		return suggestion
	}
	return build.Name + " --agent " + rest
}
