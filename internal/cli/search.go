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
	searched, err := amongNamed(cmd, box)
	if err != nil {
		return err
	}
	found, err := find(ctx, cmd, console, searched.NewFinder(), task)
	if err != nil {
		return err
	}
	printHits(cmd, console, found.Hits)
	prestartLikeliest(box, found.Hits)
	if found.IsWeak {
		console.Notef("%s", weakSearchNote(cmd, searched, task, len(found.Hits) > 0))
	}
	return nil
}

// amongNamed limits a toolbox to the servers of --server, if there are any.
func amongNamed(cmd cmdline.Command, box *toolbox.Toolbox) (*toolbox.Toolbox, error) {
	if len(cmd.ServerNames) == 0 {
		return box, nil
	}
	names, err := namedServers(cmd, box, cmd.ServerNames, func(nth int, name string) cmdline.Command {
		return cmd.WithFlagValue("server", cmd.ServerNames[nth], name)
	})
	return box.Among(names), err
}

// weakSearchNote returns the line for a search in which nothing fits well, with the next place to look.
func weakSearchNote(cmd cmdline.Command, box *toolbox.Toolbox, task string, hasHits bool) string {
	task = strings.TrimLeft(task, "-") // It must not pass for a flag.
	problem := "No tool matches."
	if hasHits {
		problem = "None of these fits well."
	}
	switch {
	case box.IsSingle(), cmd.Search.Prompts, cmd.Search.Resources, cmd.Search.Skills:
		return problem + " Try other words, or see them all: " + cmd.Related()
	case len(cmd.ServerNames) > 0:
		return problem + " Try other words, or every server: " + cmd.Related("search", task)
	}
	return problem + " Try other words, or find a server for it: " + cmd.Related("search", "--registry", task)
}

// prestartLikeliest gets the server of the best hit ready while an agent reads the hits.
func prestartLikeliest(box *toolbox.Toolbox, hits []toolbox.Hit) {
	names := make([]string, len(hits))
	for i, hit := range hits {
		names[i] = hit.Server
	}
	box.PrestartFirst(names)
}

// find lists the servers and ranks what they have. It does so twice if the stored index proves out of date.
func find(
	ctx context.Context, cmd cmdline.Command, console *term.Console, finder *toolbox.Finder, task string,
) (toolbox.Found, error) {
	for {
		listings := make([]hub.Listing, 0, len(finder.Names()))
		collect := func(listing hub.Listing) { listings = append(listings, listing) }
		if err := surveyChosen(ctx, cmd, console, finder, collect); err != nil {
			return toolbox.Found{}, err
		}
		if !cmd.JSON { // There every hit is a tool, unless a flag asks for others.
			listings = finder.WithSkills(ctx, listings)
		}
		if found, ok := finder.Search(task, listings, cmp.Or(cmd.Search.Limit, search.DefaultLimit)); ok {
			return found, nil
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
		console.Out.Hit(address, hit.Tool, hit.IsDestructive)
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
