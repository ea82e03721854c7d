package cli

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/render"
	"mcp-cli/internal/result"
	"mcp-cli/internal/toolbox"
)

// withSelection runs a verb that calls nothing, and applies --jq and its kin to what that prints. Those that need
// a value get what --json prints.
func withSelection(
	ctx context.Context, cmd cmdline.Command, console *term.Console, run func(cmdline.Command) error,
) error {
	query := cmd.Output.Query
	if !query.Selects() {
		return run(cmd)
	}
	options, err := callOptions(cmd)
	if err != nil {
		return err
	}
	printer, err := newResultPrinter(cmd, console)
	if err != nil {
		return err
	}
	defer printer.close()
	printer.selector.OfJSON = false // The text is that JSON already.

	inner := cmd
	inner.Options = new(*cmd.Options)
	inner.JSON = cmd.JSON || query.NeedsValue()
	var printed bytes.Buffer
	stdout := *console.Out
	*console.Out = render.Stream{Writer: &printed, Width: stdout.Width}
	err = run(inner)
	*console.Out = stdout
	if err != nil && printed.Len() == 0 {
		return err
	}
	// A listing may fail for one server, and still have the others.
	return cmp.Or(printer.show(ctx, toolbox.NewResult(protocol.TextResult(printed.String()).JSON(), options)), err)
}

// storedName returns the operand of read if it may name a stored result, and otherwise "".
func storedName(cmd cmdline.Command) string {
	if cmd.Verb.Name != "read" || len(cmd.Operands) != 1 || !strings.HasPrefix(cmd.Operands[0], result.Scheme) {
		return ""
	}
	return cmd.Operands[0]
}

// readsStored reports whether a command is about a stored result. With one server in view, a name that is not
// stored is left to be that server's URI.
func readsStored(cmd cmdline.Command) bool {
	name := storedName(cmd)
	return result.IsName(name) && !cmd.Help && (!cmd.HasSingleServer() || result.IsStored(name))
}

// runReadStored is read result:ID. It reads no config. It returns the command with all its flags read.
func runReadStored(ctx context.Context, cmd cmdline.Command, console *term.Console) (cmdline.Command, error) {
	cmd, err := cmd.BindToNoTool()
	if err != nil {
		return cmd, err
	}
	if cmd.Call.Each || cmd.Call.Watch || cmd.DryRun || cmd.HasArguments() {
		return cmd, fault.New(fault.Usage, "a stored result takes only the flags for what is printed").
			Suggest("%s", cmd.ReadStored(storedName(cmd), cmd.Output.Query))
	}
	options, err := callOptions(cmd)
	if err != nil {
		return cmd, err
	}
	printer, err := newResultPrinter(cmd, console)
	if err != nil {
		return cmd, err
	}
	defer printer.close()
	return cmd, printer.deliver(ctx, storedName(cmd), func() (toolbox.Result, error) {
		return toolbox.StoredResult(storedName(cmd), options)
	})
}

// explainStoredName rewords the error of a read whose result:… is neither a stored result nor a server.
func explainStoredName(cmd cmdline.Command, err error) error {
	isNoServer := fault.Is(err, fault.ServerNotFound) || fault.Is(err, fault.ConfigNotFound)
	if name := storedName(cmd); name != "" && isNoServer {
		return result.NotStored(name)
	}
	return err
}
