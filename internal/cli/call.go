package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/session"
	"mcp-cli/internal/toolbox"
)

// runPlan inspects or calls the tool of a plan.
func runPlan(ctx context.Context, p plan, console *term.Console) error {
	switch {
	case p.group != nil:
		return withSelection(ctx, p.cmd, console, func(cmd cmdline.Command) error {
			showGroup(cmd, console, p.group)
			return nil
		})
	case p.cmd.Version:
		printVersion(p.cmd, console)
		return nil
	case p.given == nil:
		p.server.Prestart()
		return showTool(ctx, p, console)
	case p.cmd.Verb.Name == "complete":
		return withSelection(ctx, p.cmd, console, func(cmd cmdline.Command) error {
			p.cmd = cmd
			return completeArgument(ctx, p, console)
		})
	}

	if flag, moved := p.cmd.WithOurFlagFirst(); flag != "" {
		console.Notef("%s goes to the tool, which takes any name. For ours: %s", flag, moved)
	}
	printer, err := newResultPrinter(p.cmd, console)
	if err != nil {
		return err
	}
	defer printer.close()
	listener, err := newListener(p.suggestions(), console, p.server.Entry, p.server.Redact)
	if err != nil {
		return err
	}
	defer listener.close()
	switch {
	case p.cmd.Call.Watch && !p.cmd.DryRun:
		return watchResource(ctx, p, printer, listener)
	case p.cmd.Call.Each:
		return callEach(ctx, p, printer, listener)
	}
	return callOnce(ctx, p, printer, listener)
}

func callOnce(ctx context.Context, p plan, printer resultPrinter, listener *listener) error {
	return printer.deliver(ctx, p.call.Address(), func() (toolbox.Result, error) {
		return send(ctx, p.cmd, p.call, listener)
	})
}

// send makes one call. With --dry-run its result is what would have been sent, and with --background the job.
func send(ctx context.Context, cmd cmdline.Command, call *toolbox.Call, listener *listener) (toolbox.Result, error) {
	if cmd.DryRun {
		asJSON, forReader, err := call.Preview(ctx)
		if cmd.JSON {
			return asJSON, err
		}
		return forReader, err
	}
	ctx, done := listener.attach(ctx)
	defer done()
	if !cmd.Call.Background {
		return call.Send(ctx)
	}
	job, err := call.Start(ctx)
	if err != nil {
		return toolbox.Result{}, err
	}
	listener.jobChanged(job.ID, job.Task.Status, job.Task.Message)
	return call.Server().NewResult(jobView(job).JSON()), nil
}

// watchResource reads a resource at once and after each change. It has no time limit but that of --timeout.
func watchResource(ctx context.Context, p plan, printer resultPrinter, listener *listener) error {
	uri, err := p.call.Tool().URI(p.call.Arguments())
	if err != nil {
		return err
	}
	watching, cancel := withTimeLimit(ctx, p.cmd, 0, func(limit time.Duration) error {
		return fault.New(fault.Timeout, "stopped watching %s after %v", uri, limit)
	})
	defer cancel()
	err = p.server.Watch(session.WithCaller(watching, session.Caller{Listener: &listener.Listener}), uri, func() error {
		return cmp.Or(callOnce(ctx, p, printer, listener), printer.console.Out.Err)
	})
	if errors.Is(watching.Err(), context.DeadlineExceeded) {
		return context.Cause(watching)
	}
	if err == nil {
		printer.console.Notef("%s ended the subscription.", p.server.Entry.Name)
	}
	return err
}
