package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/schema"
)

// dispatch runs a command's verb. It returns the command too, since a tool's schema may change how that is read.
func (r runner) dispatch(ctx context.Context, cmd cmdline.Command) (cmdline.Command, error) {
	switch {
	case asksForLinkHelp(cmd):
		return cmd, linkHelp(ctx, cmd, r.console, r.scope.open)
	case isAboutProgram(cmd):
		return cmd, describeProgram(cmd, r.console)
	case cmd.Registry && !cmd.HasAddress:
		return cmd, withSelection(ctx, cmd, r.console, func(cmd cmdline.Command) error {
			return runRegistry(ctx, cmd, r.console)
		})
	case readsStored(cmd):
		return runReadStored(ctx, cmd, r.console)
	case cmd.Verb.TakesAddress:
		cmd, err := r.runAddressed(ctx, cmd)
		return cmd, explainStoredName(cmd, err)
	case awaitsJob(cmd):
		return cmd, r.runVerb(ctx, cmd)
	}
	return cmd, withSelection(ctx, cmd, r.console, func(cmd cmdline.Command) error { return r.runVerb(ctx, cmd) })
}

// runAddressed is the plain path, with or without list, info or call: the address says whether all servers, one
// server or one tool is meant. Prompts and resources take it too.
func (r runner) runAddressed(ctx context.Context, cmd cmdline.Command) (cmdline.Command, error) {
	cmd, box, err := r.scope.openAddressed(cmd)
	if err != nil {
		return cmd, err
	}
	if !cmd.HasAddress || cmd.Address(box).Tool == "" && len(cmd.Tail()) == 0 {
		if isAboutProgram(cmd) {
			return cmd, describeProgram(cmd, r.console)
		}
		list := func(cmd cmdline.Command) error { return runList(ctx, cmd, r.console, box) }
		return cmd, withSelection(ctx, cmd, r.console, list)
	}

	planned, err := r.plan(ctx, cmd)
	if err != nil {
		return planned.cmd, err
	}
	return planned.cmd, runPlan(ctx, planned, r.console)
}

// plan is makePlan, with the servers opened anew if the flags after the address turn out to call for that.
func (r runner) plan(ctx context.Context, cmd cmdline.Command) (plan, error) {
	attempt := func(cmd cmdline.Command) (plan, error) {
		box, err := r.scope.open(cmd)
		if err != nil {
			return plan{cmd: cmd}, err
		}
		return makePlan(ctx, cmd, box, r.input)
	}
	// A --header or --root there may be the tool's, and must then not be sent. So it is used to find the tool only
	// if the catalog says that it is ours, or if the tool cannot be found without it.
	assumed, canAssume := cmd.AssumingOurFlags()
	if canAssume && isConfirmedByCatalog(ctx, assumed) {
		cmd, canAssume = assumed, false
	}
	planned, err := attempt(cmd)
	if canAssume && err != nil && planned.cmd.Tool().Name == "" && ctx.Err() == nil {
		planned, err = attempt(assumed)
	}
	if errors.Is(err, errOtherConnection) {
		return attempt(planned.cmd)
	}
	return planned, err
}

// isConfirmedByCatalog reports whether the catalog knows a command's tool, and bears out its guessed flags.
func isConfirmedByCatalog(ctx context.Context, cmd cmdline.Command) bool {
	box, err := openOffline(cmd)
	if err != nil {
		return false
	}
	planned, _ := makePlan(ctx, cmd, box, newInput(nil).replay())
	return planned.cmd.Tool().Name != "" && planned.cmd.Servers.ConnectsLike(cmd.Servers)
}

func (r runner) runVerb(ctx context.Context, cmd cmdline.Command) error {
	console, open := r.console, r.scope.open
	switch cmd.Verb.Name {
	case "grep":
		return runGrep(ctx, cmd, console, open)
	case "search":
		return runSearch(ctx, cmd, console, open)
	case "resources", "prompts":
		return runListKind(ctx, cmd, console, open)
	case "jobs":
		return runJobs(ctx, cmd, console)
	case "ping":
		return runPing(ctx, cmd, console, open)
	case "auth":
		return runAuth(ctx, cmd, console, open, r.input)
	case "add":
		return runAdd(ctx, cmd, console, r.input)
	case "remove":
		return runRemove(ctx, cmd, console)
	case "import":
		return runImport(ctx, cmd, console)
	case "link":
		return runLink(ctx, cmd, console, open)
	case "doctor":
		return runDoctor(ctx, cmd, console, open)
	case "serve":
		return runServe(ctx, cmd, console, r.scope.reopen)
	case "chat":
		return runChat(ctx, cmd, console, open, r.input)
	case "scan":
		return runScan(ctx, cmd, console)
	case "skill":
		return runSkill(ctx, cmd, console, open)
	case "completion":
		return runCompletion(ctx, cmd, console)
	case "ps":
		return runPS(ctx, cmd, console, open)
	case "logs":
		return runLogs(ctx, cmd, console, open)
	case "stop":
		return runStop(ctx, cmd, console, open)
	}
	panic("no function runs the verb " + cmd.Verb.Name)
}

// yieldToTool reads the line again if the one server in view has a tool of the verb's name. Otherwise it returns
// the command and its mistake as they are.
func yieldToTool(ctx context.Context, cmd cmdline.Command, mistake error, open opener) (cmdline.Command, error) {
	box, err := open(cmd)
	if err != nil {
		return cmd, err
	}
	server, err := box.Server(box.Names()[0])
	if err != nil {
		return cmd, err
	}
	if len(cmd.Operands) > 0 {
		server.ExpectCalls()
	}
	listing, err := server.List(ctx, schema.Tools)
	if slices.Contains(schema.Names(listing.Tools), cmd.VerbWord()) {
		return cmd.VerbAsTool()
	}
	return cmd, cmp.Or(err, mistake)
}
