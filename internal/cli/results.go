package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/result"
	"mcp-cli/internal/toolbox"
)

// resultPrinter prints results in the form that a command asks for.
type resultPrinter struct {
	cmd     cmdline.Command
	console *term.Console
	content result.Printer
}

// newResultPrinter checks that results have somewhere to go before any is asked for, as a call cannot be taken back.
func newResultPrinter(cmd cmdline.Command, console *term.Console) (resultPrinter, error) {
	output := cmd.Output
	p := resultPrinter{cmd, console, result.Printer{
		Raw: output.Raw || output.File == "-", Terminal: console.Out.Terminal, Color: console.Out.Color,
		Dir: output.Dir, Notes: console.Notes(), Warn: console.Warn,
	}}
	if output.Raw && cmd.JSON {
		return p, fault.New(fault.Usage, "--raw and --json are two forms of output").Suggest("keep one of them")
	}
	if slices.Contains([]string{"json", "yaml", "text", "table"}, output.File) { // Other programs take a format there.
		return p, fault.New(fault.Usage, "-o and --output take a file, not a format").
			Suggest("use --json for JSON, or write ./%s for a file of that name", output.File)
	}
	if output.Dir != "" {
		if err := os.MkdirAll(output.Dir, 0o700); err != nil {
			return p, fault.New(fault.Usage, "cannot use --output-dir %s: %v", output.Dir, fault.Reason(err))
		}
	}
	return p, nil
}

// deliver prints the result that produce returns, or writes it to the file of -o, which it opens first.
func (p resultPrinter) deliver(address string, produce func() (toolbox.Result, error)) error {
	file, err := openOutput(p.cmd.Output.File, p.console)
	if err != nil {
		return err
	}
	defer file.discard()
	outcome, err := produce()
	if err != nil {
		return err
	}
	if file.Writer == nil || p.cmd.DryRun || outcome.IsError() {
		return p.print(address, outcome)
	}
	if p.cmd.JSON {
		p.console.Answer(outcome.JSON)
	}
	raw := result.Printer{Raw: true, Notes: p.content.Notes, Warn: p.content.Warn}
	if err = raw.Print(file, outcome.JSON); err == nil {
		err = file.commit()
	}
	if err != nil {
		return p.writeFailure(p.cmd.Output.File, outcome, err)
	}
	return p.writeFailure("stdout", outcome, p.console.Out.Err)
}

// print prints a result on stdout. One with isError becomes the error that it returns.
func (p resultPrinter) print(address string, outcome toolbox.Result) error {
	err := p.printOutcome(address, outcome)
	if _, isExplained := errors.AsType[*fault.Error](err); isExplained {
		return err
	}
	out := p.console.Out
	out.Err = cmp.Or(out.Err, err) // Content is printed past the stream, which must stop as well.
	return p.writeFailure("stdout", outcome, out.Err)
}

// writeFailure explains an error in writing an outcome, if there is one. It says that the call ran, so that
// nobody repeats it unawares.
func (p resultPrinter) writeFailure(destination string, outcome toolbox.Result, err error) error {
	if _, isExplained := errors.AsType[*fault.Error](err); isExplained || err == nil {
		return err
	}
	switch {
	case p.cmd.DryRun:
		return outputFailure("nothing was sent, and the preview", destination, err)
	case p.cmd.Call.Background:
		id := rawjson.Get(outcome.JSON, "id").Str
		return outputFailure("the call runs as job "+id+", but that id", destination, err).
			Suggest("%s", p.cmd.Related("jobs", "wait", id))
	}
	return outputFailure("the call ran, but its result", destination, err).
		Suggest("repeat it only if it may safely run twice")
}

// outputFailure returns the error for something that was not written, or not all of it.
func outputFailure(what, destination string, err error) *fault.Error {
	cause := fault.From(fault.Reason(err))
	return fault.New(cause.Code, "%s could not be written to %s: %v", what, destination, cause).Because(err)
}

func (p resultPrinter) printOutcome(address string, outcome toolbox.Result) error {
	if p.cmd.JSON {
		p.console.Answer(outcome.JSON)
	}
	switch {
	case outcome.IsError():
		return p.toolFailure(address, outcome)
	case p.cmd.JSON:
		return nil
	case p.cmd.Call.Background && !p.cmd.DryRun:
		p.console.Out.Line(rawjson.Get(outcome.JSON, "id").Str)
		return nil
	case p.content.Raw && !p.content.Terminal:
		return p.content.Print(p.console.Out.Writer, outcome.JSON)
	}
	return p.content.Print(p.console.Out.Writer, outcome.Limited())
}

func (p resultPrinter) toolFailure(address string, outcome toolbox.Result) error {
	reason := cmp.Or(strings.TrimSpace(p.content.Text(outcome.Limited())), "the tool failed, and gave no reason")
	return fault.New(fault.ToolExecutionFailed, "%s: %s", address, reason)
}
