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

// StartJob calls a tool as a job. The server stays warm for it, whatever the settings say.
func (s *Server) StartJob(ctx context.Context, tool schema.Tool, arguments json.RawMessage) (*jobs.Job, error) {
	open, err := s.conn.connectForCall(ctx, outlivesCommand)
	if err != nil {
		return nil, err
	}
	refuse := func(reason string) error {
		return fault.New(fault.Usage, "%s/%s cannot run as a job: %s", s.Entry.Name, tool.Name, reason).
			Suggest("call it without --background; your shell's & leaves that running")
	}
	if !open.SupportsTasks(tool) {
		return nil, refuse("its server offers no tasks for it")
	}
	if open.route == direct {
		return nil, refuse("its server cannot be kept running here")
	}

	job, err := jobs.New(s.Entry.Name, tool.Name)
	if err != nil {
		return nil, err
	}
	task, err := open.Start(ctx, tool, arguments)
	if err != nil {
		job.Remove()
		return nil, err
	}
	open.saveCookies()
	job.Task, job.Location = *task, s.locationOf(open)
	return job, job.Save()
}

// locationOf returns what a later command needs to reach the same session.
func (s *Server) locationOf(open *openSession) jobs.Location {
	location := jobs.Location{Config: s.conn.hub.configPathOf(s.Entry.Name), Handshake: open.Handshake()}
	if open.route == relayed {
		location.Socket, location.Idle = open.relay.Socket, open.relay.Idle
		return location
	}
	location.CookieFile = cookiePath(open.savedPath, location.Handshake)
	location.Endpoint = store.Digest(s.Entry.URL)
	if location.Config == "" {
		location.URL, location.Headers = s.Entry.URL, s.Entry.Headers
	}
	return location
}

// Job is a stored job with the server that runs it. It is for one goroutine, which closes it.
type Job struct {
	*jobs.Job
	// Entry is that of the job's server, as far as it is still known.
	Entry *config.Server

	server *Server
	// entryErr is why the config no longer gives the server's entry.
	entryErr error
}

// OpenJob returns a job without connecting.
func OpenJob(stored *jobs.Job, options Options) *Job {
	entry := config.NewServer(stored.Server)
	entry.URL, entry.Headers = stored.Location.URL, stored.Location.Headers
	var entryErr error
	if stored.Location.Config != "" {
		var configured *config.Server
		if configured, entryErr = loadEntry(options, stored.Location.Config, stored.Server); entryErr == nil {
			entry = configured
		}
	} else if options.Agent {
		entryErr = fault.New(fault.NotAllowed, "job %s runs on a server that is in no config", stored.ID)
	}
	return &Job{Job: stored, Entry: entry, server: Single(entry, options).newServer(entry), entryErr: entryErr}
}

func loadEntry(options Options, configPath, name string) (*config.Server, error) {
	mode := config.ForPerson
	if options.Agent {
		mode = config.ForAgent
	}
	servers, err := config.LoadStored(mode, configPath)
	if err != nil {
		return nil, err
	}
	if servers.Refusal != nil {
		return nil, servers.Refusal
	}
	return servers.Server(name)
}

// Refresh asks how the job is doing.
func (j *Job) Refresh(ctx context.Context) error { return j.update(ctx, (*session.Session).Refresh) }

// Cancel asks the server to stop the job.
func (j *Job) Cancel(ctx context.Context) error { return j.update(ctx, (*session.Session).Cancel) }

// Await waits until the job has ended.
func (j *Job) Await(ctx context.Context) error { return j.update(ctx, (*session.Session).Await) }

// Close leaves the job's server, which keeps running.
func (j *Job) Close(ctx context.Context) { j.server.Close(ctx) }

// update runs a request about the job's task, unless that is settled. It stores the job if it has ended,
// or if its open questions may have changed.
func (j *Job) update(ctx context.Context, request func(*session.Session, context.Context, *session.Task) error) error {
	if j.Task.IsSettled() {
		return nil
	}
	hadQuestions := len(j.Task.Pending) > 0
	open, err := j.connect(ctx)
	if err == nil {
		err = request(open.Session, ctx, &j.Task)
		if !j.Task.IsSettled() && hasEnded(open, err) {
			err = errJobLost
		}
	}
	if errors.Is(err, errJobLost) {
		j.markLost()
		err = nil
	}
	if j.Task.IsSettled() || hadQuestions || len(j.Task.Pending) > 0 {
		return errors.Join(err, j.Save())
	}
	return err
}

var errJobLost = errors.New("the instance that ran the job has ended")

// hasEnded reports whether a session is over, after a request that returned err.
func hasEnded(open *openSession, err error) bool {
	mayHaveDied := fault.Is(err, fault.ConnectionFailed) || fault.Is(err, fault.ServerError)
	if open.route == relayed && mayHaveDied {
		select { // A relay reports its server's death just before it hangs up.
		case <-open.Broken():
		case <-time.After(time.Second):
		}
	}
	return open.IsBroken()
}

// markLost gives up on the job, unless its relay stored the outcome before it ended.
func (j *Job) markLost() {
	if stored, err := jobs.Load(j.ID); err == nil && stored.Task.IsSettled() {
		j.Task = stored.Task
		return
	}
	j.Task.Status, j.Task.Message = session.Lost, "the run of "+j.Server+" that had it has ended"
}

// connect reaches the very session that started the job, and never a new one.
func (j *Job) connect(ctx context.Context) (*openSession, error) {
	conn, location := j.server.conn, j.Location
	if open := conn.current.Load(); open != nil {
		return open, nil
	}
	way, options := savedHTTP, conn.sessionOptions()
	switch {
	case j.entryErr != nil && conn.hub.options.Agent:
		return nil, j.entryErr
	case location.Socket != "":
		way = relayed
		options.Transport = &relay.Transport{
			Socket: location.Socket, Idle: location.Idle, Debug: options.Debug, Trace: options.Trace, Warn: conn.warn,
		}
	case j.entryErr != nil:
		return nil, j.entryErr
	case store.Digest(j.Entry.URL) != location.Endpoint:
		const format = "the url of %s is no longer the one that runs job %s"
		return nil, fault.New(fault.ConfigInvalid, format, j.Server, j.ID).
			Suggest("restore it in %s", location.Config)
	default:
		options.Resume = &location.Handshake
		options.Cookies = loadCookies(location.CookieFile)
	}

	open, err := conn.openBy(ctx, way, options)
	if errors.Is(err, relay.ErrNoRelay) {
		return nil, errJobLost
	} else if err != nil {
		return nil, err
	}
	conn.current.Store(open)
	if open.Handshake().SessionID != location.Handshake.SessionID {
		return nil, errJobLost
	}
	return open, nil
}
