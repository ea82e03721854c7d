package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/auth"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/search"
	"mcp-cli/internal/session"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
	"mcp-cli/internal/wire"
)

// Server is one server of a hub. It connects when it first has to, and is
// safe for concurrent use.
type Server struct {
	Entry *config.Server
	// MayCall is set if a call may follow, so that the server starts warm.
	MayCall bool

	hub        *Hub
	definition string
	signer     *auth.Signer // nil without a URL
	account    string       // of the sign-in when the key was made
	adapter    adapter      // nil unless it is made from a document

	// mu guards all below. It is not held during a call.
	mu sync.Mutex
	// key names the server in the catalog.
	key     string
	session *session.Session
	route   route

	relay    *relay.Transport // set if route is relayed
	presence store.Presence   // among the callers of a kept session
	lifetime lifetime
	shelves  [len(schema.Kinds)]shelf

	// A pooled server remembers its last failure to start: see askedFor.
	isPooled bool
	failure  error
	failedAt time.Time
}

func (s *Server) warnf(format string, args ...any) {
	s.hub.Warn(s.Entry.Name + ": " + fmt.Sprintf(format, args...))
}

// Address returns a tool's full address.
func (s *Server) Address(tool schema.Tool) string { return s.Entry.Name + "/" + tool.Name }

// errNotReadOnly is the cause of a TOOL_DISABLED that rests on the tool's definition.
var errNotReadOnly = errors.New("not read-only")

// CheckPolicy returns TOOL_DISABLED for a tool that may be neither shown nor called.
func (s *Server) CheckPolicy(tool schema.Tool) error {
	if s.hub.ReadOnly && tool.Kind == schema.Tools && !tool.IsReadOnly() {
		return fault.New(fault.ToolDisabled, "%s does not declare itself read-only", s.Address(tool)).Because(errNotReadOnly).
			Suggest("it can be called without --read-only and MCP_READ_ONLY")
	}
	return session.CheckAllowed(s.Entry, tool)
}

// UnknownTool is the cause of TOOL_NOT_FOUND.
type UnknownTool struct {
	// Nearest is the tool that was probably meant, or "".
	Nearest string
	// Group are the tools whose dotted names start with all the words.
	Group []schema.Tool
}

func (*UnknownTool) Error() string { return "unknown tool" }

// Tool finds the tool that the first of words name, joined by spaces, and
// returns how many it took. It takes the catalog's word, however old: see Recheck.
func (s *Server) Tool(ctx context.Context, kind schema.Kind, words []string) (schema.Tool, int, error) {
	if kind == schema.Resources && strings.Contains(words[0], ":") { // A URI need not be listed.
		return kind.Wrap(rawjson.Object{}.With("uri", words[0]).JSON()), 1, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.followEdits()
	if !s.has(kind) {
		if err := s.fetch(ctx, kind); err != nil {
			return schema.Tool{}, 0, err
		}
	}
	// Disabled tools take part, so that such a name cannot reach a lookalike.
	tool, used := schema.Find(s.shaped(kind), words)
	if used > 0 {
		return tool, used, s.CheckPolicy(tool)
	}
	visible := s.visible(kind).Tools
	unknown, others := &UnknownTool{Nearest: text.NearestAction(words[0], schema.Names(visible))}, visible
	for ; used < len(words) && kind == schema.Tools; used++ {
		members := slices.DeleteFunc(slices.Clone(visible), func(tool schema.Tool) bool {
			return !strings.HasPrefix(tool.Name, strings.Join(words[:used+1], ".")+".")
		})
		if len(members) == 0 {
			break
		}
		unknown.Group, unknown.Nearest, others = members, "", members
	}
	if used < len(words) {
		unknown.Group = nil
	}
	failure := fault.New(fault.ToolNotFound, "%s has no %s %q", s.Entry.Name, kind.Singular(), strings.Join(words[:min(used+1, len(words))], " ")).Because(unknown)
	if unknown.Nearest == "" && len(others) > 0 {
		failure.Detail("its %v: %s", kind, text.JoinFirst(likeliestFirst(others, strings.Join(words, " "))))
	}
	for _, reason := range s.stored(kind).Dropped {
		if strings.Contains(reason, strconv.Quote(words[0])) {
			failure.Detail("left out %s", reason)
		}
	}
	return schema.Tool{}, 0, failure
}

// likeliestFirst returns the tools' names, starting with those that suit a guess.
func likeliestFirst(tools []schema.Tool, guess string) []string {
	var first []string
	for _, hit := range search.Rank(guess, []search.Server{{Tools: tools}}, search.DefaultLimit) {
		first = append(first, hit.Tool.Name)
	}
	return append(first, slices.DeleteFunc(schema.Names(tools), func(name string) bool { return slices.Contains(first, name) })...)
}

// Call runs a tool once, gets a prompt or reads a resource.
func (s *Server) Call(ctx context.Context, tool schema.Tool, arguments json.RawMessage) (json.RawMessage, error) {
	if s.adapter != nil {
		if _, _, err := s.Preview(ctx, tool, arguments); err != nil {
			return nil, err
		}
	}
	connected, err := s.Session(ctx)
	if err != nil {
		return nil, err
	}
	result, err := connected.Call(ctx, tool, arguments)
	mismatched := wire.HasCode(err, mcp.CodeHeaderMismatch) && s.Entry.URL != ""
	unknown := wire.HasCode(err, jsonrpc.CodeInvalidParams, jsonrpc.CodeMethodNotFound)
	if !mismatched && !unknown || tool.Kind == schema.Resources || !s.refetch(ctx, tool.Kind, mismatched) {
		return result, err
	}
	// The server refused to run it, perhaps because our definition was out of date.
	switch current, _, lookupErr := s.Tool(ctx, tool.Kind, []string{tool.Name}); {
	case lookupErr != nil:
		return nil, lookupErr
	case mismatched && current.Name == tool.Name && !slices.Equal(current.JSON, tool.JSON):
		return connected.Call(ctx, current, arguments)
	}
	return result, err
}

// refetch asks for the list, unless it has been asked for, and reports whether it got one.
func (s *Server) refetch(ctx context.Context, kind schema.Kind, evenIfAsked bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return (evenIfAsked || !s.shelves[kind].asked) && s.fetch(ctx, kind) == nil
}

// Session returns the connection, for requests that owe nothing to the catalog.
func (s *Server) Session(ctx context.Context) (*session.Session, error) {
	return s.connectedFor(ctx, asConfigured)
}

// Watch calls show at once and after each change of a resource.
func (s *Server) Watch(ctx context.Context, uri string, show func() error) error {
	connected, err := s.Session(ctx)
	if err == nil {
		err = connected.Watch(ctx, uri, show)
	}
	// An HTTP session has one stream for such news, and another command holds it.
	if wire.HasStatus(err, http.StatusConflict) && s.route == kept {
		if connected, err = s.connectedFor(ctx, passing); err == nil {
			return connected.Watch(ctx, uri, show)
		}
	}
	return err
}
