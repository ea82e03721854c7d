package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/toolbox"
)

// opener returns the toolbox of the servers that a command has in view. It reads the config, and starts nothing.
type opener func(cmdline.Command) (*toolbox.Toolbox, error)

// scope opens the servers in view once, and closes them at the end of the command.
type scope struct {
	console *term.Console
	// box is nil until it is opened, under the flags in options.
	box     *toolbox.Toolbox
	options cmdline.ServerOptions
}

// open is an opener. If the flags differ from those of the last time, it ends the connections so far.
func (s *scope) open(cmd cmdline.Command) (*toolbox.Toolbox, error) {
	if s.box != nil && cmd.Servers.ConnectsLike(s.options) {
		return s.box, nil
	}
	return s.reopen(cmd)
}

// openAddressed is open for a command that may have an address. If what looked like SERVER.TOOL is a server's
// name, the flags after it are ours, so the line is read again and the servers are opened under those flags.
func (s *scope) openAddressed(cmd cmdline.Command) (cmdline.Command, *toolbox.Toolbox, error) {
	box, err := s.open(cmd)
	if err != nil {
		return cmd, nil, err
	}
	if err := checkAddressInView(cmd, box); err != nil {
		return cmd, nil, err
	}
	reread, err := cmd.ForServers(box)
	if err == nil && !slices.Equal(reread.Operands, cmd.Operands) {
		box, err = s.reopen(reread)
	}
	return reread, box, err
}

func (s *scope) reopen(cmd cmdline.Command) (*toolbox.Toolbox, error) {
	settings, err := hubOptions(cmd, s.console)
	if err == nil {
		err = cmd.CheckServers()
	}
	if err != nil {
		return nil, err
	}
	var servers *hub.Hub
	if s.hasConfigFor(cmd) { // It is read only once, as it may be a pipe.
		servers = s.box.With(settings)
	} else if servers, err = openHub(cmd, settings); err != nil {
		return nil, err
	}
	s.close(context.Background())
	s.box, s.options = toolbox.New(servers, toolbox.Options{Policy: policyOf(cmd)}), cmd.Servers
	return s.box, nil
}

func (s *scope) hasConfigFor(cmd cmdline.Command) bool {
	if s.box == nil || s.box.Config() == nil {
		return false
	}
	return !cmd.Servers.IsSingle() && cmd.Servers.Config == s.options.Config
}

func (s *scope) close(ctx context.Context) {
	if s.box != nil {
		s.box.Close(ctx)
	}
}

// openHub returns the servers that the flags or the config choose.
func openHub(cmd cmdline.Command, settings hub.Options) (*hub.Hub, error) {
	if cmd.Servers.Demo {
		return hub.Demo(settings), nil
	}
	entry, err := cmd.Servers.Entry()
	if err != nil {
		return nil, err
	} else if entry != nil {
		return hub.Single(entry, settings), nil
	}

	servers, err := loadConfig(cmd, configMode(cmd))
	if err != nil {
		return nil, err
	}
	for _, warning := range servers.Warnings {
		settings.Warn(warning)
	}
	for _, file := range servers.Files() {
		switch {
		case file.Err == nil || cmd.Verb.Name == "doctor": // doctor reports it as a fault.
		case !fault.Is(file.Err, fault.ConfigUntrusted):
			settings.Warn("an import is left out: " + file.Err.Error())
		case !cmd.HasAddress: // A call that the file matters to is refused.
			settings.Warn(leftOutAsUntrusted("its servers are", file.Err))
		}
	}
	return viewOf(cmd, servers, settings), nil
}

func loadConfig(cmd cmdline.Command, mode config.Mode) (*config.Config, error) {
	if cmd.Link != nil && cmd.Link.Config == cmd.Servers.Config {
		return config.LoadStored(mode, cmd.Link.Config)
	}
	return config.LoadFor(mode, cmd.Servers.Config)
}

// leftOutAsUntrusted returns the one line that a listing has for CONFIG_UNTRUSTED.
func leftOutAsUntrusted(subject string, err error) string {
	return fmt.Sprintf("%v, so %s left out; %s", err, subject, fault.From(err).Suggestion)
}

// findServer returns the server that is named in the nth operand, or an error with the one that was meant.
func findServer(
	ctx context.Context, cmd cmdline.Command, box *toolbox.Toolbox, nth int, name string,
) (*toolbox.Server, error) {
	if !box.Has(name) {
		for _, entry := range box.Names() {
			if strings.HasPrefix(cmd.Operands[nth]+"/", entry+"/") { // The slash in its name is then the error.
				name = entry
			}
		}
	}
	server, err := box.Server(name)
	if fault.Is(err, fault.ServerNotFound) && !box.Has(name) {
		err = suggest.Server(ctx, cmd, box, nth, name, err)
	}
	return server, err
}

// chosenServer is for a verb whose last operand, the nth, is a server. It returns that server, or the only one in
// view. It returns nil if there is no such operand and there may be several.
func chosenServer(ctx context.Context, cmd cmdline.Command, box *toolbox.Toolbox, nth int) (*toolbox.Server, error) {
	switch {
	case len(cmd.Operands) > nth+1:
		return nil, tooManyServers(cmd, nth)
	case box.IsSingle() && len(cmd.Operands) > nth:
		if err := checkInView(cmd, cmd.Operands[nth]); err != nil {
			return nil, err
		}
		fallthrough
	case box.IsSingle():
		return box.Server(box.Names()[0])
	case len(cmd.Operands) <= nth:
		return nil, nil
	}
	return findServer(ctx, cmd, box, nth, strings.TrimSuffix(cmd.Operands[nth], "/"))
}

// openChosenServer is chosenServer for a verb whose only operand is a server.
func openChosenServer(
	ctx context.Context, cmd cmdline.Command, open opener,
) (*toolbox.Toolbox, *toolbox.Server, error) {
	box, err := open(cmd)
	if err != nil {
		return nil, nil, err
	}
	server, err := chosenServer(ctx, cmd, box, 0)
	return box, server, err
}

func tooManyServers(cmd cmdline.Command, nth int) error {
	words := append([]string{cmd.Verb.Name}, cmd.Operands[:nth+1]...)
	return fault.New(fault.Usage, "%s takes one server", cmd.Verb.Name).Suggest("%s", cmd.Related(words...))
}
