package hub

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/adrg/xdg"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/store"
)

// record says which instance of a server got the last call of a lineage of callers: see relay.Identity.Lineage.
// By it, the next caller can tell whether it reaches the same state.
type record struct {
	Server, Config string
	relay.Scope
	// Instance is the id of a relay's server, of an HTTP session, or of a direct connection.
	Instance string
	// Socket is the instance's relay, and SavedPath its saved HTTP session. It has one of them at most.
	Socket, SavedPath string
	// Definition, Build and Confinement are those of the instance's first caller.
	Definition, Build, Confinement string
	// Started is when it got its first call. Used is when it last got one that may have changed its state, to
	// within usedPrecision.
	Started, Used time.Time
	// Ended is why the instance ended, if that is known.
	Ended string
	// IsReported is set once a call was refused for the loss of the instance, so that the next starts afresh.
	IsReported bool
}

const (
	recordVersion = 1
	// usedPrecision spares most calls the writing of a record.
	usedPrecision = 10 * time.Minute
	// The loss of an instance is told for this long after its last use.
	statefulRecordAge = 30 * 24 * time.Hour
	plainRecordAge    = 24 * time.Hour
	maxRecordBytes    = 16 << 20
)

// recordDir keeps stateful records apart, so that the many others cannot push them out.
func recordDir(isStateful bool) string {
	if isStateful {
		return filepath.Join(xdg.StateHome, "mcp-cli", "instances", "stateful")
	}
	return filepath.Join(xdg.StateHome, "mcp-cli", "instances", "plain")
}

func recordPath(identity relay.Identity) string {
	return filepath.Join(recordDir(identity.IsStateful), identity.Lineage())
}

// isEndingRelay reports whether the instance is a relay's that was declared ended. It may still be running.
func (r *record) isEndingRelay() bool { return r.Socket != "" && r.Ended != "" }

func (r *record) encode() []byte {
	return rawjson.Object{}.With("version", recordVersion).With("server", r.Server).With("config", r.Config).
		With("stateful", r.IsStateful).With("session", r.Session).With("workTree", r.WorkTree).
		With("instance", r.Instance).With("socket", r.Socket).With("savedSession", r.SavedPath).
		With("definition", r.Definition).With("build", r.Build).With("confinement", r.Confinement).
		With("started", r.Started.Unix()).With("used", r.Used.Unix()).
		With("ended", r.Ended).With("reported", r.IsReported).JSON()
}

// decodeRecord takes a file that it cannot read for the record of an instance that is gone.
// It avoids encoding/json, whose first use would show in a warm call.
func decodeRecord(data []byte) *record {
	fields := rawjson.Parse(data).Map()
	if fields["version"].Int() != recordVersion {
		return &record{Ended: "its record is damaged, or of another version of mcp-cli"}
	}
	return &record{
		Server: fields["server"].Str, Config: fields["config"].Str,
		Scope: relay.Scope{
			IsStateful: fields["stateful"].Bool(), Session: fields["session"].Str, WorkTree: fields["workTree"].Str,
		},
		Instance: fields["instance"].Str, Socket: fields["socket"].Str, SavedPath: fields["savedSession"].Str,
		Definition: fields["definition"].Str, Build: fields["build"].Str, Confinement: fields["confinement"].Str,
		Started: time.Unix(fields["started"].Int(), 0), Used: time.Unix(fields["used"].Int(), 0),
		Ended: fields["ended"].Str, IsReported: fields["reported"].Bool(),
	}
}

// recordStore holds one record: in a file for an instance that outlives this process, or else in memory.
type recordStore struct {
	// path is empty for a record in memory.
	path string

	mu       sync.Mutex
	inMemory *record
}

// load returns a copy of the record, or nil.
func (s *recordStore) load() *record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.read()
}

func (s *recordStore) read() *record {
	if s.path == "" {
		if s.inMemory == nil {
			return nil
		}
		return new(*s.inMemory)
	}
	data, err := store.Read(s.path)
	if err != nil {
		return nil
	}
	return decodeRecord(data)
}

// update stores what change returns for the present record, with no other process in between. Nil is no record.
func (s *recordStore) update(change func(last *record) *record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.path == "" {
		s.inMemory = change(s.read())
		return nil
	}
	dir := filepath.Dir(s.path)
	waiting, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if unlock, err := store.Lock(waiting, dir+".lock"); err == nil { // A process that hangs must not stop all others.
		defer unlock()
	}

	last := s.read()
	next := change(s.read())
	switch {
	case next == nil:
		_ = os.Remove(s.path)
		return nil
	case last != nil && *next == *last:
		return nil
	case last == nil && next.IsStateful:
		store.Prune(dir, statefulRecordAge, maxRecordBytes)
	case last == nil:
		store.Prune(dir, plainRecordAge, maxRecordBytes)
	}
	return store.Write(s.path, next.encode())
}

// remove forgets a record's file. That works even on a full disk.
func (s *recordStore) remove() { _ = os.Remove(s.path) }

// noteEnd adds why an instance ended, if the record is still about it. An empty instance means whichever it is about.
func (s *recordStore) noteEnd(instance, reason string) {
	if s.load() == nil {
		return
	}
	_ = s.update(func(last *record) *record {
		if last != nil && (instance == "" || last.Instance == instance) {
			last.Ended = cmp.Or(last.Ended, reason)
		}
		return last
	})
}

func noteRelayEnd(spec relay.Spec, reason string) {
	(&recordStore{path: spec.RecordPath}).noteEnd(spec.Instance, reason)
}

// storedRecords yields every record on disk, with its store.
func storedRecords(yield func(*recordStore, *record) bool) {
	for _, isStateful := range []bool{true, false} {
		entries, _ := os.ReadDir(recordDir(isStateful))
		for _, entry := range entries {
			stored := &recordStore{path: filepath.Join(recordDir(isStateful), entry.Name())}
			if last := stored.load(); last != nil && !yield(stored, last) {
				return
			}
		}
	}
}
