package cli

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"mcp-cli/internal/cli/batch"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/toolbox"
)

// maxParallel bounds the results that wait to be printed in order.
const maxParallel = 1024

// lineCall is the call for one item of stdin.
type lineCall struct {
	number int
	unit   string
	done   chan struct{} // It is closed once result or err is set.
	result toolbox.Result
	err    error
}

// callEach calls the tool for each item of stdin, and prints the results in the order of the items.
func callEach(ctx context.Context, p plan, printer resultPrinter, listener *listener) error {
	if p.cmd.Output.File != "" {
		return fault.New(fault.Usage, "-o holds one result, and --each has many").
			Suggest("redirect stdout, or use --output-dir")
	}
	ctx, cancel := context.WithCancel(ctx)
	// A slot is taken before a call starts, and given back once its result is printed.
	slots := make(chan struct{}, min(max(p.cmd.Call.Parallel, 1), maxParallel))
	calls := make(chan *lineCall, cap(slots))
	defer func() {
		cancel()
		for len(calls) > 0 {
			call := <-calls
			<-call.done // It tells the server to cancel.
		}
	}()
	items := batch.Items(printer.console.In, p.cmd.Tool())
	go startCalls(ctx, items, slots, calls, func(line []byte) (toolbox.Result, error) {
		call, err := prepareLine(p, line)
		if err != nil {
			return toolbox.Result{}, err
		}
		return send(ctx, p.cmd, call, listener)
	})

	printer.console.HasAnswered = true
	failures := lineFailures{console: printer.console, asJSON: p.cmd.JSON}
	defer failures.endRange()
	for total := 0; ; total++ {
		var call *lineCall
		select {
		case call = <-calls:
		case <-ctx.Done():
			return ctx.Err()
		}
		if call == nil {
			return failures.summary(total)
		}
		<-call.done
		err := call.err
		if err == nil {
			err = printer.print(ctx, p.server.Address(p.cmd.Tool()), call.result)
		}
		if err != nil && printer.console.Out.Err == nil {
			failures.add(call, err)
		} else {
			failures.endRange()
		}
		if printer.console.Out.Err != nil {
			return lineNotWritten(call, cap(slots), printer.console.Out.Err)
		}
		<-slots
	}
}

// lineNotWritten is the error that ends the calls when stdout fails. It says which of them ran.
func lineNotWritten(call *lineCall, parallel int, err error) error {
	what := fmt.Sprintf("the calls up to %[1]s %[2]d ran, unless they were refused, but that %[1]s's outcome",
		call.unit, call.number)
	failure := outputFailure(what, "stdout", err)
	if parallel > 1 {
		return failure.Detail("the next %s may have run too, and no later one did", counted(parallel-1, "call"))
	}
	return failure.Detail("no later one ran")
}

// startCalls starts a call for each item, and closes calls after the last.
func startCalls(
	ctx context.Context, items iter.Seq[batch.Item], slots chan<- struct{}, calls chan<- *lineCall,
	run func(line []byte) (toolbox.Result, error),
) {
	defer close(calls)
	for item := range items {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		call := &lineCall{number: item.Number, unit: item.Unit, done: make(chan struct{}), err: item.Err}
		calls <- call
		go func() {
			defer close(call.done)
			if item.Err == nil {
				call.result, call.err = run(item.Text)
			}
		}()
	}
}

// prepareLine returns the call for one line. The arguments of the command line win over the line's own.
func prepareLine(p plan, line []byte) (*toolbox.Call, error) {
	var call *toolbox.Call
	own, err := parseObject(line)
	if err == nil {
		arguments := p.given.Arguments
		arguments.JSON = rawjson.Members(own).WithAll(rawjson.Members(arguments.JSON)).JSON()
		call, err = p.server.Prepare(p.cmd.Tool(), arguments)
	}
	if err != nil {
		return nil, p.suggestions().ForLine(line, err)
	}
	return call, nil
}

// lineFailures reports failed lines, and says each thing once.
type lineFailures struct {
	console *term.Console
	asJSON  bool

	count     int
	firstCode fault.Code
	last      fault.Error
	unit      string
	// from and to are a range of lines that were refused like the last, and are not yet reported.
	from, to int
}

// add names a failed line on stderr, and keeps its place in --json.
func (f *lineFailures) add(call *lineCall, err error) {
	own, numbered := *fault.From(err), fault.From(err)
	numbered.Message = fmt.Sprintf("%s %d: %s", call.unit, call.number, own.Message)
	f.count++
	f.firstCode = cmp.Or(f.firstCode, own.Code)
	if f.asJSON && call.result.JSON == nil {
		f.console.Out.JSON(rawjson.Object{}.With("error", numbered).With("line", call.number).JSON())
	}
	isRefusal := own.Code == fault.InvalidArguments || own.Code == fault.SessionLost
	isSameInput := own.Code == fault.InvalidJSONArguments && own.Details == f.last.Details // These quote the input.
	if (isRefusal || isSameInput) && own.Message == f.last.Message && call.unit == f.unit {
		f.from, f.to = cmp.Or(f.from, call.number), call.number
		return
	}
	f.endRange()
	if own.Details == f.last.Details && own.Suggestion == f.last.Suggestion {
		numbered.Details, numbered.Suggestion = "", ""
	}
	f.last, f.unit = own, call.unit
	f.console.Report(f.asJSON, numbered)
}

func (f *lineFailures) endRange() {
	if f.from < f.to {
		f.console.Report(f.asJSON, fault.New(f.last.Code, "%ss %d to %d: %s", f.unit, f.from, f.to, f.last.Message))
	} else if f.from > 0 {
		f.console.Report(f.asJSON, fault.New(f.last.Code, "%s %d: %s", f.unit, f.from, f.last.Message))
	}
	f.from, f.to = 0, 0
}

// summary returns the command's error, with the code of the first failure, or nil.
func (f *lineFailures) summary(total int) error {
	if f.count == 0 {
		return nil
	}
	return fault.New(f.firstCode, "%d of %d %ss failed", f.count, total, f.unit)
}
