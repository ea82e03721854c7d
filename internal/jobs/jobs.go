// Package jobs stores the calls that run in the background, so that any later
// command can find them.
package jobs

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/session"
	"mcp-cli/internal/store"
)

const (
	version = 1
	// A file has a line for the job, and one for any result, which a list need not read.
	suffix = ".jsonl"
)

// The bounds on the folder.
const (
	maxAge   = 30 * 24 * time.Hour
	maxBytes = 512 << 20
)

// Job is a task, with what a later command needs to reach the server that runs it.
type Job struct {
	Version  int          `json:"version"`
	ID       string       `json:"id"`
	Server   string       `json:"server"`
	Tool     string       `json:"tool"`
	Started  time.Time    `json:"started"`
	Task     session.Task `json:"task"`
	Location Location     `json:"place"`
}

// Location is where a job runs: behind a relay's Socket, or else over HTTP.
type Location struct {
	// Config is the file with the server's entry, if it has one.
	Config string        `json:"config,omitempty"`
	Socket string        `json:"socket,omitempty"`
	Idle   time.Duration `json:"idle,omitempty"`
	// Handshake has the id of the HTTP session, or of the relay's instance.
	Handshake protocol.Handshake `json:"handshake"`
	// Endpoint is a digest of the URL. URL and Headers are kept only for a
	// server without a config, and only until the job is settled.
	Endpoint string            `json:"endpoint,omitempty"`
	URL      string            `json:"url,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	// CookieFile holds the cookies of the HTTP session, if it has any.
	CookieFile string `json:"cookieFile,omitempty"`
}

func dir() string { return filepath.Join(xdg.StateHome, "mcp-cli", "jobs") }

// New stores a job before its call is sent, so that a call whose job cannot be
// stored never starts.
func New(server, tool string) (*Job, error) {
	store.Prune(dir(), maxAge, maxBytes)
	job := &Job{Version: version, ID: strings.ToLower(rand.Text()[:8]), Server: server, Tool: tool, Started: time.Now()}
	return job, job.Save()
}

func path(id string) string { return filepath.Join(dir(), id+suffix) }

// Save stores the job, unless another command has settled it.
func (j *Job) Save() error {
	if stored, err := load(j.ID, false); err == nil && stored.Task.IsSettled() {
		return nil
	}
	saved := *j
	if j.Task.IsSettled() {
		saved.Location = Location{}
		saved.Task.Pending = nil
	}
	if j.Task.Result != nil {
		saved.Task.Result = json.RawMessage("{}") // This says that a second line has the result.
	}
	data := slices.Concat(rawjson.Marshal(saved), []byte("\n"), pretty.Ugly(j.Task.Result))
	if err := store.Write(path(j.ID), data); err != nil {
		return j.cannotStore(err)
	}
	return nil
}

// cannotStore says whether the call ran, since only one that did not may be repeated.
func (j *Job) cannotStore(err error) error {
	failure := fault.New(fault.Usage, "cannot store the job in %s: %v", dir(), fault.Reason(err))
	if j.Task.Status == "" {
		return failure.Suggest("set XDG_STATE_HOME to a folder that you can write")
	}
	failure.Message += "; the call ran, or is still running"
	return failure.Suggest("make room in that folder, and repeat the call only if it may safely run twice")
}

// Remove forgets the job.
func (j *Job) Remove() { _ = os.Remove(path(j.ID)) }

// Load returns the job with that id.
func Load(id string) (*Job, error) { return load(id, true) }

func load(id string, withResult bool) (*Job, error) {
	if filepath.Base(id) != id {
		return nil, notFound(id)
	}
	file, err := os.Open(path(id))
	if err != nil {
		return nil, notFound(id)
	}
	defer file.Close()
	job, lines := new(Job), json.NewDecoder(file)
	err = lines.Decode(job)
	if err == nil && withResult && job.Task.Result != nil {
		err = lines.Decode(&job.Task.Result)
	}
	switch {
	case err != nil:
		return nil, fault.New(fault.Usage, "the file of job %s is damaged", id).Suggest("remove %s", path(id))
	case job.Version != version:
		return nil, fault.New(fault.Usage, "job %s is of another version of mcp-cli", id).
			Suggest("use the version that started it")
	case job.Task.Status == "": // Its call has not been answered yet.
		return nil, notFound(id)
	}
	return job, nil
}

func notFound(id string) error {
	return fault.New(fault.Usage, "there is no job %q", id).Suggest("mcp-cli jobs")
}

// All returns the jobs that can be read, the oldest first, with {} for each result.
func All() (all []*Job) {
	entries, _ := os.ReadDir(dir())
	for _, entry := range entries {
		if job, err := load(strings.TrimSuffix(entry.Name(), suffix), false); err == nil {
			all = append(all, job)
		}
	}
	slices.SortFunc(all, func(a, b *Job) int { return a.Started.Compare(b.Started) })
	return all
}
