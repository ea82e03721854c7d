package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"mcp-cli/internal/address"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/skill"
	"mcp-cli/internal/skill/manifest"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// listServedSkills is skill --list.
func listServedSkills(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	if cmd.Skill.Prompt || cmd.Skill.Install != nil {
		return fault.New(fault.Usage, "--list only lists").
			Suggest("%s", cmd.WithoutFlag("prompt").WithoutFlag("install"))
	}
	cmd.Verb.Kind = schema.Skills
	return runListKind(ctx, cmd, console, open)
}

// skillCommand returns the command that prints one of a server's own skills, with any further words.
func skillCommand(cmd cmdline.Command, server, name string, further ...string) string {
	words := []string{"skill", cmd.AddressOf(server, schema.Tool{Name: name, Kind: schema.Skills})}
	return cmd.Related(append(words, further...)...)
}

// runServedSkill reads or installs one of a server's own skills. It fails with toolbox.ErrNoSkills if the command
// names none, or its server has none.
func runServedSkill(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	if len(cmd.Operands) == 0 {
		return toolbox.ErrNoSkills
	}
	box, err := open(cmd)
	if err != nil {
		return toolbox.ErrNoSkills // The skill that we write has the same error, after those of its flags.
	}
	at, files := skillOperands(cmd, box)
	if at.Tool == "" || !box.Has(at.Server) {
		return toolbox.ErrNoSkills
	}
	server, err := box.Server(at.Server)
	if err != nil {
		return err
	}
	server.ExpectCalls()
	served, err := server.Skill(ctx, at.Tool)
	if err != nil {
		return withSkillSuggestion(cmd, at, err)
	}
	switch {
	case len(files) > 1 || cmd.Skill.Prompt || cmd.Output.File != "" && cmd.Skill.Install != nil:
		return fault.New(fault.Usage, "a server's own skill takes one of its files, or --install").
			Suggest("%s", skillCommand(cmd, at.Server, at.Tool))
	case cmd.Skill.Install != nil && len(files) > 0:
		install := strings.TrimSuffix("--install="+*cmd.Skill.Install, "=")
		return fault.New(fault.Usage, "--install saves all of a skill's files").
			Suggest("%s", skillCommand(cmd, at.Server, at.Tool, install))
	case cmd.Skill.Install != nil:
		return installServedSkill(ctx, cmd, console, at, served)
	}
	return printSkillFile(ctx, cmd, console, at, served, cmp.Or(strings.Join(files, ""), manifest.MainFile))
}

// skillOperands reads SERVER/NAME or SERVER NAME, or with one server in view NAME, and returns the words after it.
func skillOperands(cmd cmdline.Command, box *toolbox.Toolbox) (at address.Address, rest []string) {
	at = cmd.Address(box)
	if !cmd.HasSingleServer() && at.Tool != "" && address.Parse(cmd.Operands[0], box.Has).Tool == "" {
		return at, cmd.Operands[2:]
	}
	return at, cmd.Operands[1:]
}

// namesServedSkill reports whether a word is SERVER/NAME, for a server that has skills.
func namesServedSkill(ctx context.Context, box *toolbox.Toolbox, word string) bool {
	name, _, _ := strings.Cut(word, "/")
	if !box.Has(name) {
		return false
	}
	server, err := box.Server(name)
	if err != nil {
		return false
	}
	server.ExpectCalls()
	listing, _ := server.List(ctx, schema.Tools)
	return listing.Handshake.HasSkills()
}

func withSkillSuggestion(cmd cmdline.Command, at address.Address, err error) error {
	if !fault.Is(err, fault.ToolNotFound) || errors.Is(err, toolbox.ErrNoSkills) {
		return err
	}
	if unknown, _ := errors.AsType[*toolbox.UnknownTool](err); unknown != nil && unknown.Nearest != "" {
		return fault.From(err).Suggest("%s", skillCommand(cmd, at.Server, unknown.Nearest))
	}
	return fault.From(err).Suggest("%s", skillListCommand(cmd, at.Server, "--refresh"))
}

func skillListCommand(cmd cmdline.Command, server string, flags ...string) string {
	words := []string{"skill", server, "--list"}
	if cmd.HasSingleServer() {
		words = []string{"skill", "--list"}
	}
	return cmd.Related(append(words, flags...)...)
}

func printSkillFile(
	ctx context.Context, cmd cmdline.Command, console *term.Console, at address.Address, served *toolbox.Skill,
	path string,
) error {
	if cmd.JSON && cmd.Output.File == "" {
		file, err := served.Read(ctx, path)
		if err == nil {
			console.Answer(withFile(servedSkillView(at.Server, served), file).JSON())
		}
		return err
	}
	printer, err := newResultPrinter(cmd, console)
	if err != nil {
		return err
	}
	defer printer.close()
	return printer.deliver(ctx, at.String(), func() (toolbox.Result, error) {
		file, err := served.Read(ctx, path)
		if err != nil {
			return toolbox.Result{}, err
		}
		console.Notef("%s", served.Origin())
		if paths := served.Paths(); file.Path == manifest.MainFile && len(paths) > 1 {
			console.Notef("Its other files: %s. To read one: %s",
				text.JoinFirst(paths[1:]), skillCommand(cmd, at.Server, at.Tool, paths[1]))
		}
		return file.Result, nil
	})
}

func servedSkillView(server string, served *toolbox.Skill) rawjson.Object {
	return rawjson.Object{}.With("name", served.Name).With("description", served.Description()).
		With("server", server).With("uri", served.URI()).
		With("files", served.Paths()).With("verified", !served.IsDynamic())
}

func withFile(view rawjson.Object, file toolbox.SkillFile) rawjson.Object {
	if !utf8.Valid(file.Content) {
		return view.With("blob", file.Content)
	}
	return view.With("content", string(file.Content))
}

func installServedSkill(
	ctx context.Context, cmd cmdline.Command, console *term.Console, at address.Address, served *toolbox.Skill,
) error {
	toSave, folders := skill.Served{Server: at.Server, Manifest: served.Manifest}, skillFolders(cmd)
	if err := toSave.CheckInstall(folders); err != nil {
		return err
	}
	if grants := toSave.Grants(); len(grants) > 0 {
		console.Notef("Beside its instructions, %s has what your agent's host may act on unasked:", at)
		for _, grant := range grants {
			console.Notef("  %s", text.Inert(grant))
		}
		if err := confirm(ctx, cmd, console, "Install it all the same?"); err != nil {
			return err
		}
	}
	contents, err := served.ReadAll(ctx)
	if err != nil {
		return err
	}
	paths, err := toSave.Install(folders, contents)
	if err != nil {
		return err
	}
	view := servedSkillView(at.Server, served).With("paths", paths)
	console.AnswerOr(cmd.JSON, view.JSON(), strings.Join(paths, "\n"))
	return nil
}
