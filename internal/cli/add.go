package cli

import (
	"context"
	"fmt"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

const addForms = "mcp-cli add NAME URL, mcp-cli add NAME -- COMMAND…, or mcp-cli add NAME 'JSON'"

func runAdd(ctx context.Context, cmd cmdline.Command, console *term.Console, in *input) error {
	path, err := configToEdit(cmd)
	if err != nil {
		return err
	}
	if cmd.Name != "" || cmd.Edit.Via != "" {
		return fault.New(fault.Usage, "add takes --name and --via only with --registry").Suggest(addForms)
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
		entry, err = withRunOptions(cmd, entry, path)
	}
	if err != nil {
		return err
	}
	return addEntry(ctx, cmd, console, path, name, entry)
}

// addEntry writes an entry to the config at path, and says so.
func addEntry(
	ctx context.Context, cmd cmdline.Command, console *term.Console, path, name string, entry rawjson.Object,
) (err error) {
	isReplaced := false
	edit := configEdit{path: path}
	edit.change = func(document *configfile.Document) error {
		if isReplaced = document.HasServer(name); isReplaced && !cmd.Edit.Force {
			advice := "to replace it, put --force after add"
			if cmd.Registry {
				advice = "choose another name with --name LOCAL, or replace it with --force"
			}
			return fault.New(fault.Usage, "%s already has a server %q", path, name).Suggest("%s", advice)
		}
		document.SetServer(name, entry.JSON())
		return nil
	}
	edit.check = func(edited *config.Config) error {
		if added, err := edited.Server(name); err == nil && cmd.Edit.ScanFile != "" {
			_, _, err = hub.ReviewDocument(ctx, added)
			return err
		}
		return checkAdded(edited, name, console)
	}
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
