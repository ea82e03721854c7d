package cli

import (
	"context"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
)

// showTool prints the definition of a plan's tool.
func showTool(ctx context.Context, p plan, console *term.Console) error {
	err := withSelection(ctx, p.cmd, console, func(cmd cmdline.Command) error { return printTool(cmd, p, console) })
	if !mayHaveMeantCall(p.cmd) || err != nil && !fault.Is(err, fault.FilterFailed) {
		return err
	}
	call := p.suggestions().With("{}")
	if p.cmd.Output.Query.Selects() {
		call = p.cmd.WithJSON("{}").String()
	}
	console.Notef("Not called. To call it with no arguments: %s", call)
	return err
}

func printTool(cmd cmdline.Command, p plan, console *term.Console) error {
	tool := cmd.Tool()
	switch {
	case cmd.Output.File != "":
		return fault.New(fault.Usage, "-o saves the result of a call, and without arguments this is none").
			Suggest("%s", cmd.WithJSON("{}"))
	case cmd.JSON:
		console.Answer(tool.Listed())
	case cmd.Help:
		console.Out.ToolHelp(p.server.Address(tool), tool, p.suggestions().Example())
	default:
		console.Out.Tool(p.server.Address(tool), tool, p.server.Returns(tool))
	}
	return nil
}

// mayHaveMeantCall reports whether an inspection could be mistaken for a call of a tool that needs no arguments.
func mayHaveMeantCall(cmd cmdline.Command) bool {
	isForProgram := (cmd.JSON || cmd.Output.Query.Selects()) && cmd.Verb.Name != ""
	if cmd.Tool().Kind != schema.Tools || cmd.Help || isForProgram {
		return false
	}
	return cmd.Tool().Parameters().Validate([]byte("{}")) == nil
}

// showGroup shows the tools whose dotted names start alike.
func showGroup(cmd cmdline.Command, console *term.Console, tools []schema.Tool) {
	if cmd.JSON {
		console.Answer(definitions(tools))
	} else {
		showSignatures(cmd, console, tools)
	}
}
