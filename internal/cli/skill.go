package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/skill"
	"mcp-cli/internal/toolbox"
)

func runSkill(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	cmd = withServerOutOfInstall(ctx, cmd, open)
	if name := cmd.ServerByVariable(); name != "" && len(cmd.Operands) == 0 {
		cmd = cmd.WithOperand(0, name) // The skill's commands must work without the variable.
	}
	if cmd.Skill.List {
		return listServedSkills(ctx, cmd, console, open)
	}
	if err := runServedSkill(ctx, cmd, console, open); !errors.Is(err, toolbox.ErrNoSkills) {
		return err
	}
	if err := checkSkillFlags(cmd); err != nil {
		return err
	}
	written, err := writeSkill(ctx, cmd, console, open)
	if err != nil {
		return err
	}
	content := written.File()
	if cmd.Skill.Prompt {
		content = written.Rules
	}
	view := rawjson.Object{}.With("name", written.Name).With("description", written.Description).
		With("content", content)
	if cmd.Skill.Install == nil {
		console.AnswerOr(cmd.JSON, view.JSON(), content)
		return nil
	}

	paths, err := written.Install(skillFolders(cmd))
	if err != nil {
		return err
	}
	console.AnswerOr(cmd.JSON, view.With("paths", paths).JSON(), strings.Join(paths, "\n"))
	noteSetUp(cmd, console)
	return nil
}

// skillFolders returns where --install saves a skill.
func skillFolders(cmd cmdline.Command) []string {
	if *cmd.Skill.Install == "" {
		return skill.DefaultFolders()
	}
	return []string{configfile.ExpandHome(*cmd.Skill.Install)}
}

// withServerOutOfInstall reads "--install NAME" as "NAME --install", if NAME is a server and no folder.
// So it does with SERVER/SKILL.
func withServerOutOfInstall(ctx context.Context, cmd cmdline.Command, open opener) cmdline.Command {
	name := *cmp.Or(cmd.Skill.Install, new(""))
	if name == "" || len(cmd.Operands) > 0 || cmd.Link != nil || cmd.Servers.IsSingle() {
		return cmd
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return cmd
	}
	named := cmd.WithoutFlag("install").WithOperand(0, name).WithFlag("--install=")
	if named.HasSingleServer() { // MCP_CLI_SERVER has no server of that name in view.
		return cmd
	}
	box, err := open(named)
	if err != nil || !box.Has(name) && !namesServedSkill(ctx, box, name) {
		return cmd
	}
	return named
}

func checkSkillFlags(cmd cmdline.Command) error {
	switch {
	case cmd.Skill.Prompt && cmd.Skill.Install != nil:
		return fault.New(fault.Usage, "--prompt prints rules, and --install saves a skill").Suggest("keep one of them")
	case cmd.Output.File != "":
		return fault.New(fault.Usage, "-o saves the result of a call").Suggest("save a skill with --install DIR")
	case len(cmd.Operands) > 0 && cmd.HasSingleServer():
		return fault.New(fault.Usage, "with one server in view, skill takes no name").
			Suggest("%s", cmd.Related("skill"))
	case len(cmd.Operands) > 1:
		return fault.New(fault.Usage, "skill takes one server at most").
			Suggest("%s", cmd.Related("skill", cmd.Operands[0]))
	}
	return nil
}

// writeSkill returns the skill of the server that the command is about, or else the general one.
func writeSkill(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) (skill.Skill, error) {
	isGeneral := len(cmd.Operands) == 0 && !cmd.HasSingleServer()
	if isGeneral && cmd.Servers.Config == "" && len(cmd.Servers.Headers) == 0 { // It needs no config then.
		return skill.General(skillCommands(cmd, nil, "")), nil
	}
	box, err := open(cmd)
	if err != nil {
		return skill.Skill{}, err
	}
	if isGeneral {
		return skill.General(skillCommands(cmd, box, "")), nil
	}

	at := cmd.Address(box)
	if at.Tool != "" && box.Has(at.Server) {
		failure := fault.New(fault.Usage, "a skill is for a whole server")
		return skill.Skill{}, suggest.Correct(failure, cmd.WithOperand(0, at.Server))
	}
	server, err := findServer(ctx, cmd, box, 0, at.Server)
	if fault.Is(err, fault.ServerNotFound) && at.Server == "list" {
		err = fault.From(err).Suggest("%s", cmd.Related("skill", "--list"))
	}
	if err != nil {
		return skill.Skill{}, err
	}
	listing, err := server.List(ctx, schema.Tools)
	if err != nil {
		return skill.Skill{}, err
	}
	if len(listing.Tools) == 0 {
		console.Warn(at.Server + " has no tools")
	}
	if listing.Handshake.HasSkills() {
		console.Notef("%s also has skills of its own: %s", at.Server, skillListCommand(cmd, at.Server))
	}
	if cmd.Servers.HasSecrets() {
		console.Warn("the skill's commands have their secrets masked; " +
			"to make them run as shown, put the server in a config")
	}
	return skill.Server{
		Entry: server.Entry, Instructions: listing.Instructions, Tools: listing.Tools,
		OmitsServer: box.IsSingle(), Command: cmd.Related(), Format: skillCommands(cmd, box, at.Server),
	}.Skill(), nil
}

// skillCommands writes a skill's commands, under --agent wherever that allows them. A skill in the home folder is
// used from every other folder, so its commands name a config that would not be found from there.
func skillCommands(cmd cmdline.Command, box *toolbox.Toolbox, server string) skill.CommandFormatter {
	cmd = cmd.WithFlag("--agent")
	goesHome := cmd.Skill.Install != nil && *cmd.Skill.Install == ""
	if box == nil || !goesHome || box.IsSingle() {
		return cmd.Related
	}
	path := box.Config().Origin(server)
	isFoundByVariable := os.Getenv("MCP_CONFIG_PATH") != "" && filepath.Dir(path) != configfile.Absolute("", ".")
	if _, isUsers := config.TrustKey(path); cmd.Servers.Config == "" && (isUsers || isFoundByVariable) {
		return cmd.Related
	}
	return cmd.WithFlag("--config", path).Related
}

// noteSetUp tells a person what is left to do before an agent can use the skill.
func noteSetUp(cmd cmdline.Command, console *term.Console) {
	if cmd.Servers.IsSingle() && !cmd.Servers.Demo { // Such a skill cannot use --agent.
		return
	}
	if needsTrust(cmd) {
		console.Notef("\nLook at what the config runs, and trust it: %s", cmd.Related("auth", "trust"))
	}
	console.Notef("\n%s", skill.HostRules)
}

// needsTrust reports whether an agent's command would leave out a server here for want of trust.
func needsTrust(cmd cmdline.Command) bool {
	servers, err := loadConfig(cmd, config.ForAgent)
	if err != nil {
		return fault.Is(err, fault.ConfigUntrusted)
	}
	isUntrustedFile := func(file config.File) bool { return fault.Is(file.Err, fault.ConfigUntrusted) }
	namesUntrustedFile := func(name string) bool {
		_, err := servers.Server(name)
		return fault.Is(err, fault.ConfigUntrusted)
	}
	return slices.ContainsFunc(servers.Files(), isUntrustedFile) ||
		slices.ContainsFunc(servers.Names(), namesUntrustedFile)
}
