// Package cli runs a command line. Each verb is a function in a file of its name, which is handed the command
// and the few things that it uses. This file is the one place where an error becomes an exit code.
package cli

import (
	"cmp"
	"context"
	"fmt"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/jq"
	"mcp-cli/internal/links"
	"mcp-cli/internal/proc"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/store"
)

// Run runs a command line, which starts with the program's name, and returns its exit code.
func Run(ctx context.Context, args []string, console *term.Console) int {
	r := runner{console: console, input: newInput(console), scope: &scope{console: console}}
	defer r.scope.close(ctx)
	cmd, err := r.run(ctx, args[0], args[1:])
	return r.finish(ctx, cmd, err)
}

// runner holds what the verbs of one command are handed.
type runner struct {
	console *term.Console
	input   *input
	scope   *scope
}

// run also returns the command as it was finally read, which decides how an error is printed.
func (r runner) run(ctx context.Context, program string, args []string) (cmdline.Command, error) {
	cmd := cmdline.Command{Options: new(cmdline.Options)}
	if len(args) > 0 && args[0] == relay.Flag {
		return cmd, hub.RunRelay(ctx, r.console.In)
	}
	if len(args) == 1 && args[0] == jq.WorkerFlag {
		return cmd, jq.RunWorker(r.console.In, r.console.Out.Writer)
	}
	link, err := links.Invoked(program)
	if err != nil {
		return cmd, err
	}
	cmd, err = cmdline.Parse(link, args)
	r.input.isConfined = cmd.Agent
	mayYield := cmd.MayYield() && !readsStored(cmd)
	switch {
	case fault.Is(err, fault.NotAllowed):
		return cmd, err
	case mayYield: // Whether the line has a mistake depends on the server's tools.
	case err != nil:
		return cmd, err
	case isAboutProgram(cmd): // This starts nothing, so it does without the cost of catching signals.
		return cmd, describeProgram(cmd, r.console)
	}

	ctx = catchSignals(ctx)
	limitWaits(ctx, cmd, r.console)
	if mayYield {
		cmd, err = yieldToTool(ctx, cmd, err, r.scope.open)
	}
	if err == nil {
		cmd, err = r.dispatch(ctx, cmd)
	}
	if ctx.Err() != nil && err != nil && !fault.Is(err, fault.Interrupted) {
		err = context.Canceled
	}
	return cmd, err
}

// limitWaits keeps pipes from holding up a command: those that it writes once ctx ends, and those that its
// config names also past its timeout.
func limitWaits(ctx context.Context, cmd cmdline.Command, console *term.Console) {
	console.InterruptOn(ctx)
	byVariable, _ := durationVariable("MCP_TIMEOUT") // A bad value is reported when the servers are opened.
	store.LimitInputs(ctx, cmp.Or(cmd.Servers.Timeout, byVariable))
}

// finish prints a command's error, and returns its exit code.
func (r runner) finish(ctx context.Context, cmd cmdline.Command, err error) int {
	out := r.console.Out
	if err == nil && out.Err != nil {
		err = fmt.Errorf("cannot write the output: %w", fault.Reason(out.Err))
	}
	if err == nil && r.console.WasInterrupted() {
		err = context.Canceled
	}
	if err == nil || proc.IsBrokenPipe(err) {
		return 0
	}
	recordRefusal(cmd, r.scope.box, r.console.Warn, err)
	failure := suggest.Finish(cmd, err, func(corrected cmdline.Command) error {
		return checkOffline(ctx, corrected, r.scope.box, r.input)
	})
	explainView(cmd, failure)
	if cmd.JSON && !r.console.HasAnswered {
		out.ErrorJSON(failure)
	}
	r.console.Report(cmd.JSON, failure)
	if r.console.WasInterrupted() {
		return exitCode(fault.Interrupted)
	}
	return exitCode(failure.Code)
}

func exitCode(code fault.Code) int {
	switch code {
	case fault.ToolExecutionFailed, fault.ServerError:
		return 2
	case fault.ConnectionFailed, fault.AuthRequired, fault.Timeout, fault.SessionLost:
		return 3
	case fault.Interrupted:
		return 130
	default:
		return 1
	}
}
