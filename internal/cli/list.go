package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// runList shows all servers, or the one that the command names.
func runList(ctx context.Context, cmd cmdline.Command, console *term.Console, box *toolbox.Toolbox) error {
	if len(cmd.Operands) == 0 && !box.IsSingle() {
		if err := checkNoCall(cmd, ""); err != nil {
			return err
		}
		return listAll(ctx, cmd, console, box)
	}
	name := cmd.Address(box).Server
	server, err := findServer(ctx, cmd, box, 0, name)
	if err != nil {
		return err
	}
	if err := checkNoCall(cmd, name); err != nil {
		return err
	}
	server.Prestart()
	return showServer(ctx, cmd, console, server)
}

// checkNoCall refuses what only makes sense with a tool to call.
func checkNoCall(cmd cmdline.Command, server string) error {
	hasCallVerb := cmd.Verb.Name == "call" || cmd.Verb.Kind != schema.Tools
	hasCallFlag := cmd.Call.Background || cmd.Call.Each || cmd.DryRun || cmd.Output.File != ""
	if hasCallVerb || hasCallFlag || cmd.HasArguments() {
		return fault.New(fault.Usage, "there is no %s to use: give its address", cmd.Verb.Kind.Singular()).
			Suggest("%s", suggest.Listing(cmd, server))
	}
	return nil
}

func listAll(ctx context.Context, cmd cmdline.Command, console *term.Console, box *toolbox.Toolbox) error {
	isLeftOut := func(file config.File) bool { return fault.Is(file.Err, fault.ConfigUntrusted) }
	if len(box.Names()) == 0 && !slices.ContainsFunc(box.Config().Files(), isLeftOut) {
		console.Notef("The config has no servers. See: mcp-cli help config")
	}
	var views []json.RawMessage
	err := survey(ctx, console, box, schema.Tools, func(name string, listing hub.Listing, err error) {
		switch {
		case cmd.JSON:
			view := rawjson.Object{}.With("name", name).With("tools", definitions(listing.Tools))
			if err != nil {
				view = view.With("error", fault.From(err))
			}
			views = append(views, view.JSON())
		case fault.Is(err, fault.AuthRequired):
			console.Out.Entry(name+": (needs sign-in)", "")
		case err != nil: // survey reports it.
		case cmd.Descriptions:
			console.Out.Summaries(name, listing.Entry.Description, listing.Tools)
		default:
			console.Out.Names(name, listing.Entry.Description, listing.Tools)
		}
	})
	if cmd.JSON && ctx.Err() == nil {
		console.Answer(rawjson.Array(views))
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

func showServer(ctx context.Context, cmd cmdline.Command, console *term.Console, server *toolbox.Server) error {
	listing, err := server.List(ctx, schema.Tools)
	if err == nil {
		printServer(ctx, cmd, console, server, listing)
	}
	return err
}

func printServer(
	ctx context.Context, cmd cmdline.Command, console *term.Console, server *toolbox.Server, listing hub.Listing,
) {
	name := server.Entry.Name
	if cmd.JSON {
		view := rawjson.Object{}.With("name", name).With("config", server.Entry)
		if listing.Instructions != "" {
			view = view.With("instructions", listing.Instructions)
		}
		console.Answer(view.With("tools", definitions(listing.Tools)).JSON())
		return
	}

	defer console.Out.Buffer()()
	if instructions := strings.TrimSpace(listing.Instructions); instructions != "" {
		console.Out.Line(instructions + "\n\n")
	}
	showSignatures(cmd, console, listing.Tools)
	if len(listing.Tools) == 0 {
		console.Notef("%s has no tools.", name)
	}
	for _, kind := range []schema.Kind{schema.Resources, schema.Prompts} {
		words := []string{kind.String()}
		if !cmd.HasSingleServer() {
			words = append(words, name)
		}
		if count := server.Count(ctx, kind); count > 0 {
			console.Out.Line(counted(count, kind.Singular()) + ": " + cmd.Related(words...))
		}
	}
	if listing.Handshake.HasSkills() {
		console.Out.Line("Skills: " + skillListCommand(cmd, name))
	}
}

func showSignatures(cmd cmdline.Command, console *term.Console, tools []schema.Tool) {
	for _, tool := range tools {
		description := ""
		if cmd.Descriptions || cmd.Help {
			description = summaryOf(cmd, tool)
		}
		console.Out.Signature(tool.Name, tool, schema.DefaultDetail, description)
	}
}

// summaryOf returns a description's first sentence, or with -d all of it on one line.
func summaryOf(cmd cmdline.Command, tool schema.Tool) string {
	if cmd.Descriptions {
		return text.OneLine(tool.Description())
	}
	return text.FirstSentence(tool.Description())
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
