// Package client calls the tools of one MCP server, over stdio or HTTP, in any
// revision from 2024-11-05 to 2026-07-28.
//
// Definitions and results are the JSON that the server sent. A call is never
// sent twice, and no process outlives its Session.
package client

import (
	"context"
	"encoding/json"
	"sync"

	"mcp-cli/config"
	entries "mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/toolbox"
)

// Error is the type of every error from this package and from config. Its
// Code is one of those that the command line prints.
type Error = fault.Error

// Session is a connection to one server. It is safe for concurrent use.
type Session struct {
	server  *entries.Server
	session *session.Session

	mu     sync.Mutex
	listed map[string]schema.Tool
}

// Tool is a tool that the server offers.
type Tool struct {
	Name        string
	Description string
	// Definition is the whole entry, with its inputSchema.
	Definition json.RawMessage
}

// Connect starts or reaches the server. The context bounds connecting only.
// It takes an entry with a "command" or a "url", and uses no stored sign-in.
func Connect(ctx context.Context, entry *config.Server) (*Session, error) {
	server := entries.Unwrap(entry)
	if server.Command == "" && server.URL == "" {
		return nil, fault.New(fault.ConfigInvalid, "%s is no MCP server", server.Name).
			Suggest(`use an entry that runs mcp-cli serve %s`, server.Name)
	}
	opened, err := session.Open(ctx, server, session.Options{Retry: session.DefaultRetry})
	if err != nil {
		return nil, err
	}
	return &Session{server: server, session: opened}, nil
}

// Tools lists the tools that the server's entry allows, in the server's order.
func (s *Session) Tools(ctx context.Context) ([]Tool, error) {
	list, err := s.session.List(ctx, schema.Tools)
	if err != nil {
		return nil, err
	}
	var tools []Tool
	listed := map[string]schema.Tool{}
	for _, tool := range list.Tools {
		listed[tool.Name] = tool
		if (toolbox.Policy{}).Check(s.server, tool) == nil {
			tools = append(tools, Tool{tool.Name, tool.Description(), tool.JSON})
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listed = listed
	return tools, nil
}

// Call runs the tool of exactly that name. Arguments are a JSON object, or nil
// for none. A result with isError is returned as a result, with the entry's secrets masked.
func (s *Session) Call(ctx context.Context, name string, arguments json.RawMessage) (json.RawMessage, error) {
	if arguments == nil {
		arguments = json.RawMessage("{}")
	}
	if rawjson.Check("", arguments) != nil || !rawjson.Parse(arguments).IsObject() {
		return nil, fault.New(fault.InvalidJSONArguments, "the arguments of %s are not a JSON object", name)
	}
	// The definition says which arguments also travel as HTTP headers.
	if _, known := s.definition(name); !known {
		if _, err := s.Tools(ctx); err != nil {
			return nil, err
		}
	}
	tool, known := s.definition(name)
	if !known {
		return nil, fault.New(fault.ToolNotFound, "%s has no tool %q", s.server.Name, name)
	}
	if err := (toolbox.Policy{}).Check(s.server, tool); err != nil {
		return nil, err
	}
	return s.session.Call(ctx, tool, arguments)
}

func (s *Session) definition(name string) (schema.Tool, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tool, known := s.listed[name]
	return tool, known
}

// Close ends the session, and the server with all its children if Connect
// started it.
func (s *Session) Close() { s.session.Close() }
