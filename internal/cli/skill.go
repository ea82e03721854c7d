package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/skill"
)

func (c *command) skill(ctx context.Context) error {
	c.takeServerFromInstall()
	switch {
	case c.prompt && c.install != nil:
		return fault.New(fault.Usage, "--prompt prints rules, and --install saves a skill").Suggest("keep one of them")
	case c.output != "":
		return fault.New(fault.Usage, "-o saves the result of a call").Suggest("save a skill with --install DIR")
	case len(c.words) > 0 && c.hasSingleServer():
		return fault.New(fault.Usage, "with one server in view, skill takes no name").Suggest("%s", c.suggest("skill"))
	case len(c.words) > 1:
		return fault.New(fault.Usage, "skill takes one server at most").Suggest("%s", c.suggest("skill", c.words[0]))
	}
	taught, err := c.writeSkill(ctx)
	if err != nil {
		return err
	}
	content := taught.File()
	if c.prompt {
		content = taught.Rules
	}
	view := rawjson.Object{}.With("name", taught.Name).With("description", taught.Description).With("content", content)
	if c.install != nil {
		folders := []string{fromHome(*c.install)}
		if *c.install == "" {
			folders = skill.DefaultFolders()
		}
		paths, err := taught.Install(folders)
		if err != nil {
			return err
		}
		view, content = view.With("paths", paths), strings.Join(paths, "\n")
	}
	c.answerOr(view.JSON(), content)
	return nil
}

// takeServerFromInstall reads "--install NAME" as a server, if it is one and no folder.
func (c *command) takeServerFromInstall() {
	if c.install == nil || *c.install == "" || len(c.words) > 0 || c.hasSingleServer() {
		return
	}
	if info, err := os.Stat(*c.install); (err != nil || !info.IsDir()) && c.openHub() == nil && c.hub.Has(*c.install) {
		c.words, c.install = []string{*c.install}, new("")
	}
}

func (c *command) writeSkill(ctx context.Context) (skill.Skill, error) {
	if len(c.words) == 0 && !c.hasSingleServer() {
		if c.config != "" || len(c.headers) > 0 { // The commands will repeat them.
			if err := c.openHub(); err != nil {
				return skill.Skill{}, err
			}
		}
		return skill.General(c.skillSpeller()), nil
	}
	if err := c.openHub(); err != nil {
		return skill.Skill{}, err
	}
	at := c.address()
	if at.tool != "" && c.hub.Has(at.server) {
		return skill.Skill{}, fault.New(fault.Usage, "a skill is for a whole server").Because(&typo{at.word, at.server})
	}
	server, err := c.server(at.server)
	if err != nil {
		return skill.Skill{}, err
	}
	listing, err := server.List(ctx, schema.Tools)
	if err != nil {
		return skill.Skill{}, err
	}
	if len(listing.Tools) == 0 {
		c.warn(at.server + " has no tools")
	}
	if c.hasSecrets() {
		c.warn("the skill's commands have their secrets masked; to make them run as shown, put the server in a config")
	}
	return skill.Server{Entry: server.Entry, Instructions: listing.Instructions, Tools: listing.Tools, IsAlone: c.hub.IsSingle(), Format: c.skillSpeller()}.Skill(), nil
}

// skillSpeller spells commands for the same servers and tools as this one.
func (c *command) skillSpeller() skill.CommandFormatter {
	choice := c.line
	if c.install != nil && *c.install == "" && c.hub != nil && !c.hub.IsSingle() {
		// A skill in the home folder is used from every other.
		path, _ := filepath.Abs(c.hub.ConfigPath())
		if here, _ := os.Getwd(); c.config != "" || filepath.Dir(path) == here && path != filepath.Join(xdg.Home, ".mcp_servers.json") {
			choice.config = path
		}
	}
	return choice.suggest
}
