package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/toolbox"
)

// plan is what a command will do with the tool at its address. Making one calls nothing.
type plan struct {
	// cmd is bound to the tool, once that is found.
	cmd    cmdline.Command
	server *toolbox.Server
	// group is set, in place of a tool, if the address is the start of several dotted names.
	group []schema.Tool
	// given is nil if the tool is only to be inspected.
	given *givenArguments
	// call is set if there is exactly one call to make.
	call *toolbox.Call
}

// errOtherConnection says that a flag after the address was guessed wrongly, and that it affects the connection.
// The plan's command, which is then free of guesses, needs a toolbox of its own.
var errOtherConnection = errors.New("the flags call for another connection")

// makePlan finds the tool that a command addresses, reads the rest of the line and the input for that tool,
// and has the toolbox check the call.
func makePlan(ctx context.Context, cmd cmdline.Command, box *toolbox.Toolbox, in *input) (plan, error) {
	at := cmd.Address(box)
	server, err := findServer(ctx, cmd, box, 0, at.Server)
	if err != nil {
		return plan{cmd: cmd}, err
	}
	if !cmd.OnlyShows() {
		server.ExpectCalls()
	}

	p := plan{cmd: cmd, server: server}
	err = server.Resolve(ctx, cmd.Query(at), func(match toolbox.Match) (_ hub.Need, err error) {
		p, err = planFor(ctx, cmd, server, match, in)
		return p.need(), err
	})
	if unknown, _ := errors.AsType[*toolbox.UnknownTool](err); unknown != nil {
		p = plan{cmd: cmd, server: server, group: unknown.Group}
		if p.group != nil && cmd.Verb.Name != "call" && !slices.ContainsFunc(cmd.Tail(), cmdline.IsArgument) {
			return p, nil
		}
		return p, suggest.Tool(cmd, at, err)
	}
	return p, p.suggestions().For(err)
}

// planFor is the part of planning that depends on the tool's definition.
func planFor(
	ctx context.Context, unbound cmdline.Command, server *toolbox.Server, match toolbox.Match, in *input,
) (p plan, err error) {
	cmd, err := unbound.Bind(match.Tool, match.Words)
	p = plan{cmd: cmd, server: server.With(toolbox.Options{Policy: policyOf(cmd)})}
	if err != nil {
		return p, err
	}
	if err := cmp.Or(p.server.Check(match.Tool), checkGuesses(unbound, cmd)); err != nil {
		return p, err
	}
	if cmd.Help || cmd.Version {
		return p, nil
	}
	if err := checkCallFlags(cmd); err != nil || cmd.OnlyShows() {
		return p, err
	}

	if p.given, err = readArguments(ctx, cmd, in); err != nil || p.given == nil || cmd.Verb.Name == "complete" {
		return p, err
	}
	options, err := callOptions(cmd)
	p.server = server.With(options)
	switch {
	case err != nil:
	case cmd.Call.Each: // Every line is a call of its own.
		err = p.server.Permit(match.Tool)
	default:
		p.call, err = p.server.Prepare(match.Tool, p.given.Arguments)
	}
	return p, cmp.Or(err, checkAnswersAreApproved(p.suggestions()))
}

// checkGuesses compares the flags with which the tool was found to those that turned out to be ours.
func checkGuesses(unbound, bound cmdline.Command) error {
	if bound.Servers.OpenAPI != "" && bound.Servers.BaseURL != unbound.Servers.BaseURL {
		return fault.New(fault.Usage, "--base-url is both a flag and a parameter of this tool").
			Suggest("put the flag before the tool's name, and give the parameter as name=value")
	}
	if !bound.Servers.ConnectsLike(unbound.Servers) {
		return errOtherConnection
	}
	return bound.Servers.CheckBaseURL()
}

// checkCallFlags refuses what a bound command cannot do.
func checkCallFlags(cmd cmdline.Command) error {
	if cmd.OnlyShows() {
		if !cmd.HasArguments() {
			return nil
		}
		failure := fault.New(fault.Usage, "%s never calls, so it takes no arguments", cmd.Verb.Name)
		return suggest.Correct(failure, cmd.WithVerb("call"))
	}
	cannotBeJob := cmd.Output.File != "" || cmd.Tool().Kind != schema.Tools
	if cmd.Call.Background && cannotBeJob || cmd.Call.Watch && cmd.Call.Each {
		return fault.New(fault.Usage, "--background goes with a tool and without -o, and --watch without --each").
			Suggest("mcp-cli help %s", cmp.Or(cmd.Verb.Name, "jobs"))
	}
	if cmd.Call.Parallel > 0 && !cmd.Call.Each {
		return fault.New(fault.Usage, "--parallel goes with --each").Suggest("%s", cmd.WithFlag("--each"))
	}
	return nil
}

// need says how far the plan must be able to trust the tool's definition.
func (p plan) need() hub.Need {
	switch {
	case p.given == nil || p.cmd.DryRun || p.cmd.Verb.Name == "complete":
		return hub.ToShow
	case p.cmd.Call.Each: // Any of the lines may be refused by it.
		return hub.ToRefuse
	}
	return hub.ToCall
}

// suggestions returns what is needed to suggest another form of the call.
func (p plan) suggestions() suggest.Call {
	call := suggest.Call{Command: p.cmd, Server: p.server.Entry.Name}
	if p.given != nil {
		call.Object, call.IsPiped, call.Read = p.given.text, p.given.isPiped, p.given.Settings
	}
	return call
}

// checkOffline returns the error that a corrected command would have, as far as that is known without starting,
// reading or sending anything. box is that of the command that failed, or nil.
func checkOffline(ctx context.Context, cmd cmdline.Command, box *toolbox.Toolbox, in *input) error {
	if box == nil {
		return nil
	}
	cmd, err := cmd.ForServers(box)
	if err != nil || !cmd.HasAddress {
		return err
	}
	_, err = makePlan(ctx, cmd, box.Offline(), in.replay())
	return err
}
