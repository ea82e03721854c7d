package cli

import (
	"context"
	"crypto/rand"
	"slices"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// runAuthToken makes a token for one of the gateway's clients, and stores only its digest.
func runAuthToken(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	if len(cmd.Operands) != 2 || cmd.Operands[1] == "" {
		return fault.New(fault.Usage, "auth token takes the name of one client of the gateway").
			Suggest("%s", cmd.Related("auth", "token", "NAME"))
	}
	if cmd.HasSingleServer() {
		return fault.New(fault.Usage, "auth token edits a config, but one server is in view").
			Suggest("set MCP_SERVE_TOKEN for a gateway without a config")
	}
	path, err := configToEdit(cmd)
	if err != nil {
		return err
	}
	name, token := cmd.Operands[1], "mcp_"+rand.Text()
	var hadToken bool
	var client *config.Client
	edit := configEdit{path: path}
	edit.change = func(document *configfile.Document) error {
		hadToken = document.Top().Get("clients").Map()[name].Get("tokenSha256").Str != ""
		return document.SetClientToken(name, config.TokenDigest(token))
	}
	edit.check = func(edited *config.Config) error {
		clients, err := edited.Clients()
		if err == nil {
			client = clients[slices.IndexFunc(clients, func(c *config.Client) bool { return c.Name == name })]
		}
		return err
	}
	if err := edit.apply(ctx, cmd, console); err != nil {
		return err
	}

	view := rawjson.Object{}.With("name", name).With("token", token).With("config", path)
	console.AnswerOr(cmd.JSON, view.JSON(), token)
	console.Notef("This token is not shown again. Its digest is in %s", path)
	if hadToken {
		console.Notef("The earlier token of %s no longer works.", name)
	}
	if client.AllowedTools == nil && client.DisabledTools == nil && !client.ReadOnly {
		console.Notef(`%s may use every server. To narrow that, give it "allowedTools" there.`, name)
	}
	return nil
}
