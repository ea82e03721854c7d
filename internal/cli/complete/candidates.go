// Package complete completes a command line for bash, zsh and fish. It asks no server, and takes any failure to
// mean that nothing is known.
package complete

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/config/dialect"
	"mcp-cli/internal/links"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// Completer completes the words of one program.
type Completer struct {
	// Link is what the program was run as, or nil.
	Link *links.Link
	// Open returns the servers that a command line has in view, offline.
	Open       func(cmdline.Command) (*toolbox.Toolbox, error)
	HelpTopics []string
}

// candidate is a word that completion offers.
type candidate struct {
	word, description string
	// isPartial is set if the word goes on, so that no space follows it.
	isPartial bool
}

func (c candidate) summary() string { return text.EscapeControls(text.FirstSentence(c.description)) }

// line is the words before the one that is completed.
type line struct {
	cmdline.Command
	// box is nil if the servers in view are unknown.
	box *toolbox.Toolbox
	// current is the word that is completed.
	current string
}

// candidates returns what the last of a command line's words may become.
func (c Completer) candidates(ctx context.Context, words []string) []candidate {
	l := c.readLine(ctx, words)
	if l.HasAddress {
		return startingWith(l.current, l.tailCandidates(ctx))
	}
	found, isForFlag := l.flagCandidates()
	if !isForFlag {
		found = l.operandCandidates(ctx, c.HelpTopics)
	}
	return startingWith(l.current, found)
}

func (c Completer) readLine(ctx context.Context, words []string) line {
	l := line{current: words[len(words)-1]}
	l.Command, _ = cmdline.Parse(c.Link, words[:len(words)-1])
	l.box, _ = c.Open(withVariablesExpanded(l.Command))
	if l.box == nil {
		return l
	}
	if l.MayYield() {
		isVerbsName := func(tool candidate) bool { return tool.word == l.VerbWord() }
		if slices.ContainsFunc(l.listCandidates(ctx, l.box.Names()[0], schema.Tools, ""), isVerbsName) {
			l.Command, _ = l.VerbAsTool()
		}
	}
	l.Command, _ = l.ForServers(l.box)
	return l
}

// withVariablesExpanded does to the flags that choose servers what the shell will, short of running anything.
func withVariablesExpanded(cmd cmdline.Command) cmdline.Command {
	cmd.Options = new(*cmd.Options)
	servers := &cmd.Servers
	servers.Config, servers.OpenAPI = expandPath(servers.Config), expandPath(servers.OpenAPI)
	servers.URL, servers.BaseURL = os.ExpandEnv(servers.URL), os.ExpandEnv(servers.BaseURL)
	servers.Headers = slices.Clone(servers.Headers)
	for i, header := range servers.Headers {
		servers.Headers[i] = os.ExpandEnv(header)
	}
	return cmd
}

// startingWith also drops repeats, and words that no shell could be handed on one line.
func startingWith(prefix string, all []candidate) []candidate {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(one candidate) bool {
		isPrintable := utf8.ValidString(one.word) && !strings.ContainsFunc(one.word, unicode.IsControl)
		if !strings.HasPrefix(one.word, prefix) || seen[one.word] || !isPrintable {
			return true
		}
		seen[one.word] = true
		return false
	})
}

func wholeWords(prefix string, words ...string) (found []candidate) {
	for _, word := range words {
		found = append(found, candidate{word: prefix + word})
	}
	return found
}

