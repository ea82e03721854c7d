package toolbox

import (
	"encoding/json"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
)

// Refused is the cause of an error for a call that is valid, and that an agent may not make as things are.
type Refused struct {
	// Arguments are those that would have been sent, or nil.
	Arguments json.RawMessage
}

func (*Refused) Error() string { return "the call was refused" }

// isReadOnly reports whether a tool declares that it changes nothing, or its entry says so.
func isReadOnly(entry *config.Server, tool schema.Tool) bool {
	return tool.IsReadOnly() || entry.CountsAsReadOnly(tool.OwnName())
}

// needsApproval reports whether an agent's call of a tool must be approved by a person.
func needsApproval(server *hub.Server, tool schema.Tool) bool {
	if tool.Kind != schema.Tools {
		return false
	}
	entry := server.Entry
	isDestructive := !entry.CountsAsReadOnly(tool.OwnName()) && server.IsDestructive(tool)
	return entry.Asks(tool.OwnName(), isReadOnly(entry, tool), isDestructive)
}

// Permit refuses any call of a tool that needs a person first: to trust a project's changed config, or to
// approve. Prepare does so too.
func (s *Server) Permit(tool schema.Tool) error { return s.permit(tool, nil) }

func (s *Server) permit(tool schema.Tool, arguments json.RawMessage) error {
	if !s.options.Agent {
		return nil
	}
	if err := s.hub.ConfigRefusal(); err != nil {
		return fault.From(err).Because(&Refused{arguments})
	}
	if s.options.Approved || !needsApproval(s.hub, tool) {
		return nil
	}
	return fault.New(fault.ApprovalRequired, "a person must approve this call of %s; nothing was sent", s.Address(tool)).
		Suggest("ask a person to make it").Because(&Refused{arguments})
}

// AskingTools returns the tools whose calls by an agent need approval, if the server's list is known.
func (s *Server) AskingTools() (names []string, isKnown bool) {
	listing, isKnown := s.hub.Lists.Known(schema.Tools)
	for _, tool := range listing.Tools {
		if s.Entry.Allows(tool.Name) && needsApproval(s.hub, tool) {
			names = append(names, tool.Name)
		}
	}
	return names, isKnown
}
