package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/links"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

func runLink(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	box, err := open(cmd)
	if err != nil {
		return err
	}
	if box.Config() == nil {
		return fault.New(fault.Usage, "a link needs a server in a config").Suggest("mcp-cli help add")
	}
	server, err := chosenServer(ctx, cmd, box, 0)
	lacksVariable := fault.Is(err, fault.MissingEnvVar) && len(cmd.Operands) > 0 // It may be set when the link is used.
	if err != nil && !lacksVariable {
		return err
	}
	if err == nil && server == nil {
		return fault.New(fault.Usage, "link needs a server").Suggest("%s", cmd.Related("link", "SERVER"))
	}

	link := links.Link{Server: cmd.Address(box).Server, Call: cmd.NewLink.Call}
	link.Config = box.Config().Origin(link.Server)
	link.Name = cmp.Or(cmd.Name, link.Server)
	dir, err := filepath.Abs(configfile.ExpandHome(cmp.Or(cmd.NewLink.Dir, "~/.local/bin")))
	if err != nil {
		return err
	}
	namesake, _ := exec.LookPath(link.Name)
	if err := link.Create(dir); err != nil {
		return err
	}
	view := rawjson.Object{}.With("name", link.Name).With("path", link.Path).
		With("config", link.Config).With("server", link.Server)
	if link.Call {
		view = view.With("call", true)
	}
	console.AnswerOr(cmd.JSON, view.JSON(), fmt.Sprintf("Linked %s to %s in %s", link.Path, link.Server, link.Config))
	if cmd.ReadOnly {
		console.Warn(`a link does not keep --read-only; limit the entry with "allowedTools" or "disabledTools"`)
	}
	if !isOnPath(dir) {
		console.Warn(fmt.Sprintf(`%s is not on your PATH. Add it with: export PATH=%s:"$PATH"`, dir, text.Quote(dir)))
	} else if namesake != "" && namesake != link.Path {
		console.Warn(fmt.Sprintf("%s has that name too, and only the first on your PATH is run", namesake))
	}
	return nil
}

func isOnPath(dir string) bool {
	return slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool {
		return filepath.Clean(entry) == dir
	})
}

// asksForLinkHelp reports whether a link was run with only help or --help.
func asksForLinkHelp(cmd cmdline.Command) bool {
	if cmd.Link == nil || len(cmd.Operands) > 0 {
		return false
	}
	return cmd.Verb.Name == "help" || cmd.Help && cmd.Verb.Name == ""
}

// linkHelp explains a link's command, even if its server cannot be listed, and then shows its tools.
func linkHelp(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	cmd = cmd.WithFlag("--help")
	var listing hub.Listing
	_, server, err := openChosenServer(ctx, cmd, open)
	if err == nil {
		listing, err = server.List(ctx, schema.Tools)
		if heading := cmp.Or(server.Entry.Description, listing.Title); heading != "" && !cmd.JSON {
			const maxLength = 300
			console.Out.Line(text.Clip(text.OneLine(server.Redact(heading)), maxLength) + "\n\n")
		}
	}
	if !cmd.JSON {
		console.Out.Line(linkUsage(cmd) + "\n")
	}
	if err == nil {
		printServer(ctx, cmd, console, server, listing)
	}
	return err
}

func linkUsage(cmd cmdline.Command) string {
	page, _ := helpPages.ReadFile("help/linked.txt")
	usage := string(page)
	if cmd.Link.Call {
		usage = strings.Replace(usage, "call TOOL", "TOOL     ", 1)
	}
	return strings.NewReplacer("NAME", cmd.Link.Name, "SERVER", cmd.Link.Server, "CONFIG", cmd.Servers.Config).
		Replace(usage)
}
