package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/complete"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/toolbox"
)

// runCompletion prints a shell's script, or after -- answers that script.
func runCompletion(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	hasShell := len(cmd.Operands) > 0 && slices.Contains(complete.Shells, cmd.Operands[0])
	if !hasShell || len(cmd.Operands) > 1 && !cmd.FlagsEnded {
		return fault.New(fault.Usage, "completion needs one shell: %s", strings.Join(complete.Shells, ", ")).
			Suggest("mcp-cli help completion")
	}
	shell, words := cmd.Operands[0], cmd.Operands[1:]
	if len(words) == 0 {
		console.Out.Line(complete.Script(shell, cmd.Program()))
		return nil
	}
	completer := complete.Completer{Link: cmd.Link, Open: openOffline, HelpTopics: helpTopics()}
	defer console.Out.Buffer()()
	for _, reply := range completer.Replies(ctx, shell, words) {
		console.Out.Line(reply)
	}
	return nil
}

// openOffline is an opener that prints nothing, and whose toolbox contacts no server.
func openOffline(cmd cmdline.Command) (*toolbox.Toolbox, error) {
	silent := scope{console: term.NewConsole(nil, io.Discard, io.Discard)}
	box, err := silent.open(cmd)
	if err != nil {
		return nil, err
	}
	return box.Offline(), nil
}
