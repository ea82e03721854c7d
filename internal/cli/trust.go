package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
	"mcp-cli/internal/trust"
)

// runTrust is auth trust: for the config in use, or with a server for its pin.
func runTrust(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	switch {
	case cmd.Servers.IsSingle():
		return fault.New(fault.Usage, "auth trust is for a config, or a server in one").Suggest("mcp-cli help add")
	case len(cmd.Operands) > 2:
		return tooManyServers(cmd, 1)
	case len(cmd.Operands) == 2 || cmd.Link != nil:
		return runPin(ctx, cmd, console)
	case cmd.Auth.Revoke:
		return revokeTrust(ctx, cmd, console)
	}
	reviewed, err := config.LoadFor(config.ForReview, cmd.Servers.Config)
	if err != nil {
		return cmp.Or(missingProjectConfig(cmd), err)
	}
	servers, err := reviewServers(ctx, cmd, reviewed)
	if err != nil {
		return err
	}
	seen, before := reviewed.Reviewed()
	files := filesToTrust(seen, before)
	if !cmd.JSON {
		printReview(console, reviewed, servers, files)
	}
	if err := missingProjectConfig(cmd); err != nil {
		return err
	}
	if slices.ContainsFunc(files, func(file fileToTrust) bool { return file.state != "trusted" }) {
		if err := confirm(ctx, cmd, console, "Let an agent use all this?"); err != nil {
			return err
		}
		if err := recordTrust(ctx, seen); err != nil {
			return err
		}
	}
	line := "Trusted " + counted(len(files), "file")
	if len(files) == 0 {
		line = "Your own config needs no trust, and it names no file that does."
	}
	console.AnswerOr(cmd.JSON, trustView(files, servers), line)
	return nil
}

// missingProjectConfig returns an error if the project's trusted config is gone, which blocks an agent's calls.
func missingProjectConfig(cmd cmdline.Command) error {
	path, isTrusted, _ := config.TrustedInUse(cmd.Servers.Config)
	if !isTrusted || store.IsFile(path) {
		return nil
	}
	return fault.New(fault.ConfigNotFound, "%s was trusted, and is gone", path).
		Suggest("restore it, or forget it: %s", cmd.Related("auth", "trust", "--revoke"))
}

// confirm asks the person at the terminal, unless --yes has answered.
func confirm(ctx context.Context, cmd cmdline.Command, console *term.Console, question string) error {
	if cmd.Listen.Yes {
		return nil
	}
	person := console.Person()
	if person == nil || cmd.JSON { // With --json, nothing has been shown.
		return fault.New(fault.InputRequired, "a person must agree, and none can be asked; nothing was saved").
			Suggest("%s", cmd.WithFlag("--yes"))
	}
	if !person.Confirm(ctx, question) {
		return cmp.Or(ctx.Err(), error(fault.New(fault.InputRequired, "you did not agree, so nothing was saved")))
	}
	return nil
}

// fileToTrust is a file that a review has read. Its state is new, changed or trusted.
type fileToTrust struct{ path, digest, state string }

func filesToTrust(seen, before trust.Records) (files []fileToTrust) {
	add := func(path, digest, earlier string) {
		state := "changed"
		switch earlier {
		case "":
			state = "new"
		case digest:
			state = "trusted"
		}
		files = append(files, fileToTrust{path, digest, state})
	}
	for _, configPath := range slices.Sorted(maps.Keys(seen)) {
		now, earlier := seen[configPath], before[configPath]
		if now.SHA256 != "" {
			add(configPath, now.SHA256, earlier.SHA256)
		}
		for _, path := range slices.Sorted(maps.Keys(now.Files)) {
			if path != configPath { // A scan file that stands for a config names itself.
				add(path, now.Files[path], earlier.Files[path])
			}
		}
	}
	return files
}

func recordTrust(ctx context.Context, seen trust.Records) error {
	for configPath, now := range seen {
		if now.SHA256 == "" && len(now.Files) == 0 {
			continue
		}
		err := trust.Update(ctx, configPath, func(record *trust.Record) {
			record.SHA256 = cmp.Or(now.SHA256, record.SHA256)
			maps.Copy(record.Files, now.Files)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func trustView(files []fileToTrust, servers []reviewedServer) json.RawMessage {
	var fileViews, serverViews []json.RawMessage
	for _, file := range files {
		fileViews = append(fileViews, rawjson.Object{}.With("path", file.path).With("sha256", file.digest).JSON())
	}
	for _, server := range servers {
		view := rawjson.Object{}.With("name", server.Server.Name).With("config", server.Written.JSON())
		serverViews = append(serverViews, view.With("asks", strings.Join(server.asks, ", ")).JSON())
	}
	return rawjson.Object{}.With("files", rawjson.Array(fileViews)).With("servers", rawjson.Array(serverViews)).JSON()
}

// revokeTrust does not read the config, which may be broken or gone.
func revokeTrust(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	path, _, err := config.TrustedInUse(cmd.Servers.Config)
	if err != nil {
		return err
	}
	wasTrusted := false
	err = trust.Update(ctx, path, func(record *trust.Record) {
		wasTrusted = record.SHA256 != "" || len(record.Files) > 0
		*record = trust.Record{}
	})
	if err != nil {
		return err
	}
	line := "Nothing was trusted of " + path
	if wasTrusted {
		line = "Forgot the trust in " + path + ", and in the files that it names"
	}
	console.AnswerOr(cmd.JSON, rawjson.Object{}.With("config", path).With("revoked", wasTrusted).JSON(), line)
	return nil
}
