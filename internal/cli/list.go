package cli

import (
	"context"
	"encoding/json"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

func (c *command) listAll(ctx context.Context) error {
	if len(c.hub.Names()) == 0 {
		c.notef("The config has no servers. See: mcp-cli help config")
	}
	var servers []json.RawMessage
	err := c.survey(ctx, schema.Tools, func(report *hub.Report) {
		switch {
		case c.json:
			server := rawjson.Object{}.With("name", report.Name).With("tools", definitions(report.Tools))
			if report.Err != nil {
				server = server.With("error", fault.From(report.Err))
			}
			servers = append(servers, server.JSON())
		case fault.Is(report.Err, fault.AuthRequired):
			c.out.Entry(report.Name+": (needs sign-in)", "")
		case report.Err != nil:
		case c.descriptions:
			c.out.Summaries(report.Name, report.Entry.Description, report.Tools)
		default:
			c.out.Names(report.Name, report.Entry.Description, report.Tools)
		}
	})
	if c.json && ctx.Err() == nil {
		c.answer(rawjson.Array(servers))
	}
	return err
}

func definitions(tools []schema.Tool) json.RawMessage {
	all := make([]json.RawMessage, len(tools))
	for i, tool := range tools {
		all[i] = tool.JSON
	}
	return rawjson.Array(all)
}

func (c *command) showServer(ctx context.Context, server *hub.Server) error {
	listing, err := server.List(ctx, schema.Tools)
	if err != nil {
		return err
	}
	if c.json {
		view := rawjson.Object{}.With("name", server.Entry.Name).With("config", server.Entry)
		if listing.Instructions != "" {
			view = view.With("instructions", listing.Instructions)
		}
		c.answer(view.With("tools", definitions(listing.Tools)).JSON())
		return nil
	}
	defer c.out.Buffer()()
	if instructions := strings.TrimSpace(listing.Instructions); instructions != "" {
		c.out.Line(instructions + "\n\n")
	}
	c.showSignatures(listing.Tools)
	if len(listing.Tools) == 0 {
		c.notef("%s has no tools.", server.Entry.Name)
	}
	for _, kind := range []schema.Kind{schema.Resources, schema.Prompts} {
		words := []string{kind.String(), server.Entry.Name}
		if c.hub.IsSingle() {
			words = words[:1]
		}
		if count := server.Count(ctx, kind); count > 0 {
			c.out.Line(counted(count, kind.Singular()) + ": " + c.suggest(words...))
		}
	}
	return nil
}

func (c *command) showSignatures(tools []schema.Tool) {
	for _, tool := range tools {
		description := ""
		if c.descriptions {
			description = text.OneLine(tool.Description())
		} else if c.help {
			description = text.FirstSentence(tool.Description())
		}
		c.out.Signature(tool.Name, tool, schema.DefaultDetail, description)
	}
}

// showGroup shows the tools whose dotted names start alike.
func (c *command) showGroup(tools []schema.Tool) {
	if c.json {
		c.answer(definitions(tools))
	} else {
		c.showSignatures(tools)
	}
}

func (c *command) showTool(server *hub.Server, tool schema.Tool) error {
	switch {
	case c.output != "":
		return fault.New(fault.Usage, "-o saves the result of a call, and without arguments this is none").
			Suggest("%s", c.spell(append(c.args, "{}")))
	case c.json:
		c.answer(tool.Listed())
	case c.help:
		c.out.ToolHelp(server.Address(tool), tool, c.exampleCall(tool))
	default:
		c.out.Tool(server.Address(tool), tool)
	}
	if tool.Kind == schema.Tools && !c.help && (!c.json || c.verb.name == "") && tool.Parameters().Validate([]byte("{}")) == nil {
		c.notef("Not called. To call it with no arguments: %s", c.callWith(tool, "{}"))
	}
	return nil
}
