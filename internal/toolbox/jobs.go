package toolbox

import (
	"context"
	"maps"
	"slices"

	"mcp-cli/internal/hub"
	"mcp-cli/internal/jobs"
)

// Job is a call that runs in the background. Its opener closes it.
type Job struct {
	*hub.Job
}

// OpenJob returns the job with that id, without connecting.
func OpenJob(id string, settings hub.Options) (*Job, error) {
	stored, err := jobs.Load(id)
	if err != nil {
		return nil, err
	}
	return &Job{hub.OpenJob(stored, settings)}, nil
}

// Stored returns the job as it is on disk.
func (j *Job) Stored() *jobs.Job { return j.Job.Job }

// Result returns the outcome of a job that has ended, as Call.Send would have under those rules.
func (j *Job) Result(options Options) (Result, error) {
	outcome, err := j.Task.Outcome("job " + j.ID)
	return NewResult(outcome, options), options.Limit.CutError(err)
}

// Jobs returns every job, the oldest first. It asks about the unfinished ones side by side, until ctx ends.
// One whose server does not answer has the status "unknown".
func Jobs(ctx context.Context, settings hub.Options) []*jobs.Job {
	all := jobs.All()
	unfinished := map[string]*jobs.Job{}
	for _, job := range all {
		if !job.Task.IsSettled() {
			unfinished[job.ID] = job
		}
	}
	workers := hub.NewWorkers(settings.Concurrency)
	reports := hub.FanOut(workers, slices.Collect(maps.Keys(unfinished)), func(report *hub.Report[any]) func() {
		return func() {
			job := hub.OpenJob(unfinished[report.Name], settings)
			defer job.Close(ctx)
			report.Finish(nil, job.Refresh(ctx))
		}
	})
	workers.Wait()
	for _, report := range reports {
		if _, err := report.Wait(); err != nil {
			task := &unfinished[report.Name].Task
			task.Status, task.Message = "unknown", err.Error()
		}
	}
	return all
}
