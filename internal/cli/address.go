package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// address is what the words of a command line point at.
type address struct {
	server string
	// tool is the first word of a tool's name, or "".
	tool string
	// word is the word of the command line that holds tool.
	word string
}

func (c *command) address() address {
	if c.hub.IsSingle() {
		name := c.hub.Names()[0]
		if len(c.words) == 0 {
			return address{server: name}
		}
		return address{name, c.words[0], c.words[0]}
	}
	first := c.words[0]
	server, tool, hasSlash := strings.Cut(first, "/")
	if !hasSlash && !c.hub.Has(first) {
		for dot := len(first) - 2; dot > 0; dot-- {
			if first[dot] == '.' && c.hub.Has(first[:dot]) {
				return address{first[:dot], first[dot+1:], first}
			}
		}
	}
	if tool == "" && len(c.words) > 1 {
		return address{server, c.words[1], c.words[1]}
	}
	return address{server, tool, first}
}

// spelled returns a tool's address as it is typed in this view.
func (c *command) spelled(server, tool string) string {
	if c.hub.IsSingle() {
		return tool
	}
	return server + "/" + tool
}

// server returns the named server, or suggests the server or verb that was meant.
func (c *command) server(name string) (*hub.Server, error) {
	var err error
	if c.current == nil {
		if len(c.words) > 0 && !c.hub.Has(name) { // An entry may have a slash in its name, which is then the error.
			for _, entry := range c.hub.Names() {
				if strings.HasPrefix(c.words[0]+"/", entry+"/") {
					name = entry
				}
			}
		}
		c.current, err = c.hub.Server(name)
	}
	if !fault.Is(err, fault.ServerNotFound) || c.hub.Has(name) {
		return c.current, err
	}
	failure, typed := fault.From(err), c.words[0]
	if c.verb.kind == schema.Resources && strings.Contains(name, ":") {
		return nil, fault.New(fault.ServerNotFound, "a resource needs its server before it").Suggest("%s", c.replacing(typed, "SERVER", typed))
	}
	if strings.HasPrefix(typed, "http://") || strings.HasPrefix(typed, "https://") {
		return nil, fault.New(fault.ServerNotFound, "a URL is no server's name").Suggest("mcp-cli --url URL")
	}
	if args := c.withOurVerb(typed); args != nil {
		return nil, correct(failure, args)
	}
	if found := c.toolsCalled(typed); len(found) > 0 && c.verb.takesAddress {
		if len(found) > 1 {
			failure.Detail("it may be %s", text.JoinFirst(found))
		}
		return nil, failure.Because(&typo{typed, found[0]})
	}
	candidates := c.hub.Names()
	if typed == name && c.verb.name == "" {
		candidates = slices.Concat(candidates, verbNames())
	}
	if meant := text.Nearest(name, candidates); meant != "" && !strings.Contains(name, ".") {
		return nil, failure.Because(&typo{typed, meant + strings.TrimPrefix(typed, name)})
	}
	if prefix, tool, dotted := strings.Cut(typed, "."); dotted && typed == name {
		if meant := text.Nearest(prefix, c.hub.Names()); meant != "" {
			return nil, failure.Because(&typo{typed, meant + "/" + tool})
		}
	}
	return nil, failure.Suggest("%s", c.suggest("grep", name))
}

// withOurVerb returns the command line with another program's word for one of
// our verbs put right, or nil. A tool of that name is likelier.
func (c *command) withOurVerb(word string) []string {
	meant := map[string]string{"find": "search", "run": "call", "exec": "call", "invoke": "call", "inspect": "info", "show": "info", "schema": "info", "servers": "list"}[word]
	switch {
	case c.verb.name == "list" && (word == "servers" || word == "tools"):
		return c.replaced(word)
	case c.verb.name != "" || meant == "" || len(c.toolsCalled(word)) > 0:
		return nil
	}
	args := slices.Clone(c.args)
	args[slices.Index(args, word)] = meant
	return args
}

// toolsCalled returns the addresses in the catalog that a word may be short
// for: TOOL, or SERVER__TOOL as other clients spell it.
func (c *command) toolsCalled(word string) (addresses []string) {
	reports, wait := c.offlineHub().Survey(context.Background(), c.verb.kind)
	wait()
	word = text.Squash(strings.ReplaceAll(strings.TrimPrefix(word, "mcp__"), ":", ""))
	for _, report := range reports {
		for _, tool := range report.Tools {
			if word == text.Squash(tool.Name) || word == text.Squash(report.Name+tool.Name) {
				addresses = append(addresses, report.Name+"/"+tool.Name)
			}
		}
	}
	return addresses
}

// findTool resolves an address, and returns the tail less the further words
// of a name such as "draft create".
func (c *command) findTool(ctx context.Context, server *hub.Server, at address) (schema.Tool, []string, error) {
	length := slices.IndexFunc(c.tail, func(word string) bool { return isFlag(word) || isArgument(word) })
	if length < 0 {
		length = len(c.tail)
	}
	words := append([]string{at.tool}, c.tail[:length]...)
	tool, used, err := server.Tool(ctx, c.kindAt(at), words)
	// With one server in view a prompt is a command too, and complete also takes a template's name.
	if next := c.verb.kind + 1; fault.Is(err, fault.ToolNotFound) && (c.hub.IsSingle() && next == schema.Prompts || c.verb.name == "complete") {
		if other, otherUsed, otherErr := server.Tool(ctx, next, words); otherErr == nil {
			tool, used, err = other, otherUsed, nil
		}
	}
	if unknown, ok := errors.AsType[*hub.UnknownTool](err); ok {
		switch address, object := mendCall(at.word); {
		case object != "":
			return tool, nil, correct(fault.From(err), c.replaced(at.word, address, object))
		case isArgument(at.tool):
			return tool, nil, fault.New(fault.Usage, "the arguments need a tool's name before them").
				Suggest("%s", c.replacing(at.word, "TOOL", at.word))
		case unknown.Nearest != "":
			return tool, nil, fault.From(err).Because(&typo{at.word, strings.TrimSuffix(at.word, at.tool) + unknown.Nearest})
		}
		return tool, nil, fault.From(err).Suggest("%s", c.suggestServer(at.server))
	}
	return tool, c.tail[max(used-1, 0):], err
}

// kindAt returns what an address names. Only complete takes two kinds.
func (c *command) kindAt(at address) schema.Kind {
	if c.verb.name == "complete" && strings.Contains(at.tool, "{") {
		return schema.Resources
	}
	return c.verb.kind
}

// suggestServer returns the command that lists what the verb addresses, on one
// server or with "" on all.
func (c *command) suggestServer(name string) string {
	var words []string
	if c.verb.kind != schema.Tools {
		words = []string{c.verb.kind.String()}
	}
	if !c.hub.IsSingle() && name != "" {
		words = append(words, serverWord(name))
	}
	return c.suggest(words...)
}

// serverWord returns the word that means this server and nothing else.
func serverWord(name string) string {
	if _, isVerb := findVerb(name); isVerb {
		return name + "/"
	}
	return name
}

// addressOf returns an entry's address as a listing prints it.
func (c *command) addressOf(server string, entry schema.Tool) string {
	if entry.Kind == schema.Resources && !c.hub.IsSingle() {
		return server + " " + entry.Name
	}
	return c.spelled(server, entry.Name)
}
