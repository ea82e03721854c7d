package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
	"mcp-cli/internal/wire"
)

// maxParallel bounds the results that wait to be printed in order.
const maxParallel = 1024

// lineCall is the call for one line of stdin.
type lineCall struct {
	number int
	done   chan struct{} // It is closed once result or err is set.
	result toolbox.Result
	err    error
}

// callEach calls the tool for each line of stdin, and prints the results in the order of the lines.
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
	go startLines(ctx, printer.console.In, slots, calls, func(line []byte) (toolbox.Result, error) {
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
			err = printer.print(p.server.Address(p.cmd.Tool()), call.result)
		}
		if err != nil && printer.console.Out.Err == nil {
			failures.add(call, err)
		} else {
			failures.endRange()
		}
		if printer.console.Out.Err != nil {
			return lineNotWritten(call.number, cap(slots), printer.console.Out.Err)
		}
		<-slots
	}
}

// lineNotWritten is the error that ends the calls when stdout fails. It says which of them ran.
func lineNotWritten(number, parallel int, err error) error {
	what := fmt.Sprintf("the calls up to line %d ran, unless they were refused, but that line's outcome", number)
	failure := outputFailure(what, "stdout", err)
	if parallel > 1 {
		return failure.Detail("the next %s may have run too, and no later one did", counted(parallel-1, "call"))
	}
	return failure.Detail("no later one ran")
}

// startLines starts a call for each line that is not blank, and closes calls at the end of the input.
func startLines(
	ctx context.Context, in io.Reader, slots chan<- struct{}, calls chan<- *lineCall,
	run func(line []byte) (toolbox.Result, error),
) {
	defer close(calls)
	lines := bufio.NewReader(text.Decoded(in))
	for number := 1; ; number++ {
		line, err := wire.ReadLine(lines, "the line")
		content := bytes.TrimSpace(line)
		if errors.Is(err, io.EOF) {
			return
		} else if err == nil && len(content) == 0 {
			continue
		}
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		call := &lineCall{number: number, done: make(chan struct{}), err: err}
		calls <- call
		if err != nil {
			close(call.done)
			return
		}
		go func() {
			defer close(call.done)
			call.result, call.err = run(line)
		}()
		if number == 1 && (string(content) == "[" || string(content) == "{") {
			return // The rest is indented JSON, of which a line may look like a call.
		}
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
	// from and to are a range of lines that were refused like the last, and are not yet reported.
	from, to int
}

// add names a failed line on stderr, and keeps its place in --json.
func (f *lineFailures) add(call *lineCall, err error) {
	own, numbered := *fault.From(err), fault.From(err)
	numbered.Message = fmt.Sprintf("line %d: %s", call.number, own.Message)
	f.count++
	f.firstCode = cmp.Or(f.firstCode, own.Code)
	if f.asJSON && call.result.JSON == nil {
		f.console.Out.JSON(rawjson.Object{}.With("error", numbered).With("line", call.number).JSON())
	}
	isRefusal := own.Code == fault.InvalidArguments || own.Code == fault.SessionLost
	if isRefusal && own.Message == f.last.Message {
		f.from, f.to = cmp.Or(f.from, call.number), call.number
		return
	}
	f.endRange()
	if own.Details == f.last.Details && own.Suggestion == f.last.Suggestion {
		numbered.Details, numbered.Suggestion = "", ""
	}
	f.last = own
	f.console.Report(f.asJSON, numbered)
}

func (f *lineFailures) endRange() {
	if f.from < f.to {
		f.console.Report(f.asJSON, fault.New(f.last.Code, "lines %d to %d: %s", f.from, f.to, f.last.Message))
	} else if f.from > 0 {
		f.console.Report(f.asJSON, fault.New(f.last.Code, "line %d: %s", f.from, f.last.Message))
	}
	f.from, f.to = 0, 0
}

// summary returns the command's error, with the code of the first failure, or nil.
func (f *lineFailures) summary(total int) error {
	if f.count == 0 {
		return nil
	}
	return fault.New(f.firstCode, "%d of %d lines failed", f.count, total)
}
