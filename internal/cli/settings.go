package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/result"
	"mcp-cli/internal/session"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// minGuessedStart is the time that a server gets to start while --timeout may yet turn out to be its tool's.
const minGuessedStart = 5 * time.Second

// hubOptions returns how servers are reached, from the flags and the environment.
func hubOptions(cmd cmdline.Command, console *term.Console) (settings hub.Options, err error) {
	settings = hub.Options{
		Direct: cmdline.IsOn("MCP_NO_DAEMON"), Refresh: cmd.Servers.Refresh, Warn: console.Warn,
		Session: sessionName(cmd), Agent: cmd.Agent,
		LoginCommand: func(server string) string { return loginCommand(cmd, server) },
	}
	if cmd.Servers.Debug || cmdline.IsOn("MCP_DEBUG") {
		settings.Debug = console.Notes()
	}
	if cmd.Servers.Trace {
		settings.Trace = console.Notes()
	}
	if settings.Concurrency, err = numberVariable("MCP_CONCURRENCY", 0); err != nil {
		return settings, err
	}
	if settings.Retry, err = retryVariables(); err != nil {
		return settings, err
	}
	if settings.Roots, err = absoluteRoots(cmd.Servers.Roots); err != nil {
		return settings, err
	}
	if settings.Idle, err = durationVariable("MCP_DAEMON_TIMEOUT"); err != nil {
		return settings, err
	}
	if settings.Timeout, err = durationVariable("MCP_TIMEOUT"); err != nil {
		return settings, err
	}
	if settings.Timeout = cmp.Or(cmd.Servers.Timeout, settings.Timeout); settings.Timeout != nil {
		settings.StartLimit = *settings.Timeout
	}
	if settings.StartLimit != 0 && cmd.IsTimeoutGuessed() {
		settings.StartLimit = max(settings.StartLimit, minGuessedStart)
	}
	return settings, nil
}

func sessionName(cmd cmdline.Command) string {
	return cmp.Or(cmd.Servers.Session, os.Getenv("MCP_SESSION"))
}

func policyOf(cmd cmdline.Command) toolbox.Policy {
	return toolbox.Policy{
		ReadOnly: cmd.ReadOnly || cmdline.IsOn("MCP_READ_ONLY"), Agent: cmd.Agent,
		Approved: cmd.Approved || cmd.DryRun, // A dry run sends nothing.
	}
}

// callOptions returns the rules for a command's calls, from the flags and the environment.
func callOptions(cmd cmdline.Command) (toolbox.Options, error) {
	options := toolbox.Options{Policy: policyOf(cmd), Limit: result.Limit{Dir: cmd.Output.Dir, Command: cmd.ReadStored}}
	if cmd.Agent || cmd.Verb.Name == "chat" {
		options.Limit.ForAgent, options.Limit.MaxText = true, result.DefaultAgentLimit
	}
	if cmd.Output.MaxText != nil {
		options.Limit.MaxText = *cmd.Output.MaxText
	} else if value := os.Getenv("MCP_MAX_OUTPUT"); value != "" {
		var err error
		if options.Limit.MaxText, err = text.Bytes(value); err != nil {
			return options, badVariable("MCP_MAX_OUTPUT", err)
		}
	}
	return options, nil
}

// withTimeLimit ends a context after --timeout, or else after a default, with the error that late returns.
func withTimeLimit(
	ctx context.Context, cmd cmdline.Command, byDefault time.Duration, late func(time.Duration) error,
) (context.Context, context.CancelFunc) {
	limit := *cmp.Or(cmd.Servers.Timeout, &byDefault)
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, late(limit))
}

func retryVariables() (retry session.Retry, err error) {
	if retry.Times, err = numberVariable("MCP_MAX_RETRIES", session.DefaultRetry.Times); err != nil {
		return retry, err
	}
	milliseconds, err := numberVariable("MCP_RETRY_DELAY", int(session.DefaultRetry.Delay.Milliseconds()))
	retry.Delay = time.Duration(milliseconds) * time.Millisecond
	return retry, err
}

func absoluteRoots(typed []string) (paths []string, _ error) {
	for _, folder := range typed {
		path, err := filepath.Abs(folder)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, fault.New(fault.Usage, "--root %s: %v", folder, fault.Reason(err)).
				Suggest("give a folder that exists")
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func numberVariable(name string, byDefault int) (int, error) {
	if os.Getenv(name) == "" {
		return byDefault, nil
	}
	number, err := strconv.ParseUint(os.Getenv(name), 10, 24)
	if err != nil {
		return 0, badVariable(name, "must be a whole number")
	}
	return int(number), nil
}

// durationVariable returns nil for a variable that is not set.
func durationVariable(name string) (*time.Duration, error) {
	if os.Getenv(name) == "" {
		return nil, nil
	}
	duration, err := text.Duration(os.Getenv(name))
	if err != nil {
		return nil, badVariable(name, err)
	}
	return &duration, nil
}

func badVariable(name string, reason any) error {
	return fault.New(fault.Usage, "%s %v, but is %q", name, reason, os.Getenv(name)).Suggest("unset %s", name)
}
