package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/wire"
)

// mostParallel bounds the results that wait for their turn to be printed.
const mostParallel = 1024

// lineCall is the call for one line of stdin.
type lineCall struct {
	number int
	done   chan struct{} // closed once result or err is set
	result json.RawMessage
	err    error
}

// callEach calls the tool for each line of stdin, and prints in their order.
func (c *command) callEach(ctx context.Context, server *hub.Server, planned plan) error {
	form, err := c.outputForm()
	if err != nil {
		return err
	} else if c.output != "" {
		return fault.New(fault.Usage, "-o holds one result, and --each has many").Suggest("redirect stdout, or use --output-dir")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A turn is taken before a call starts, and given back once it is printed.
	turns := make(chan struct{}, min(max(c.parallel, 1), mostParallel))
	calls := make(chan *lineCall, cap(turns))
	defer func() {
		cancel()
		for len(calls) > 0 {
			call := <-calls
			<-call.done // It tells the server to cancel.
		}
	}()
	go c.startLines(ctx, turns, calls, func(line []byte) (json.RawMessage, error) { return c.callLine(ctx, server, planned, line) })
	c.answered = true
	var first *fault.Error
	failures := lineFailures{command: c}
	defer failures.endRun()
	for total, failed := 0, 0; ; total++ {
		var call *lineCall
		select {
		case call = <-calls:
		case <-ctx.Done():
			return ctx.Err()
		}
		if call == nil {
			if first == nil {
				return nil
			}
			return fault.New(first.Code, "%d of %d lines failed", failed, total)
		}
		<-call.done
		err := call.err
		if err == nil {
			err = c.printResult(server.Address(planned.tool), call.result, form)
		}
		switch {
		case errors.Is(err, syscall.EPIPE) || c.out.Err != nil:
			return err
		case err != nil:
			failure := failures.add(call, err)
			first = cmp.Or(first, failure)
			failed++
		default:
			failures.endRun()
		}
		<-turns
	}
}

// startLines sends a call for each line that is not blank, and closes calls at
// the end of stdin.
func (c *command) startLines(ctx context.Context, turns chan<- struct{}, calls chan<- *lineCall, run func([]byte) (json.RawMessage, error)) {
	defer close(calls)
	lines := bufio.NewReader(text.Decoded(c.streams.In))
	for number := 1; ; number++ {
		line, err := wire.ReadLine(lines, "the line")
		if errors.Is(err, io.EOF) {
			return
		} else if err == nil && len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		select {
		case turns <- struct{}{}:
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
		if opening := string(bytes.TrimSpace(line)); number == 1 && (opening == "[" || opening == "{") {
			return // The rest is indented JSON, of which a line may look like a call.
		}
	}
}

func (c *command) callLine(ctx context.Context, server *hub.Server, planned plan, line []byte) (json.RawMessage, error) {
	own, err := c.checkJSON(line, planned.tool)
	if err != nil {
		return nil, c.adviseLine(fault.From(err).Suggest("give one JSON object a line, as jq -c prints them"), planned.tool, line)
	}
	object := rawjson.Members(own)
	for _, shared := range rawjson.Members(planned.arguments) {
		object = object.With(shared.Key, shared.Value)
	}
	arguments, err := c.assemble(planned.tool, object.JSON(), planned.settings)
	if err != nil {
		return nil, c.adviseLine(fault.From(err), planned.tool, line)
	}
	return c.send(ctx, server, planned.tool, arguments)
}

// adviseLine suggests one call for all of stdin, where a refused line is
// part of one parameter's list.
func (c *command) adviseLine(failure *fault.Error, tool schema.Tool, line []byte) *fault.Error {
	if string(bytes.TrimSpace(line)) == "[" {
		line = []byte("[]")
	}
	if holder := tool.Parameters().ParameterFor(string(line)); holder != "" {
		args := slices.DeleteFunc(c.replaced("--each", holder+"=@-"), func(word string) bool { return word == "-" || strings.HasPrefix(word, "--parallel=") })
		if at := slices.Index(args, "--parallel"); at >= 0 {
			args = slices.Delete(args, at, at+2)
		}
		return failure.Suggest("%s", c.spell(args))
	} else if args := c.corrected(failure); args != nil {
		return failure.Suggest("%s", c.spell(args))
	}
	return failure
}

// lineFailures reports failed lines, and says each thing once.
type lineFailures struct {
	*command
	last fault.Error
	// from and to are a run of lines refused like the last, and not yet named.
	from, to int
}

// add names a failed line on stderr, and keeps its place in --json.
func (f *lineFailures) add(call *lineCall, err error) *fault.Error {
	own, failure := *fault.From(err), fault.From(err)
	failure.Message = fmt.Sprintf("line %d: %s", call.number, own.Message)
	if f.json && call.result == nil {
		f.out.JSON(rawjson.Object{}.With("error", failure).With("line", call.number).JSON())
	}
	if own.Code == fault.InvalidArguments && own.Message == f.last.Message {
		f.from, f.to = cmp.Or(f.from, call.number), call.number
		return failure
	}
	f.endRun()
	if own.Details == f.last.Details && own.Suggestion == f.last.Suggestion {
		failure.Details, failure.Suggestion = "", ""
	}
	f.last = own
	f.report(failure)
	return failure
}

func (f *lineFailures) endRun() {
	if f.from < f.to {
		f.report(fault.New(f.last.Code, "lines %d to %d: %s", f.from, f.to, f.last.Message))
	} else if f.from > 0 {
		f.report(fault.New(f.last.Code, "line %d: %s", f.from, f.last.Message))
	}
	f.from, f.to = 0, 0
}
