package cli

import (
	"context"
	"fmt"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

func runRemove(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	path, err := configToEdit(cmd)
	if err != nil {
		return err
	}
	if len(cmd.Operands) != 1 {
		return fault.New(fault.Usage, "remove takes the name of one server").Suggest("mcp-cli remove NAME")
	}
	name := cmd.Operands[0]
	edit := configEdit{path: path}
	edit.change = func(document *configfile.Document) error {
		if !document.HasServer(name) {
			return nothingToRemove(cmd, path, name)
		}
		return document.RemoveServer(name)
	}
	edit.check = func(edited *config.Config) error {
		if edited.Has(name) {
			console.Warn(fmt.Sprintf("%s is now the one that is imported from %s", name, edited.Source(name)))
		}
		return nil
	}
	if err := applyAndStop(ctx, cmd, console, edit, name); err != nil {
		return err
	}
	view := rawjson.Object{}.With("name", name).With("config", path)
	console.AnswerOr(cmd.JSON, view.JSON(), fmt.Sprintf("Removed %s from %s", name, path))
	return nil
}

// applyAndStop makes an edit after which a server cannot be called, and ends that server if it is warm.
func applyAndStop(ctx context.Context, cmd cmdline.Command, console *term.Console, edit configEdit, name string) error {
	settings, err := hubOptions(cmd, console)
	if err != nil {
		return err
	}
	settings.Warn = func(string) {}           // What is wrong with the entry no longer matters.
	before, loadErr := config.Load(edit.path) // An HTTP server can be told only by its entry.
	if err := edit.apply(ctx, cmd, console); err != nil {
		return err
	}
	if loadErr == nil {
		hub.Instances{Hub: hub.New(before, settings), Name: name}.End(ctx, "its entry was removed or disabled")
	}
	return nil
}

// nothingToRemove explains why the file at path has no entry of that name.
func nothingToRemove(cmd cmdline.Command, path, name string) error {
	servers, err := config.Load(path)
	if fault.Is(err, fault.ConfigNotFound) {
		return fault.From(err).Suggest("choose the config with -c, --user or --project")
	} else if err != nil {
		return err
	}
	if servers.Has(name) {
		return fault.New(fault.Usage, "server %q is imported from %s, which is not edited", name, servers.Source(name)).
			Suggest("%s", text.Command("mcp-cli", "-c", path, "add", name, `{"disabled": true}`))
	}
	failure := fault.New(fault.ServerNotFound, "there is no server %q in %s", name, path)
	for _, known := range servers.Names() {
		if suggest.IsMistyped(name, known) {
			return suggest.Correct(failure, cmd.WithOperand(0, known))
		}
	}
	return failure.Suggest("%s", text.Command("mcp-cli", "-c", path, "list"))
}
