package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
	"mcp-cli/internal/trust"
)

// runPin is auth trust SERVER. It starts the server as an agent's command would, since its tools may depend on that.
func runPin(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	settings, err := hubOptions(cmd, console)
	if err != nil {
		return err
	}
	settings.Agent = true
	servers, err := loadConfig(cmd, config.ForReview)
	if err != nil {
		return err
	}
	box := toolbox.New(viewOf(cmd, servers, settings), toolbox.Options{})
	defer box.Close(ctx)
	server, err := chosenServer(ctx, cmd, box, 1)
	if err != nil {
		return err
	}
	name, stored := server.Entry.Name, servers.Pinned(server.Entry.Name)
	if cmd.Auth.Revoke {
		return revokePin(cmd, console, stored)
	}

	now, err := server.CurrentPin(ctx)
	if err != nil {
		return err
	}
	before, err := stored.Load()
	if err != nil {
		console.Warn(err.Error())
	}
	changes := toolbox.ComparePins(*cmp.Or(before, &trust.Pin{}), now)
	if !cmd.JSON {
		printChanges(console, changes, before == nil)
	}
	if before == nil || len(changes) > 0 {
		if err := confirm(ctx, cmd, console, fmt.Sprintf("Pin %s as it is now?", name)); err != nil {
			return err
		}
		if err := stored.Save(now); err != nil {
			return err
		}
	}
	pinned := rawjson.Object{}.With("server", name).With("tools", len(now.Tools)).With("changes", len(changes))
	console.AnswerOr(cmd.JSON, pinned.JSON(), fmt.Sprintf("Pinned %s, with %s", name, counted(len(now.Tools), "tool")))
	return nil
}

// printChanges shows each part that has gone with a -, and each new one with a +. A first pin shows only each
// tool's description.
func printChanges(console *term.Console, changes []toolbox.PinChange, isFirst bool) {
	for _, change := range changes {
		subject := strings.TrimSpace(change.Tool + " " + change.Key)
		if isFirst && change.Tool != "" {
			description := text.OneLine(rawjson.Get(change.New, "description").Str)
			console.Out.Line(visible(subject + ": " + cmp.Or(description, "(no description)")))
			continue
		}
		if change.Old != nil && !isFirst {
			console.Out.Line(visible("- " + subject + ": " + string(change.Old)))
		}
		if change.New != nil {
			console.Out.Line(visible("+ " + subject + ": " + string(change.New)))
		}
	}
}

func revokePin(cmd cmdline.Command, console *term.Console, stored trust.PinnedServer) error {
	wasPinned, err := stored.Remove()
	if err != nil {
		return err
	}
	line := stored.Name + " was not pinned"
	if wasPinned {
		line = "Forgot the pin of " + stored.Name
	}
	console.AnswerOr(cmd.JSON, rawjson.Object{}.With("server", stored.Name).With("revoked", wasPinned).JSON(), line)
	return nil
}
