package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/gateway"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
	"mcp-cli/internal/toolset"
)

func runServe(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	if cmd.Audit != nil && *cmd.Audit == "" {
		return fault.New(fault.Usage, "--audit needs a value").Suggest("mcp-cli help flags")
	}
	cmd, box, err := openToServe(ctx, cmd, open)
	if err != nil {
		return err
	}
	var options gateway.Options
	withServer := func(nth int, name string) cmdline.Command { return cmd.WithOperand(nth, name) }
	if options.Servers, err = offeredServers(cmd, box, cmd.Operands, withServer); err != nil {
		return err
	}
	if options.Rules, err = callOptions(cmd); err != nil {
		return err
	}
	token := strings.TrimSpace(os.Getenv("MCP_SERVE_TOKEN"))
	_ = os.Unsetenv("MCP_SERVE_TOKEN") // Servers inherit our variables.
	if err := markServing(box.ConfigPath(), cmd.Servers.Stdio, options.Servers); err != nil {
		return err
	}
	if cmd.Audit != nil {
		if options.Audit, err = gateway.OpenAudit(*cmd.Audit, console.Warn); err != nil {
			return err
		}
	}
	served := gateway.New(ctx, box.Hub, options)
	defer served.Close()

	if cmd.Serve.HTTP != "" {
		if err := served.UseTokens(token); err != nil {
			return err
		}
	}
	if box.Config() != nil {
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP)
		load := func() (*config.Config, error) { return loadConfig(cmd, configMode(cmd)) }
		served.FollowConfig(load, hangups, func(message string) { console.Notef("%s", message) })
	}

	console.HasAnswered = true // Stdout is the client's.
	if cmd.Serve.HTTP == "" {
		if console.Person() != nil {
			console.Notef("Serving MCP on stdin and stdout. For HTTP: %s", cmd.WithFlag("--http", "8080"))
		}
		return served.ServeStdio(ctx, console.In, console.Stdout())
	}
	httpServer := &gateway.HTTPServer{Hosts: cmd.Serve.AllowedHosts}
	address, err := httpServer.Listen(served, cmd.Serve.HTTP)
	if err != nil {
		return err
	}
	console.Notef("Serving MCP at http://%s/mcp", address)
	return httpServer.Serve(ctx)
}

// offeredServers returns the servers that offer their own tools: those named, or the only one in view.
func offeredServers(
	cmd cmdline.Command, box *toolbox.Toolbox, named []string, withServer func(nth int, name string) cmdline.Command,
) ([]string, error) {
	offered, err := namedServers(cmd, box, named, withServer)
	if err != nil || box.IsSingle() {
		return offered, err
	}
	return offered, toolset.CheckNames(offered)
}

// namedServers checks the names of servers and returns each once, or else the only one in view. withServer returns
// the command with another name in place of the nth.
func namedServers(
	cmd cmdline.Command, box *toolbox.Toolbox, named []string, withServer func(nth int, name string) cmdline.Command,
) (names []string, _ error) {
	for _, name := range named {
		if err := checkInView(cmd, name); err != nil {
			return nil, err
		}
	}
	if box.IsSingle() {
		return box.Names(), nil
	}
	for nth, word := range named {
		name := strings.TrimSuffix(word, "/")
		_, err := box.Server(name)
		if meant := text.Nearest(name, box.Names()); !box.Has(name) && meant != "" {
			return nil, suggest.Correct(err, withServer(nth, meant))
		}
		// One bad entry among several fails only its own calls.
		if err != nil && (len(named) == 1 || fault.Is(err, fault.ServerNotFound)) {
			return nil, err
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// markServing tells the programs that we start what is being served. It refuses if we are such a program, and
// would serve the same.
func markServing(configPath, stdio string, servers []string) error {
	const variable = "MCP_SERVING"
	mark, marks := store.Digest(append([]string{configPath, stdio}, servers...)...), os.Getenv(variable)
	if strings.Contains(marks, mark) {
		return fault.New(fault.ConfigInvalid, "this gateway lists itself").
			Suggest("remove its own entry from %s", configPath)
	}
	return os.Setenv(variable, marks+mark)
}
