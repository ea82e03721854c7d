package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"runtime/debug"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/search"
	"mcp-cli/internal/toolbox"
)

func runSearch(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	task := strings.Join(cmd.Operands, " ")
	if strings.TrimSpace(task) == "" {
		return fault.New(fault.Usage, "search needs a task, in plain words").
			Suggest("%s", cmd.Related("search", "read", "a", "file"))
	}
	debug.SetGCPercent(400) // The index and the entries stay in use, so collecting early only costs time.
	box, err := open(cmd)
	if err != nil {
		return err
	}
	hits, err := find(ctx, cmd, console, box.NewFinder(), task)
	if err != nil {
		return err
	}
	printHits(cmd, console, hits)
	prestartLikeliest(cmd, open, hits)
	if len(hits) == 0 {
		console.Notef("No tool matches %q. Try other words, or see them all: %s", task, cmd.Related())
	}
	return nil
}

// prestartLikeliest gets the server of the best hit ready while an agent reads the hits.
func prestartLikeliest(cmd cmdline.Command, open opener, hits []toolbox.Hit) {
	names := make([]string, len(hits))
	for i, hit := range hits {
		names[i] = hit.Server
	}
	if box, err := open(cmd); err == nil {
		box.PrestartFirst(names)
	}
}

// find lists the servers and ranks what they have. It does so twice if the stored index proves out of date.
func find(
	ctx context.Context, cmd cmdline.Command, console *term.Console, finder *toolbox.Finder, task string,
) ([]toolbox.Hit, error) {
	for {
		listings := make([]hub.Listing, 0, len(finder.Names()))
		collect := func(listing hub.Listing) { listings = append(listings, listing) }
		if err := surveyChosen(ctx, cmd, console, finder, collect); err != nil {
			return nil, err
		}
		if !cmd.JSON { // There every hit is a tool, unless a flag asks for others.
			listings = finder.WithSkills(ctx, listings)
		}
		if hits, ok := finder.Search(task, listings, cmp.Or(cmd.Search.Limit, search.DefaultLimit)); ok {
			return hits, nil
		}
	}
}

func printHits(cmd cmdline.Command, console *term.Console, hits []toolbox.Hit) {
	if cmd.JSON {
		views := make([]json.RawMessage, len(hits))
		for i, hit := range hits {
			views[i] = hitView(hit.Server, hit.Tool)
		}
		console.Answer(rawjson.Array(views))
		return
	}
	defer console.Out.Buffer()()
	for _, hit := range hits {
		address := cmd.AddressOf(hit.Server, hit.Tool)
		if hit.Tool.Kind == schema.Skills { // It is read, and not called.
			address = skillCommand(cmd, hit.Server, hit.Tool.Name)
		}
		console.Out.Hit(address, hit.Tool)
	}
}

// hitView is a tool, a prompt, a resource or a skill as --json has it in a list across servers.
func hitView(server string, tool schema.Tool) json.RawMessage {
	if tool.Kind != schema.Tools {
		return rawjson.Members(tool.Listed()).With("server", server).JSON()
	}
	input := rawjson.Bytes(tool.Input())
	if input == nil {
		input = json.RawMessage("{}")
	}
	return rawjson.Object{}.With("server", server).With("tool", tool.Name).
		With("description", tool.Description()).With("inputSchema", input).JSON()
}
