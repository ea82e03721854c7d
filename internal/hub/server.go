package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"mcp-cli/internal/config"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

// Server is one server of a hub. It connects when it first has to, and is safe for concurrent use.
// Its lists and its connection each have a lock of their own, and neither is held during a request.
type Server struct {
	Entry *config.Server
	Lists *Lists

	conn *connection
	// prestarts is set by PrestartOnClose.
	prestarts bool
	// refusal is that of the config in force.
	refusal error
}

func (h *Hub) newServer(entry *config.Server) *Server {
	h.applyOptions(entry)
	conn := newConnection(h, entry)
	conn.lists = &Lists{
		entry: entry, source: conn, key: conn.catalogKey(),
		adapter: conn.adapter, ignoresCatalog: h.options.Refresh,
	}
	conn.warnOfEntry(entry)
	server := &Server{Entry: entry, Lists: conn.lists, conn: conn}
	if h.config != nil {
		server.refusal = h.config.Refusal
	}
	return server
}

func (c *connection) warnOfEntry(entry *config.Server) {
	for _, variable := range entry.Unset {
		c.warn(fmt.Sprintf("the variable %s is not set, and is taken as empty", variable))
	}
	for _, warning := range entry.Warnings {
		c.warn(warning)
	}
}

// ExpectCalls says that a call may follow, so that the server is started warm. Without it, a server that is
// started only to be listed ends with the command.
func (s *Server) ExpectCalls() { s.conn.expectCalls() }

// Session returns the connection, and opens it if need be.
func (s *Server) Session(ctx context.Context) (*session.Session, error) {
	open, err := s.conn.connect(ctx, asConfigured)
	if err != nil {
		return nil, err
	}
	return open.Session, nil
}

// Invoke runs a tool once, gets a prompt or reads a resource.
func (s *Server) Invoke(ctx context.Context, tool schema.Tool, arguments json.RawMessage) (json.RawMessage, error) {
	if s.conn.adapter != nil { // What it refuses is then an error of ours, and no error of a server.
		if _, _, err := s.Preview(ctx, tool, arguments); err != nil {
			return nil, err
		}
	}
	open, err := s.conn.connectForCall(ctx, asConfigured)
	if err != nil {
		return nil, err
	}
	return open.Call(ctx, tool, arguments)
}

// Preview returns what Invoke would send, as text and as JSON. The text is "" where the JSON says it best.
func (s *Server) Preview(
	ctx context.Context, tool schema.Tool, arguments json.RawMessage,
) (string, json.RawMessage, error) {
	if s.conn.adapter != nil && tool.Kind == schema.Tools {
		return s.conn.adapter.Preview(ctx, tool.OwnName(), arguments)
	}
	_, params, err := session.Request(tool, arguments)
	return "", params.JSON(), err
}

// Watch calls show at once and after each change of a resource.
func (s *Server) Watch(ctx context.Context, uri string, show func() error) error {
	open, err := s.conn.connect(ctx, asConfigured)
	if err != nil {
		return err
	}
	err = open.Watch(ctx, uri, show)
	if open.route != savedHTTP || s.Entry.Stateful || !wire.HasStatus(err, http.StatusConflict) {
		return err
	}
	// An HTTP session has one stream for notifications, and another command holds it. A second session has
	// none of the first one's state, so a stateful caller does not get one.
	if open, err = s.conn.connect(ctx, endsWithCommand); err != nil {
		return err
	}
	return open.Watch(ctx, uri, show)
}

// IsDestructive reports whether a tool declares that it destroys, or for an adapter whether it may.
func (s *Server) IsDestructive(tool schema.Tool) bool { return isDestructive(s.conn.adapter, tool) }

func isDestructive(made adapter, tool schema.Tool) bool {
	if made != nil {
		return made.IsDestructive(tool)
	}
	return tool.Get("annotations.destructiveHint").Bool()
}

// ConfigRefusal returns why an agent may call nothing in this project, or nil.
func (s *Server) ConfigRefusal() error { return s.refusal }

// Redact hides the entry's secrets and the sign-in's tokens in a message.
func (s *Server) Redact(message string) string { return s.conn.redact(message) }

// Close brings the catalog up to date and ends the connection, if there is one. A warm server keeps running.
func (s *Server) Close(ctx context.Context) {
	s.updateCatalog(ctx)
	s.conn.close()
	if s.prestarts && ctx.Err() == nil {
		s.conn.prestart(ctx)
	}
}
