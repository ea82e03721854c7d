package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/jobs"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/session"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

var jobActions = []string{"show", "wait", "watch", "cancel"}

// awaitsJob reports whether a command prints a job's result, which is then treated like a call's.
func awaitsJob(cmd cmdline.Command) bool {
	return cmd.Verb.Name == "jobs" && len(cmd.Operands) > 0 && (cmd.Operands[0] == "wait" || cmd.Operands[0] == "watch")
}

func runJobs(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	settings, err := hubOptions(cmd, console)
	if err != nil {
		return err
	}
	if err := checkAnswersAreApproved(suggest.Call{Command: cmd}); err != nil {
		return err
	}
	words := cmd.Operands
	if len(words) == 0 || len(words) == 1 && (words[0] == "list" || words[0] == "ls") {
		return listJobs(ctx, cmd, console, settings)
	}
	if len(words) != 2 || !slices.Contains(jobActions, words[0]) {
		action, id := cmp.Or(text.Nearest(words[0], jobActions), "show"), words[len(words)-1]
		if slices.Contains(jobActions, id) {
			id = "ID"
		}
		return fault.New(fault.Usage, "jobs takes show, wait, watch or cancel, and a job's id").
			Suggest("%s", cmd.Related("jobs", action, id))
	}
	action := words[0]

	job, err := toolbox.OpenJob(words[1], settings)
	if err != nil {
		return err
	}
	defer job.Close(ctx)
	listener, err := newListener(suggest.Call{Command: cmd}, console, job.Entry, job.Entry.Redact)
	if err != nil {
		return err
	}
	defer listener.close()
	listener.jobID = job.ID
	if awaitsJob(cmd) {
		return awaitJob(ctx, cmd, console, job, listener)
	}

	err = job.Refresh(ctx)
	if err == nil && action == "cancel" && !job.Task.IsSettled() {
		err = cancelJob(ctx, job, listener)
	}
	if err == nil && job.Task.Status == session.Lost {
		_, err = job.Result(toolbox.Options{})
	}
	if err == nil {
		printJob(cmd, console, job.Stored())
	}
	return err
}

func cancelJob(ctx context.Context, job *toolbox.Job, listener *listener) error {
	if err := job.Cancel(ctx); err != nil {
		return err
	}
	err := job.Refresh(ctx)
	listener.jobChanged(job.ID, job.Task.Status, job.Task.Message)
	return err
}

// awaitJob is wait, and watch, which prints each change before the result.
func awaitJob(
	ctx context.Context, cmd cmdline.Command, console *term.Console, job *toolbox.Job, listener *listener,
) error {
	options, err := callOptions(cmd)
	if err != nil {
		return err
	}
	printer, err := newResultPrinter(cmd, console)
	if err != nil {
		return err
	}
	defer printer.close()
	isWatching := cmd.Operands[0] == "watch"
	if isWatching {
		listener.showsProgress, listener.WantsProgress = true, true
		listener.onJobChange = func() {
			if !job.Task.IsSettled() {
				printJob(cmd, console, job.Stored())
			}
		}
	}
	await := func() (toolbox.Result, error) {
		waiting, done := listener.attach(ctx)
		err := job.Await(waiting)
		done()
		if err != nil {
			return toolbox.Result{}, err
		}
		if isWatching {
			printJob(cmd, console, job.Stored())
		}
		return job.Result(options)
	}

	address := job.Server + "/" + job.Tool
	if !isWatching || !cmd.JSON || cmd.Output.Query.Selects() {
		return printer.deliver(ctx, address, await)
	}
	outcome, err := await() // The last line of JSON has held the result.
	if outcome.IsError() {
		return printer.toolFailure(ctx, address, outcome)
	}
	return err
}

func listJobs(ctx context.Context, cmd cmdline.Command, console *term.Console, settings hub.Options) error {
	asking, cancel := context.WithTimeout(ctx, quietWait)
	defer cancel()
	all := toolbox.Jobs(asking, settings)
	if cmd.JSON {
		views := make([]json.RawMessage, len(all))
		for i, job := range all {
			views[i] = jobView(job).JSON()
		}
		console.Answer(rawjson.Array(views))
		return ctx.Err()
	}
	for _, job := range all {
		printJob(cmd, console, job)
	}
	if len(all) == 0 {
		console.Notef("There are no jobs.")
	}
	return ctx.Err()
}

func jobView(job *jobs.Job) rawjson.Object {
	view := rawjson.Object{}.With("id", job.ID).With("server", job.Server).With("tool", job.Tool).
		With("status", job.Task.Status)
	if job.Task.Message != "" {
		view = view.With("message", job.Task.Message)
	}
	return view.With("started", job.Started.UTC().Format(time.RFC3339))
}

// printJob prints a job's line, or with --json the job and its outcome.
func printJob(cmd cmdline.Command, console *term.Console, job *jobs.Job) {
	if !cmd.JSON {
		age := time.Since(job.Started).Round(time.Second)
		line := fmt.Sprintf("%s  %-9s  %s/%s  %v", job.ID, job.Task.Status, job.Server, job.Tool, age)
		console.Out.Entry(line, text.OneLine(job.Task.Message))
		return
	}
	view := jobView(job)
	if job.Task.Result != nil {
		view = view.With("result", job.Task.Result)
	} else if job.Task.Refusal != nil {
		view = view.With("error", job.Task.Refusal)
	}
	console.Answer(view.JSON())
}
