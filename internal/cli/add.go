package cli

import (
	"context"
	"fmt"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

const addForms = "mcp-cli add NAME URL, mcp-cli add NAME -- COMMAND…, or mcp-cli add NAME 'JSON'"

func runAdd(ctx context.Context, cmd cmdline.Command, console *term.Console, in *input) error {
	path, err := configToEdit(cmd)
	if err != nil {
		return err
	}
	if len(cmd.Operands) == len(cmd.AfterDashes()) || !cmdline.IsServerName(cmd.Operands[0]) {
		return fault.New(fault.Usage, "add needs a name for the server first").Suggest(addForms)
	}
	name := cmd.Operands[0]
	entry, err := newEntry(ctx, cmd, path, in)
	if err == nil {
		entry, err = withVariablesAndHeaders(cmd, entry)
	}
	if err == nil {
		entry, err = withFolder(cmd, entry, path)
	}
	if err != nil {
		return err
	}

	isReplaced := false
	edit := configEdit{path: path}
	edit.change = func(document *configfile.Document) error {
		if isReplaced = document.HasServer(name); isReplaced && !cmd.Edit.Force {
			return fault.New(fault.Usage, "%s already has a server %q", path, name).
				Suggest("to replace it, put --force after add")
		}
		document.SetServer(name, entry.JSON())
		return nil
	}
	edit.check = func(edited *config.Config) error { return checkAdded(edited, name, console) }
	edit.namedFiles = func() map[string]string { return filesOfEntry(ctx, path, name) }
	if string(entry.Get("disabled")) == "true" {
		err = applyAndStop(ctx, cmd, console, edit, name)
	} else {
		err = edit.apply(ctx, cmd, console)
	}
	if err != nil {
		return err
	}
	if secrets := config.LiteralSecrets(entry.JSON()); secrets != nil && isProjectConfig(path) {
		console.Warn(fmt.Sprintf("%s seems to hold a secret, in a file that is often committed; "+
			"write '${VARIABLE}' or '${cmd:PROGRAM}' in its place", text.JoinFirst(secrets)))
	}
	line := fmt.Sprintf("Added %s to %s", name, path)
	if isReplaced {
		line = fmt.Sprintf("Replaced %s in %s", name, path)
	}
	view := rawjson.Object{}.With("name", name).With("config", path).With("replaced", isReplaced)
	console.AnswerOr(cmd.JSON, view.JSON(), line)
	return nil
}

// checkAdded lets a variable be missing, as it may be set later.
func checkAdded(edited *config.Config, name string, console *term.Console) error {
	switch _, err := edited.Server(name); {
	case err == nil, fault.Is(err, fault.ServerNotFound): // The second means that it is disabled.
	case fault.Is(err, fault.MissingEnvVar):
		console.Warn(err.Error())
	default:
		return fault.From(err).Suggest("mcp-cli help add")
	}
	for _, key := range edited.UnknownKeys(name) {
		console.Warn(fmt.Sprintf("the key %q has no effect", key.Key))
	}
	return nil
}
