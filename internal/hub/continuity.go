package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/text"
)

// A call must never reach other state than its caller thinks. So each call is admitted, just before it is sent, to
// the very instance that will get it, by comparing that with the record of the last call. If they differ, a
// stateful caller is refused once with SESSION_LOST, and any other is told that the server was restarted.

// continuity is what a connection knows of that.
type continuity struct {
	// inMemory holds the record of a server that ends with this process.
	inMemory *recordStore
	// refusal is set once a call was refused. All later calls on the connection are refused too, since they
	// were decided on before the loss was known.
	refusal atomic.Pointer[fault.Error]
}

// lossError says that a stateful instance is gone, and that no caller has been told yet.
type lossError struct{ last *record }

func (*lossError) Error() string { return "the server's state is gone" }

// records returns a function that finds the record of this connection's instance. The caller holds mu.
func (c *connection) records() func() *recordStore {
	if !c.staysWarm() {
		return func() *recordStore { return c.state.inMemory }
	}
	return sync.OnceValue(func() *recordStore {
		identity, _ := c.identity()
		return &recordStore{path: recordPath(identity)}
	})
}

// rejoin attaches to the relay of a stateful caller's last call, which another runtime folder could hide. It returns
// a *lossError if that instance is gone, so that no server is started only to be refused. It returns nothing if the
// usual routes are to be tried.
func (c *connection) rejoin(ctx context.Context, options session.Options) (*openSession, error) {
	if !c.entry.Stateful || c.lifetime == endsWithCommand {
		return nil, nil
	}
	last := c.records()().load()
	if last == nil {
		return nil, nil
	}
	isGone := last.Ended != "" || c.mismatch(last) != ""
	if !isGone && last.Socket != "" {
		open, err := c.openRelayed(ctx, options, last.Socket)
		if !errors.Is(err, relay.ErrNoRelay) {
			return open, err
		}
		isGone = true
	}
	if isGone && !last.IsReported {
		return nil, &lossError{last}
	}
	return nil, nil
}

// admit is session.Options.Admit.
func (c *connection) admit(records *recordStore, instance string, tool schema.Tool) error {
	if refusal := c.state.refusal.Load(); refusal != nil {
		return refusal
	}
	leavesState := c.leavesState(records, tool)
	last := records.load()
	if last == nil && (instance == "" || !leavesState) {
		return nil
	}
	if last != nil && last.Instance == instance && !last.IsReported {
		if !leavesState || time.Since(last.Used) < usedPrecision {
			return nil
		}
	}

	var replaced, lost *record
	err := records.update(func(last *record) *record {
		switch {
		case last != nil && last.Instance == instance && last.IsReported && last.isEndingRelay():
			lost = last
			return last
		case last != nil && last.Instance == instance:
			last.IsReported = false // It was lost only to a caller elsewhere.
			if leavesState {
				last.Used = time.Now()
			}
			return last
		case last != nil && c.entry.Stateful && !last.IsReported:
			lost = last
			return last
		}
		replaced = last
		if instance == "" || !leavesState {
			return nil
		}
		return c.newRecord(instance)
	})
	switch {
	case lost != nil:
		return c.refuse(records, lost)
	case c.entry.Stateful:
		return c.takeOver(records, instance, replaced, err)
	case replaced != nil:
		c.noteRestart(records, replaced, err)
	}
	return nil
}

// leavesState reports whether a call is worth a record. For a stateful caller any is, since a server may keep a
// cursor or a page after a mere look.
func (c *connection) leavesState(records *recordStore, tool schema.Tool) bool {
	if c.entry.Stateful {
		return true
	}
	// Where no relay can run, every command starts the server, and saying so each time would be noise.
	open := c.current.Load()
	lacksRelay := records.path != "" && open != nil && open.route == direct
	return tool.Kind == schema.Tools && !tool.IsReadOnly() && !lacksRelay
}

