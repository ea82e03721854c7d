package toolbox

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/search"
	"mcp-cli/internal/text"
)

// Query names a tool, a prompt or a resource of one server.
type Query struct {
	// Kinds are the lists to look in, in order.
	Kinds []schema.Kind
	// Words start with the name, which may be several of them, as in "draft create".
	Words []string
}

// Named returns the query for one name.
func Named(kind schema.Kind, name string) Query {
	return Query{Kinds: []schema.Kind{kind}, Words: []string{name}}
}

// Match is what a query found.
type Match struct {
	Tool schema.Tool
	// Words is how many of the query's words are its name.
	Words int
}

// UnknownTool is the cause of TOOL_NOT_FOUND.
type UnknownTool struct {
	// Nearest is the tool that was probably meant, or "".
	Nearest string
	// Group are the tools whose dotted names start with all the words.
	Group []schema.Tool
}

func (*UnknownTool) Error() string { return "unknown tool" }

// Resolve finds a tool, and hands it to plan, which says what it needs the definition for. The catalog is only
// advice: if the outcome rests on a list that may be out of date, Resolve asks the server and does both again.
// So plan must have no effects. For a call it also connects, since a server that has just started may have changed.
func (s *Server) Resolve(ctx context.Context, query Query, plan func(Match) (hub.Need, error)) error {
	kind := query.Kinds[0]
	var found schema.Tool
	defer func() { s.warnIfChanged(found) }()
	attempt := func() (hub.Need, error) {
		match, err := s.Find(ctx, query)
		if err != nil {
			return hub.ToRefuse, err
		}
		found, kind = match.Tool, match.Tool.Kind
		return plan(match)
	}
	need, err := attempt()
	if err != nil {
		if !restsOnList(err) {
			return err
		}
		need = hub.ToRefuse
	}
	if s.isOffline || isURI(kind, query.Words[0]) {
		return err
	}
	wasAsked, askErr := s.hub.Recheck(ctx, kind, need)
	if askErr != nil {
		return askErr
	}
	if wasAsked {
		_, err = attempt()
	}
	return err
}

// restsOnList reports whether a newer list might turn a refusal around.
func restsOnList(err error) bool {
	codes := []fault.Code{fault.ToolNotFound, fault.InvalidArguments, fault.ToolChanged}
	return slices.Contains(codes, fault.From(err).Code) || errors.Is(err, errNotReadOnly)
}

// warnIfChanged tells a person of a tool that differs from its pin. An agent does not get to see one.
func (s *Server) warnIfChanged(tool schema.Tool) {
	if s.options.Agent || tool.Name == "" {
		return
	}
	if err := checkPin(s.Entry, tool); err != nil {
		s.warn(err.Error() + "; see: " + s.Entry.PinCommand())
	}
}

// isURI reports whether a name is a resource's URI, which need not be listed.
func isURI(kind schema.Kind, name string) bool {
	return kind == schema.Resources && strings.Contains(name, ":")
}

// Find looks a name up in the known lists, however old, and applies the policy. See Resolve.
func (s *Server) Find(ctx context.Context, query Query) (Match, error) {
	match, err := s.findIn(ctx, query.Kinds[0], query.Words)
	if !fault.Is(err, fault.ToolNotFound) {
		return match, err
	}
	for _, kind := range query.Kinds[1:] {
		if other, otherErr := s.findIn(ctx, kind, query.Words); otherErr == nil {
			return other, nil
		}
	}
	return match, err
}

func (s *Server) findIn(ctx context.Context, kind schema.Kind, words []string) (Match, error) {
	if isURI(kind, words[0]) {
		return Match{kind.Wrap(rawjson.Object{}.With("uri", words[0]).JSON()), 1}, nil
	}
	listing, err := s.load(ctx, kind, s.hub.Lists.Any)
	if err != nil {
		return Match{}, err
	}
	// Disabled tools take part, so that such a name cannot reach a lookalike.
	tool, used := schema.Find(withAliases(listing), words)
	if used == 0 {
		return Match{}, notFound(s.options.visible(listing), words)
	}
	return Match{tool, used}, s.Check(tool)
}

// notFound returns TOOL_NOT_FOUND with the tools that the words may have meant.
func notFound(visible hub.Listing, words []string) error {
	unknown := &UnknownTool{}
	candidates, used := visible.Tools, 0
	if visible.Kind == schema.Tools {
		candidates, used = narrowToGroup(candidates, words)
	}
	switch used {
	case 0:
		unknown.Nearest = text.NearestAction(words[0], schema.Names(candidates))
	case len(words):
		unknown.Group = candidates
	}

	name := strings.Join(words[:min(used+1, len(words))], " ")
	failure := fault.New(fault.ToolNotFound, "%s has no %s %q", visible.Entry.Name, visible.Kind.Singular(), name)
	if unknown.Nearest == "" && len(candidates) > 0 {
		failure.Detail("its %v: %s", visible.Kind, text.JoinFirst(likeliestFirst(candidates, strings.Join(words, " "))))
	}
	for _, reason := range visible.Dropped {
		if strings.Contains(reason, strconv.Quote(words[0])) {
			failure.Detail("left out %s", reason)
		}
	}
	return failure.Because(unknown)
}

// narrowToGroup returns the tools whose dotted names start with as many of the words as any do, and that number.
func narrowToGroup(tools []schema.Tool, words []string) (group []schema.Tool, used int) {
	for used = 0; used < len(words); used++ {
		prefix := strings.Join(words[:used+1], ".") + "."
		members := slices.DeleteFunc(slices.Clone(tools), func(tool schema.Tool) bool {
			return !strings.HasPrefix(tool.Name, prefix)
		})
		if len(members) == 0 {
			break
		}
		tools = members
	}
	return tools, used
}

// likeliestFirst returns the tools' names, starting with those that suit a guess.
func likeliestFirst(tools []schema.Tool, guess string) []string {
	var first []string
	index := search.IndexTools([]search.Server{{Tools: tools}})
	for _, position := range index.Rank(guess, search.DefaultLimit).Positions {
		first = append(first, tools[position].Name)
	}
	others := slices.DeleteFunc(schema.Names(tools), func(name string) bool { return slices.Contains(first, name) })
	return append(first, others...)
}
