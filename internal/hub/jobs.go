package hub

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/jobs"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/store"
)

// Start calls a tool as a job. The server stays warm for it, whatever the
// settings say.
func (s *Server) Start(ctx context.Context, tool schema.Tool, arguments json.RawMessage) (*jobs.Job, error) {
	connected, err := s.connectedFor(ctx, lasting)
	if err != nil {
		return nil, err
	}
	failure := fault.New(fault.Usage, "%s cannot run as a job: ", s.Address(tool)).Suggest("call it without --background; your shell's & leaves that running")
	switch {
	case !connected.SupportsTasks(tool):
		failure.Message += "its server offers no tasks for it"
		return nil, failure
	case s.route == direct:
		failure.Message += "its server cannot be kept running here"
		return nil, failure
	}
	job, err := jobs.New(s.Entry.Name, tool.Name)
	if err != nil {
		return nil, err
	}
	task, err := connected.Start(ctx, tool, arguments)
	if err != nil {
		job.Remove()
		return nil, err
	}
	job.Task, job.Place = *task, jobs.Place{Config: s.hub.ConfigPath(), Handshake: connected.Handshake()}
	if s.route == relayed {
		job.Place.Socket, job.Place.Idle = s.relay.Socket, s.relay.Idle
	} else if job.Place.Endpoint = store.Digest(s.Entry.URL); s.hub.config == nil {
		job.Place.URL, job.Place.Headers = s.Entry.URL, s.Entry.Headers
	}
	return job, job.Save()
}

// Job is a stored job with its server, which the caller closes.
type Job struct {
	*jobs.Job
	Runner *Server
	// entryErr is why the config no longer gives the server's entry.
	entryErr error
}

// Resume returns a job without connecting.
func Resume(stored *jobs.Job, options Options) *Job {
	job, entry := &Job{Job: stored}, config.NewServer(stored.Server)
	entry.URL, entry.Headers = stored.Place.URL, stored.Place.Headers
	if stored.Place.Config != "" {
		var current *config.Server
		servers, err := config.Load(stored.Place.Config)
		if err == nil {
			current, err = servers.Server(stored.Server)
		}
		job.entryErr = err
		if err == nil {
			entry = current
		}
	}
	job.Runner = Single(entry, options).newServer(entry)
	return job
}

// Do runs one of the session's methods on the job's task, unless that is
// settled, and stores it if it has ended or keeps other questions.
func (j *Job) Do(ctx context.Context, method func(*session.Session, context.Context, *session.Task) error) error {
	if j.Task.IsSettled() {
		return nil
	}
	hadPending := len(j.Task.Pending) > 0
	connected, err := j.connect(ctx)
	if connected != nil {
		err = method(connected, ctx, &j.Task)
	}
	if j.Runner.route == relayed && (fault.Is(err, fault.ConnectionFailed) || fault.Is(err, fault.ServerError)) && connected != nil {
		select { // A relay reports its server's death just before it hangs up.
		case <-connected.Broken():
		case <-time.After(time.Second):
		}
	}
	if connected != nil && connected.IsBroken() && !j.Task.IsSettled() {
		j.lose()
		err = nil
	}
	if j.Task.IsSettled() || hadPending || len(j.Task.Pending) > 0 {
		return errors.Join(err, j.Save())
	}
	return err
}

// lose gives up on the job, unless its relay collected the outcome before it ended.
func (j *Job) lose() {
	if stored, err := jobs.Load(j.ID); err == nil && stored.Task.IsSettled() {
		j.Task = stored.Task
	} else {
		j.Task.Status, j.Task.Message = session.Lost, "the run of "+j.Server+" that had it has ended"
	}
}

// connect returns no session and no error for a job that turns out to be lost.
func (j *Job) connect(ctx context.Context) (_ *session.Session, err error) {
	s, place := j.Runner, j.Place
	if s.session != nil {
		return s.session, nil
	}
	options := s.sessionOptions()
	switch {
	case place.Socket != "":
		options.Transport, s.route = &relay.Transport{Socket: place.Socket, Idle: place.Idle, Debug: options.Debug}, relayed
	case j.entryErr != nil:
		return nil, j.entryErr
	case store.Digest(s.Entry.URL) != place.Endpoint:
		return nil, fault.New(fault.ConfigInvalid, "the url of %s is no longer the one that runs job %s", j.Server, j.ID).Suggest("restore it in %s", place.Config)
	default:
		options.Resume, s.route = &place.Handshake, kept
	}
	s.applyTimeout()
	s.session, err = session.Open(ctx, s.Entry, options)
	if errors.Is(err, relay.ErrNoRelay) || err == nil && s.session.Handshake().SessionID != place.Handshake.SessionID {
		j.lose()
		return nil, nil
	}
	return s.session, err
}

// collectJobs stores the outcomes of a relay's jobs, so that they outlast it,
// and reports whether any is unfinished.
func collectJobs(ctx context.Context, spec relay.Spec, opened *session.Session) (unfinished bool) {
	for _, job := range jobs.All() {
		if job.Place.Handshake.SessionID == spec.Instance {
			_ = opened.Refresh(ctx, &job.Task)
			if !job.Task.IsSettled() || job.Save() != nil {
				unfinished = true
			}
		}
	}
	return unfinished
}
