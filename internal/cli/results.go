package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/result"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// resultPrinter prints results in the form that a command asks for.
type resultPrinter struct {
	cmd     cmdline.Command
	console *term.Console
	content result.Printer
	// selector is the command's --jq and its kin.
	selector result.Selector
	// hasNotedData is set once the note about structured data is printed, which --each and --watch print once.
	hasNotedData *bool
}

// newResultPrinter checks that results have somewhere to go before any is asked for, as a call cannot be taken back.
// Its caller closes it.
func newResultPrinter(cmd cmdline.Command, console *term.Console) (resultPrinter, error) {
	output := cmd.Output
	p := resultPrinter{cmd: cmd, console: console, hasNotedData: new(bool), content: result.Printer{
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
	query := output.Query
	query.OfJSON = cmd.JSON
	if query.Selects() && cmd.Call.Background && !cmd.JSON {
		return p, fault.New(fault.Usage, "--background prints only the job's id").
			Suggest("give %s to: %s", text.Command(query.Flags()...), cmd.Related("jobs", "wait", "ID"))
	}
	var err error
	p.selector, err = query.Compile()
	return p, err
}

func (p resultPrinter) close() { p.selector.Close() }

// deliver prints the result that produce returns, or writes it to the file of -o, which it opens first.
func (p resultPrinter) deliver(ctx context.Context, address string, produce func() (toolbox.Result, error)) error {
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
		return p.print(ctx, address, outcome)
	}
	view := result.View{Content: outcome.Content()}
	if p.selector.Selects() {
		view, err = outcome.Unlimited().View(ctx, p.selector)
		if err != nil {
			return cmp.Or(p.showView(view), err)
		}
		p.remark(view)
	} else if p.cmd.JSON {
		p.console.Answer(outcome.JSON)
	}
	raw := result.Printer{Raw: true, Dir: p.content.Dir, Notes: p.content.Notes, Warn: p.content.Warn}
	if err = raw.Show(file, view); err == nil {
		err = file.commit()
	}
	if err != nil {
		return p.writeFailure(p.cmd.Output.File, outcome, err)
	}
	return p.writeFailure("stdout", outcome, p.console.Out.Err)
}

// print prints a result on stdout. One with isError becomes the error that it returns.
func (p resultPrinter) print(ctx context.Context, address string, outcome toolbox.Result) error {
	err := p.printOutcome(ctx, address, outcome)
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

func (p resultPrinter) printOutcome(ctx context.Context, address string, outcome toolbox.Result) error {
	var err error
	switch {
	case p.cmd.JSON && p.selector.Selects():
		err = p.show(ctx, outcome)
	case p.cmd.JSON:
		p.console.Answer(outcome.JSON)
	case outcome.IsError():
	case p.cmd.DryRun: // The selector was written for the call's result, and this is none.
		p.selector = result.Selector{}
		err = p.show(ctx, outcome)
	case p.cmd.Call.Background:
		p.console.Out.Line(rawjson.Get(outcome.JSON, "id").Str)
	default:
		err = p.show(ctx, outcome)
	}
	if outcome.IsError() {
		return p.toolFailure(ctx, address, outcome)
	}
	return err
}

// show prints what the selector and the limit leave of a result. With --json or --raw there is no limit.
func (p resultPrinter) show(ctx context.Context, outcome toolbox.Result) error {
	isExact := p.content.Raw && !p.content.Terminal
	view := result.View{Content: outcome.Content()}
	if isExact || p.cmd.JSON {
		outcome = outcome.Unlimited()
	}
	var failure error
	if !isExact || p.selector.Selects() {
		view, failure = outcome.View(ctx, p.selector)
	}
	err := p.showView(view)
	if !p.selector.Selects() && view.Note == "" && !*p.hasNotedData {
		if note := outcome.HiddenDataNote(); note != "" {
			*p.hasNotedData = true
			p.console.Notef("%s", note)
		}
	}
	return cmp.Or(err, failure)
}

func (p resultPrinter) showView(view result.View) error {
	if view.Content == nil {
		return nil
	}
	defer p.remark(view)
	p.console.HasAnswered = true
	return p.content.Show(p.console.Out.Writer, view)
}

func (p resultPrinter) remark(view result.View) {
	if view.Warning != "" {
		p.console.Warn(view.Warning)
	}
	if view.Note != "" {
		p.console.Notef("%s", view.Note)
	}
}

func (p resultPrinter) toolFailure(ctx context.Context, address string, outcome toolbox.Result) error {
	view, _ := outcome.View(ctx, result.Selector{}) // Only a selector can fail.
	p.remark(view)
	reason := cmp.Or(strings.TrimSpace(p.content.Text(view.JSON)), "the tool failed, and gave no reason")
	return fault.New(fault.ToolExecutionFailed, "%s: %s", address, reason)
}
