package hub

import (
	"context"
	"slices"
	"time"

	"mcp-cli/internal/schema"
)

type listKey struct {
	instanceKey
	kind schema.Kind
}

// PoolSurvey says which lists a pool is to get, and how.
type PoolSurvey struct {
	Servers []string
	Kind    schema.Kind
	// Client is as for Acquire.
	Client string
	// MaxWait is how long a slow server may hold up the others. Its listing then goes on for the next caller.
	MaxWait time.Duration
	// KeepsServers leaves the servers that the survey starts running, for calls.
	KeepsServers bool
}

func (s PoolSurvey) keyOf(server string) listKey {
	return listKey{instanceKey{server, s.Client}, s.Kind}
}

// Survey lists servers side by side. It returns once each report is done, or is older than MaxWait.
func (p *Pool) Survey(ctx context.Context, survey PoolSurvey) []*Report[Listing] {
	reports := p.startSurvey(ctx, survey)
	for _, report := range reports {
		select {
		case <-report.Done():
		case <-ctx.Done():
		case <-time.After(survey.MaxWait - time.Since(report.start)):
		}
	}
	return reports
}

func (p *Pool) startSurvey(ctx context.Context, survey PoolSurvey) []*Report[Listing] {
	p.surveysMu.Lock()
	defer p.surveysMu.Unlock()
	due := slices.DeleteFunc(slices.Clone(survey.Servers), func(name string) bool {
		return isReusable(p.lastReports[survey.keyOf(name)])
	})
	FanOut(p.workers, due, func(report *Report[Listing]) func() {
		key := survey.keyOf(report.Name)
		last := p.lastReports[key]
		p.lastReports[key] = report
		return p.startListing(ctx, survey, report, last == nil || last.err != nil)
	})
	reports := make([]*Report[Listing], len(survey.Servers))
	for i, name := range survey.Servers {
		reports[i] = p.lastReports[survey.keyOf(name)]
	}
	return reports
}

// isReusable is true of a listing under way, and of a failure for twice as long as it took. So a hung server
// seldom holds up a survey, and one that was only down is soon back.
func isReusable(report *Report[Listing]) bool {
	if report == nil {
		return false
	}
	if !report.IsDone() {
		return true
	}
	return report.err != nil && time.Since(report.end) < 2*report.end.Sub(report.start)
}

// startListing is a survey's step of FanOut. If a list that wasMissing comes too late, that counts as a change.
func (p *Pool) startListing(ctx context.Context, survey PoolSurvey, report *Report[Listing], wasMissing bool) func() {
	server, release, err := p.acquire(instanceKey{report.Name, survey.Client}, survey.KeepsServers)
	if err != nil {
		report.Finish(Listing{}, err)
		return nil
	}
	if list := server.Lists.snapshot(survey.Kind); list.isCurrent || list.isFresh() {
		report.Finish(server.Lists.listing(survey.Kind, list.record), nil)
		release()
		return nil
	}
	return func() {
		defer release()
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(p.ctx, cancel)()
		report.Finish(server.Lists.Fresh(ctx, survey.Kind))

		isLate := report.end.Sub(report.start) > survey.MaxWait
		isChange := wasMissing && isLate && report.err == nil
		if onChange := p.Hub().options.OnChange; onChange != nil && isChange && survey.Kind != schema.Skills {
			onChange(report.Name, survey.Kind)
		}
	}
}
