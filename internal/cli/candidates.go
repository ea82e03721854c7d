package cli

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcp-cli/internal/config/dialect"
	"mcp-cli/internal/render"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// candidate is a word that completion offers.
type candidate struct {
	word, description string
	// isPartial words go on, so no space follows them.
	isPartial bool
}

func (c candidate) summary() string { return text.EscapeControls(text.FirstSentence(c.description)) }

// candidates returns what the last of a command line's words may become. It
// asks no server, and takes any failure to mean that nothing is known.
func (c *command) candidates(ctx context.Context, words []string) []candidate {
	before, current := words[:len(words)-1], words[len(words)-1]
	c = &command{line: line{link: c.link}, errOut: &render.Stream{Writer: io.Discard}}
	_ = c.parse(before)
	c.config, c.url, c.refresh = expanded(c.config), os.ExpandEnv(c.url), false
	c.openAPI, c.baseURL = expanded(c.openAPI), os.ExpandEnv(c.baseURL)
	for i, header := range c.headers {
		c.headers[i] = os.ExpandEnv(header)
	}
	if c.openHub() == nil {
		c.hub.Offline = true
		if c.hub.IsSingle() && slices.Contains(yielding, c.verbWord) {
			_, _ = c.yieldToTool(ctx)
		}
	}
	if c.addressed {
		return startingWith(current, c.tailCandidates(ctx, current))
	}
	found, isForFlag := c.flagCandidates(before, current)
	if !isForFlag {
		found = c.wordCandidates(ctx, current)
	}
	return startingWith(current, found)
}

// startingWith also drops repeats, and words that no shell could be handed on one line.
func startingWith(prefix string, all []candidate) []candidate {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(one candidate) bool {
		if !strings.HasPrefix(one.word, prefix) || seen[one.word] || strings.ContainsFunc(one.word, unicode.IsControl) || !utf8.ValidString(one.word) {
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

// flagCandidates reports whether current is one of our flags or its value.
func (c *command) flagCandidates(before []string, current string) (found []candidate, isForFlag bool) {
	if c.wordsOnly {
		return nil, false
	}
	if f, isValue := awaitsValue(before, current); isValue {
		return pathCandidates(f, "", current), true
	}
	if !strings.HasPrefix(current, "-") {
		return nil, false
	}
	if name, value, hasValue := strings.Cut(current, "="); hasValue {
		return pathCandidates(flagIn(name), name+"=", value), true
	}
	for _, f := range flags {
		if f.suits(c.verb.name) && (!f.choosesServer || !c.addressed) {
			found = append(found, candidate{word: "--" + f.long})
		}
	}
	return found, true
}

// awaitsValue returns the flag of ours that would take current as its value.
func awaitsValue(before []string, current string) (flag, bool) {
	if len(before) == 0 || !isFlag(before[len(before)-1]) {
		return flag{}, false
	}
	var probe options
	if rest, _ := probe.takeFlag([]string{before[len(before)-1], current}); len(rest) > 0 {
		return flag{}, false
	}
	return probe.given[len(probe.given)-1], true
}

// wordCandidates are for a word that is no flag, up to a tool's address.
func (c *command) wordCandidates(ctx context.Context, current string) []candidate {
	switch {
	case c.verb.takesAddress:
		return c.addressCandidates(ctx, current)
	case c.verb.name == "import":
		return append(wholeWords("", dialect.Names()...), fileCandidates("", current)...)
	case len(c.words) > 0, slices.Contains([]string{"add", "grep", "search", "version"}, c.verb.name):
	case c.verb.name == "completion":
		return wholeWords("", shells...)
	case c.verb.name == "help":
		return wholeWords("", helpTopics()...)
	case c.hub != nil && !c.hub.IsSingle():
		return wholeWords("", c.hub.Names()...)
	}
	return nil
}

func (c *command) addressCandidates(ctx context.Context, current string) (found []candidate) {
	if c.verb.name == "" && len(c.words) == 0 {
		found = wholeWords("", verbNames()...)
	}
	server, _, hasSlash := strings.Cut(current, "/")
	switch {
	case c.hub == nil:
	case c.hub.IsSingle():
		found = append(found, c.toolCandidates(ctx, c.hub.Names()[0], "")...)
	case len(c.words) > 0:
		return c.toolCandidates(ctx, c.address().server, "")
	case hasSlash:
		return c.toolCandidates(ctx, server, server+"/")
	default:
		for _, name := range c.hub.Names() {
			found = append(found, candidate{word: name + "/", isPartial: true})
			if strings.HasPrefix(current, name+".") {
				found = append(found, c.toolCandidates(ctx, name, name+".")...)
			}
		}
	}
	return found
}

func (c *command) toolCandidates(ctx context.Context, name, prefix string) (found []candidate) {
	server, err := c.hub.Server(name)
	if err != nil {
		return nil
	}
	listing, _ := server.List(ctx, c.verb.kind)
	for _, tool := range listing.Tools {
		found = append(found, candidate{word: prefix + tool.Name, description: tool.Description()})
	}
	return found
}

// tailCandidates are for a word after a tool's address.
func (c *command) tailCandidates(ctx context.Context, current string) []candidate {
	var parameters schema.Node
	if c.hub != nil {
		at := c.address()
		if at.tool == "" && len(c.tail) == 0 && !isFlag(current) { // The dot was part of a server's name.
			return c.toolCandidates(ctx, at.server, "")
		}
		if at.tool == "" && len(c.tail) > 0 {
			at.tool, c.tail = c.tail[0], c.tail[1:]
		}
		if server, err := c.hub.Server(at.server); err == nil && !c.onlyShows() {
			if tool, _, err := c.findTool(ctx, server, at); err == nil {
				parameters = tool.Parameters()
			}
		}
	}
	var values []candidate
	if len(c.tail) > 0 {
		name, isLong := strings.CutPrefix(c.tail[len(c.tail)-1], "--")
		if node, found := parameterAt(parameters, name); isLong && found {
			// A boolean needs no value, so another argument may follow it.
			values = valueCandidates(node, "", current)
			if !isSwitch(node) {
				return values
			}
		}
	}
	ours, isForFlag := c.flagCandidates(c.tail, current)
	if isForFlag && !strings.HasPrefix(current, "-") {
		return ours
	}
	return slices.Concat(values, argumentCandidates(parameters, current), ours)
}
