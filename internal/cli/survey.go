package cli

import (
	"context"
	"fmt"
	"time"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// surveyor is a toolbox, or its finder.
type surveyor interface {
	Survey(context.Context, schema.Kind) (reports []toolbox.Report, wait func())
	IsSingle() bool
}

// survey hands each server's listing or error to show, in the config's order, as soon as it can. A failed server
// is also named on stderr. That is the survey's error only if all fail.
func survey(
	ctx context.Context, console *term.Console, box surveyor, kind schema.Kind,
	show func(server string, listing hub.Listing, err error),
) error {
	ctx, cancel := context.WithCancel(ctx)
	reports, wait := box.Survey(ctx, kind)
	defer wait()
	defer cancel()
	flush := console.Out.Buffer()
	defer func() { flush() }()

	var failures []*fault.Error
	progress := surveyProgress{console: console, reports: reports}
	for _, report := range reports {
		if !report.IsDone() {
			flush()
			progress.await(report)
			flush = console.Out.Buffer()
		}
		if ctx.Err() != nil || console.Out.Err != nil {
			return ctx.Err()
		}
		listing, err := report.Wait()
		if fault.Is(err, fault.ConfigUntrusted) && !box.IsSingle() {
			flush()
			console.Warn(leftOutAsUntrusted(report.Name+" is", err))
			flush = console.Out.Buffer()
			continue
		}
		show(report.Name, listing, err)
		if err != nil {
			failures = append(failures, fault.From(err))
		}
	}
	flush()

	var err error
	if last := len(failures) - 1; last >= 0 && len(failures) == len(reports) {
		failures, err = failures[:last], failures[last]
	}
	for _, failure := range failures {
		console.Report(false, failure)
	}
	return err
}

// surveyProgress shows which servers a survey waits for: all the time on a terminal, and elsewhere once, if it
// takes long.
type surveyProgress struct {
	console  *term.Console
	reports  []toolbox.Report
	hasNoted bool
}

func (p *surveyProgress) await(report toolbox.Report) {
	ticks := time.NewTicker(100 * time.Millisecond)
	defer ticks.Stop()
	defer p.console.ClearStatus()
	for {
		select {
		case <-report.Done():
			return
		case <-ticks.C:
			p.show()
		}
	}
}

func (p *surveyProgress) show() {
	var waiting []string
	for _, report := range p.reports {
		if !report.IsDone() {
			waiting = append(waiting, report.Name)
		}
	}
	total, names := len(p.reports), text.JoinFirst(waiting)
	if p.console.ShowsStatus() {
		p.console.Status(fmt.Sprintf("Listed %d of %d servers; waiting for %s", total-len(waiting), total, names))
	} else if !p.hasNoted && time.Since(p.console.Started) > quietWait {
		p.hasNoted = true
		p.console.Notef("Waiting for %s…", names)
	}
}

// surveyChosen is survey for search and grep: of tools, or else of the kinds that the flags choose. It shows only
// the servers that could be listed.
func surveyChosen(
	ctx context.Context, cmd cmdline.Command, console *term.Console, box surveyor, show func(hub.Listing),
) error {
	isChosen := [...]bool{
		schema.Tools:     !cmd.Search.Prompts && !cmd.Search.Resources && !cmd.Search.Skills,
		schema.Prompts:   cmd.Search.Prompts,
		schema.Resources: cmd.Search.Resources,
		schema.Skills:    cmd.Search.Skills,
	}
	for _, kind := range schema.AllKinds {
		if !isChosen[kind] {
			continue
		}
		if err := survey(ctx, console, box, kind, onlyListed(show)); err != nil {
			return err
		}
	}
	return nil
}

func onlyListed(show func(hub.Listing)) func(string, hub.Listing, error) {
	return func(_ string, listing hub.Listing, err error) {
		if err == nil {
			show(listing)
		}
	}
}