// previous returns the word before the current one, unless that ends a tool's address.
func (l line) previous() string {
	words := l.Words()
	if l.HasAddress {
		words = l.Tail()
	}
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// flagCandidates also reports whether the current word is one of our flags or its value.
func (l line) flagCandidates() (found []candidate, isForFlag bool) {
	if l.FlagsEnded {
		return nil, false
	}
	if f := cmdline.FlagTaking(l.previous(), l.current); f != nil {
		return flagValueCandidates(f, "", l.current), true
	}
	if !strings.HasPrefix(l.current, "-") {
		return nil, false
	}
	if name, value, hasValue := strings.Cut(l.current, "="); hasValue {
		return flagValueCandidates(cmdline.LongFlagIn(name), name+"=", value), true
	}
	for _, f := range cmdline.Flags {
		if f.Suits(l.Verb) && (!f.ChoosesServer || !l.HasAddress) {
			found = append(found, candidate{word: "--" + f.Long})
		}
	}
	return found, true
}

// operandCandidates are for a word that is no flag, up to a tool's address.
func (l line) operandCandidates(ctx context.Context, helpTopics []string) []candidate {
	switch {
	case l.Verb.TakesAddress:
		return l.addressCandidates(ctx)
	case l.Verb.Name == "import":
		return append(wholeWords("", dialect.Names()...), fileCandidates("", l.current)...)
	case len(l.Operands) > 0, slices.Contains([]string{"add", "grep", "search", "version"}, l.Verb.Name):
		return nil
	case l.Verb.Name == "completion":
		return wholeWords("", Shells...)
	case l.Verb.Name == "help":
		return wholeWords("", helpTopics...)
	case l.box != nil && !l.box.IsSingle():
		return wholeWords("", l.box.Names()...)
	}
	return nil
}

func (l line) addressCandidates(ctx context.Context) (found []candidate) {
	if l.Verb.Name == "" && len(l.Operands) == 0 {
		found = wholeWords("", cmdline.VerbNames()...)
	}
	switch server, _, hasSlash := strings.Cut(l.current, "/"); {
	case l.box == nil:
		return found
	case l.box.IsSingle():
		return append(found, l.listCandidates(ctx, l.box.Names()[0], l.Verb.Kind, "")...)
	case len(l.Operands) > 0:
		return l.listCandidates(ctx, l.Address(l.box).Server, l.Verb.Kind, "")
	case hasSlash:
		return l.listCandidates(ctx, server, l.Verb.Kind, server+"/")
	}
	for _, name := range l.box.Names() {
		found = append(found, candidate{word: name + "/", isPartial: true})
		if strings.HasPrefix(l.current, name+".") {
			found = append(found, l.listCandidates(ctx, name, l.Verb.Kind, name+".")...)
		}
	}
	return found
}

// listCandidates returns the names in one of a server's lists, each after a prefix.
func (l line) listCandidates(ctx context.Context, name string, kind schema.Kind, prefix string) (found []candidate) {
	server, err := l.box.Server(name)
	if err != nil {
		return nil
	}
	listing, _ := server.List(ctx, kind)
	for _, tool := range listing.Tools {
		found = append(found, candidate{word: prefix + tool.Name, description: tool.Description()})
	}
	return found
}

// tailCandidates are for a word after a tool's address.
func (l line) tailCandidates(ctx context.Context) []candidate {
	parameters := l.parameters(ctx)
	var values []candidate
	if name, isLong := strings.CutPrefix(l.previous(), "--"); isLong {
		if target, _ := parameters.Resolve(name); target.Declared {
			values = valueCandidates(target.Node, "", l.current)
			if !isSwitch(target.Node) { // A boolean needs no value, so another argument may follow it.
				return values
			}
		}
	}
	ours, isForFlag := l.flagCandidates()
	if isForFlag && !strings.HasPrefix(l.current, "-") {
		return ours
	}
	return slices.Concat(values, argumentCandidates(parameters, l.current), ours)
}

// parameters returns the schema of the addressed tool, or the zero Node.
func (l line) parameters(ctx context.Context) schema.Node {
	if l.box == nil || l.OnlyShows() {
		return schema.Node{}
	}
	at := l.Address(l.box)
	server, err := l.box.Server(at.Server)
	if err != nil {
		return schema.Node{}
	}
	match, err := server.Find(ctx, l.Query(at))
	if err != nil {
		return schema.Node{}
	}
	return match.Tool.Parameters()
}
