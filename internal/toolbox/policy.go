package toolbox

import (
	"errors"
	"slices"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
)

// Policy is what a caller rules out, beside each entry's allowedTools and disabledTools.
type Policy struct {
	// ReadOnly rules out the tools that do not declare readOnlyHint.
	ReadOnly bool
	// ListsAppTools keeps the tools that are only for MCP Apps in listings, for a client that sorts them out itself.
	ListsAppTools bool
	// Agent is set if the caller is an agent that a person has left alone.
	Agent bool
	// Approved lets an agent's calls past "askTools", since a person has agreed or will be asked by Approve.
	Approved bool
	// Client is the caller, if that is one of a gateway's named clients.
	Client *config.Client
}

// errNotReadOnly is the cause of a TOOL_DISABLED that rests on the tool's definition.
var errNotReadOnly = errors.New("not read-only")

// Check returns the error for a tool that may be neither shown nor called.
func (p Policy) Check(entry *config.Server, tool schema.Tool) error {
	if err := p.checkClient(entry, tool); err != nil {
		return err
	}
	disabled := p.checkDisabled(entry, tool)
	switch {
	case disabled != nil && p.Agent: // A refusal does not say how to get round it.
		return disabled.Suggest("use another tool")
	case disabled != nil:
		return disabled
	case p.Agent:
		return checkPin(entry, tool)
	}
	return nil
}

// checkClient applies a client's own rules, which hold for prompts and resources too.
func (p Policy) checkClient(entry *config.Server, tool schema.Tool) error {
	if p.Client == nil {
		return nil
	}
	if tool.Kind == schema.Skills { // A skill is allowed if its instructions are.
		tool = schema.Tool{Name: tool.SkillURI(), Kind: schema.Resources}
	}
	allows := p.Client.Allows
	if tool.Kind == schema.Resources {
		allows = p.Client.AllowsResource
	}
	if !allows(entry.Name, tool.OwnName()) {
		return fault.New(fault.ToolDisabled, "this client may not use %s/%s", entry.Name, tool.Name)
	}
	if p.Client.ReadOnly && tool.Kind == schema.Tools && !isReadOnly(entry, tool) {
		const format = "this client is read-only, and %s/%s does not declare itself so"
		return fault.New(fault.ToolDisabled, format, entry.Name, tool.Name).Because(errNotReadOnly)
	}
	return nil
}

func (p Policy) checkDisabled(entry *config.Server, tool schema.Tool) *fault.Error {
	switch {
	case tool.Kind != schema.Tools:
		return nil
	case p.ReadOnly && !isReadOnly(entry, tool):
		return fault.New(fault.ToolDisabled, "%s/%s does not declare itself read-only", entry.Name, tool.Name).
			Because(errNotReadOnly).Suggest("it can be called without --read-only and MCP_READ_ONLY")
	case !entry.Allows(tool.OwnName()):
		return fault.New(fault.ToolDisabled, "%s/%s is disabled by the config", entry.Name, tool.OwnName()).
			Suggest(`see "allowedTools" and "disabledTools" in the entry of %s`, entry.Name)
	}
	return nil
}

// IsRefusal reports whether an error says that a call or a command was not let through.
func IsRefusal(err error) bool {
	refusals := []fault.Code{
		fault.NotAllowed, fault.ConfigUntrusted, fault.ApprovalRequired, fault.ToolChanged, fault.ToolDisabled,
		fault.SessionLost, fault.ServerNotFound, fault.ToolNotFound, fault.InvalidArguments,
	}
	return err != nil && slices.Contains(refusals, fault.From(err).Code) || errors.Is(err, errNoRoom)
}

// report warns of what a listing lacks, and returns it as it is shown.
func (p Policy) report(listing hub.Listing, warn func(message string)) hub.Listing {
	for _, reason := range listing.Dropped {
		warn(listing.Entry.Name + ": left out " + reason)
	}
	p.warnOfChanges(listing, warn)
	return p.visible(listing)
}

// hasOwnRules reports whether an entry or its pin may change what is shown of its list, or cause a warning.
func hasOwnRules(entry *config.Server) bool {
	if pin, err := entry.Pin(); pin != nil || err != nil {
		return true
	}
	rules := len(entry.DisabledTools) + len(entry.ReadOnlyTools) + len(entry.Hide) + len(entry.Aliases)
	return rules > 0 || entry.AllowedTools != nil
}

// visible returns a listing as it is shown: with the entry's aliases, and without what is ruled out or hidden.
func (p Policy) visible(listing hub.Listing) hub.Listing {
	isLeftOut := func(tool schema.Tool) bool {
		if listing.Kind != schema.Tools {
			return p.checkClient(listing.Entry, tool) != nil
		}
		if !p.ListsAppTools && tool.IsAppOnly() {
			return true
		}
		return p.Check(listing.Entry, tool) != nil || listing.Entry.Hides(tool.Name)
	}
	if p.Agent && hasOtherInstructions(listing.Entry, listing.Instructions) {
		listing.Instructions = ""
	}
	if p.Agent && isPinned(listing.Entry) { // A pin does not cover the title.
		listing.Title = ""
	}
	listing.Tools = withAliases(listing)
	if slices.ContainsFunc(listing.Tools, isLeftOut) {
		listing.Tools = slices.DeleteFunc(slices.Clone(listing.Tools), isLeftOut)
	}
	return listing
}
