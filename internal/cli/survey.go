package cli

import (
	"context"
	"fmt"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/render"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// patience is how long we wait in silence before saying what for.
const patience = 5 * time.Second

// survey visits every server's report, in the config's order, as soon as it
// can. A failed server is named on stderr, and is an error only if all fail.
func (c *command) survey(ctx context.Context, kind schema.Kind, visit func(*hub.Report)) error {
	ctx, cancel := context.WithCancel(ctx)
	reports, wait := c.hub.Survey(ctx, kind)
	defer wait()
	defer cancel()
	release := c.out.Buffer()
	defer func() { release() }()
	var failures []*fault.Error
	overdue := c.started.Add(patience)
	for _, report := range reports {
		if !report.IsDone() {
			release()
			c.awaitReport(report, reports, &overdue)
			release = c.out.Buffer()
		}
		if ctx.Err() != nil || c.out.Err != nil {
			return ctx.Err()
		}
		visit(report)
		if report.Err != nil {
			failures = append(failures, fault.From(report.Err))
		}
	}
	release()
	var err error
	if len(failures) == len(reports) && len(reports) > 0 {
		failures, err = failures[:len(failures)-1], failures[len(failures)-1]
	}
	for _, failure := range failures {
		c.note(func(s *render.Stream) { s.Error(failure) })
	}
	return err
}

// awaitReport shows progress on a terminal. Elsewhere it says once, when the
// survey is overdue, whom it waits for.
func (c *command) awaitReport(report *hub.Report, all []*hub.Report, overdue *time.Time) {
	ticks := time.NewTicker(100 * time.Millisecond)
	defer ticks.Stop()
	defer c.note((*render.Stream).ClearStatus)
	for {
		select {
		case <-report.Done:
			return
		case <-ticks.C:
		}
		var waiting []string
		for _, other := range all {
			if !other.IsDone() {
				waiting = append(waiting, other.Name)
			}
		}
		if c.errOut.Terminal {
			c.note(func(s *render.Stream) {
				s.Status(fmt.Sprintf("Listed %d of %d servers; waiting for %s", len(all)-len(waiting), len(all), text.JoinFirst(waiting)))
			})
		} else if !overdue.IsZero() && time.Now().After(*overdue) {
			*overdue = time.Time{}
			c.notef("Waiting for %s…", text.JoinFirst(waiting))
		}
	}
}

// surveyChosen is survey, of tools or else of the kinds that the flags choose.
func (c *command) surveyChosen(ctx context.Context, visit func(*hub.Report)) error {
	isChosen := [...]bool{schema.Tools: !c.prompts && !c.resources, schema.Prompts: c.prompts, schema.Resources: c.resources}
	for _, kind := range schema.Kinds {
		if isChosen[kind] {
			if err := c.survey(ctx, kind, visit); err != nil {
				return err
			}
		}
	}
	return nil
}