func (c *connection) newRecord(instance string) *record {
	identity, _ := c.identity()
	created := &record{
		Server: identity.Server, Config: identity.Config, Scope: identity.Scope, Instance: instance,
		Definition: identity.Definition, Build: identity.Build, Confinement: identity.Confinement,
		Started: time.Now(), Used: time.Now(),
	}
	switch open := c.current.Load(); {
	case open == nil: // It is being closed, so the call will fail.
	case open.route == relayed:
		created.Socket = open.relay.Socket
	case open.route == savedHTTP:
		created.SavedPath = c.savedPath()
	case !c.hub.options.OwnsServers && c.entry.Stateful:
		created.Ended = "it could not be kept running here"
	}
	return created
}

// takeOver ends what is left of a stateful instance that was replaced, so that nobody finds it again. It refuses
// the call if the new one could not be recorded, since its loss would then go unnoticed.
func (c *connection) takeOver(records *recordStore, instance string, replaced *record, writeErr error) error {
	current := records.load()
	if writeErr != nil && (current == nil || current.Instance != instance) {
		return fault.New(fault.Usage, "cannot keep track of the state of %s in %s: %v; nothing was sent",
			c.entry.Name, filepath.Dir(records.path), fault.Reason(writeErr)).
			Suggest("free some space, or set XDG_STATE_HOME to a folder that you can write")
	}
	if replaced == nil || current == nil {
		return nil
	}
	if replaced.Socket != "" && replaced.Socket != current.Socket {
		relay.StopIfIdle(replaced.Socket, "another instance took its place")
	}
	if replaced.SavedPath != "" && replaced.SavedPath != current.SavedPath {
		removeSaved(replaced.SavedPath)
	}
	return nil
}

func (c *connection) noteRestart(records *recordStore, replaced *record, writeErr error) {
	if writeErr != nil { // The old record would make every call say it again.
		records.remove()
	}
	if time.Since(replaced.Used) < plainRecordAge {
		c.hub.options.Warn(fmt.Sprintf("%s was restarted, and its state is gone: %s", c.entry.Name, c.cause(replaced)))
	}
}

// reportLoss is refuse for a loss that rejoin found. The caller holds mu.
func (c *connection) reportLoss(last *record) error { return c.refuse(c.records()(), last) }

// refuse returns SESSION_LOST for an instance, and lets the next call start afresh.
func (c *connection) refuse(records *recordStore, lost *record) error {
	if lost.isEndingRelay() { // A stop may not have reached it yet, and the next call must not find it.
		relay.StopInstance(lost.Socket, lost.Instance, lost.Ended)
	}
	err := records.update(func(last *record) *record {
		if last != nil && last.Instance == lost.Instance {
			last.IsReported = true
			lost = last // Its relay may have added the cause meanwhile.
		}
		return last
	})
	if err != nil {
		records.remove()
	}
	whose := c.entry.Name
	if name := c.hub.options.Session; name != "" {
		whose += " in the session " + text.Quote(name)
	}
	refusal := fault.New(fault.SessionLost, "the state of %s is gone: %s; nothing was sent", whose, c.cause(lost)).
		Suggest("the next call starts afresh, so repeat the steps that built the state first")
	c.state.refusal.CompareAndSwap(nil, refusal)
	return c.state.refusal.Load()
}

// cause says why a recorded instance is not the one that this caller reaches.
func (c *connection) cause(last *record) string {
	unknown := "the server ended"
	if last.Socket != "" {
		unknown = "its relay was killed, or the machine was restarted"
	} else if c.entry.URL != "" {
		unknown = "the server has forgotten the session"
	}
	return cmp.Or(last.Ended, c.mismatch(last), unknown)
}

// mismatch says why this caller may not share a recorded instance even if that still runs, or returns "".
func (c *connection) mismatch(last *record) string {
	identity, _ := c.identity()
	switch {
	case last.Instance == "": // The record could not be read.
		return ""
	case last.Definition != identity.Definition:
		return "its entry has changed, or a variable, a root or the sign-in that goes with it"
	case last.Socket == "": // Only a relay's server is a process that callers share.
		return ""
	case last.Confinement != identity.Confinement:
		return "it was started under another user, umask or sandbox"
	case last.Build != identity.Build:
		return "another build of mcp-cli started it"
	}
	return ""
}
