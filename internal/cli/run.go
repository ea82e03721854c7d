// Package cli is the command line: its grammar, its verbs, and the one place
// where an error becomes an exit code.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/links"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/render"
)

// command is one run of the program.
type command struct {
	line
	streams Streams
	out     *render.Stream
	started time.Time
	hub     *hub.Hub
	// current is the one server that the command is about, once it is known.
	current *hub.Server
	// audience is set once the command may hear from that server.
	audience *audience
	keyboard keyboard

	noting sync.Mutex
	errOut *render.Stream // guarded by noting
	// files holds what was read from stdin and from files, by name.
	files map[string]fileContent
	// answered is set once stdout has the value of --json, so that an error adds none.
	answered bool
	// isRehearsal is set while a suggestion is tried out.
	isRehearsal bool
}

// Run runs a command line, which starts with the program's name, and returns its exit code.
func Run(ctx context.Context, args []string, streams Streams) int {
	c := &command{streams: streams, out: newStream(streams.Out), errOut: newStream(streams.Err), started: time.Now(), files: map[string]fileContent{}}
	c.keyboard.command = c
	code := c.finish(c.run(ctx, args[0], args[1:]))
	if c.current != nil {
		c.current.Close(ctx)
	}
	if c.audience != nil {
		c.audience.sinks.Close()
	}
	return code
}

func (c *command) run(ctx context.Context, program string, args []string) (err error) {
	if len(args) > 0 && args[0] == relay.Flag {
		return hub.Relay(ctx, c.streams.In)
	}
	if c.link, err = links.Invoked(program); err != nil {
		return err
	}
	mistake := c.parse(args)
	if c.hasSingleServer() && slices.Contains(yielding, c.verbWord) {
		return interruptible(ctx, func(ctx context.Context) error {
			if yielded, err := c.yieldToTool(ctx); yielded || err != nil {
				mistake = err
			}
			return c.dispatch(ctx, mistake)
		})
	}
	return c.dispatch(ctx, mistake)
}

func (c *command) dispatch(ctx context.Context, mistake error) error {
	switch {
	case mistake != nil:
		return mistake
	case c.link != nil && len(c.words) == 0 && (c.help && c.verb.name == "" || c.verb.name == "help"):
		return interruptible(ctx, c.printLinkHelp)
	case c.help && (len(c.words) == 0 || !c.verb.takesAddress), c.verb.name == "help":
		return c.printHelp()
	case c.version && !c.addressed, c.verb.name == "version":
		return c.printVersion()
	}
	return interruptible(ctx, func(ctx context.Context) error { return c.verb.run(c, ctx) })
}

// interruptible runs work under a context that Ctrl-C cancels. A second Ctrl-C
// ends the process at once.
func interruptible(ctx context.Context, work func(context.Context) error) error {
	ctx, release := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	// Once it is caught, a closed stdout is an error to handle, not our death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	context.AfterFunc(ctx, release)
	err := work(ctx)
	if ctx.Err() != nil && err != nil && !fault.Is(err, fault.Interrupted) {
		return context.Canceled
	}
	return err
}

func (c *command) finish(err error) int {
	if errors.Is(err, syscall.EPIPE) || err == nil && errors.Is(c.out.Err, syscall.EPIPE) {
		return 0
	}
	if err == nil && c.out.Err != nil {
		err = fmt.Errorf("cannot write the output: %w", fault.Reason(c.out.Err))
	}
	if err == nil {
		return 0
	}
	failure := c.advise(fault.From(err))
	if c.hasSecrets() && (strings.Contains(failure.Suggestion, "***") || strings.Contains(failure.Suggestion, "${")) {
		failure.Details = strings.TrimSpace(failure.Details + "\nthe suggestion masks values that may be secret: put them back")
	}
	if c.json && !c.answered {
		c.out.ErrorJSON(failure)
	}
	c.report(failure)
	return exitCode(failure.Code)
}

func exitCode(code fault.Code) int {
	switch code {
	case fault.ToolExecutionFailed, fault.ServerError:
		return 2
	case fault.ConnectionFailed, fault.AuthRequired, fault.Timeout:
		return 3
	case fault.Interrupted:
		return 130
	default:
		return 1
	}
}
