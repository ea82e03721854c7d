package hub

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/auth"
	"mcp-cli/internal/catalog"
	"mcp-cli/internal/jobs"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
)

// maxRelistDelay is the longest wait before a relay lists again. Meanwhile the catalog lacks the list, so a
// command that needs it asks the server.
const maxRelistDelay = time.Minute

// RunRelay is the whole work of a relay's process.
func RunRelay(ctx context.Context, stdin io.Reader) error {
	return relay.Serve(ctx, stdin, relay.Host{Open: openForRelay, HasWork: storeFinishedJobs, OnEnd: noteRelayEnd})
}

func openForRelay(ctx context.Context, spec relay.Spec, options session.Options) (*session.Session, error) {
	var updaters [len(schema.Kinds)]catalogUpdater
	for _, kind := range schema.Kinds {
		updaters[kind].file = catalogFile(spec.CatalogKey, kind, spec.Server)
		updaters[kind].changed = make(chan struct{}, 1)
	}
	broadcast := options.Notify
	options.Notify = func(notification *jsonrpc.Request) {
		if kind, isChange := ChangedList(notification); isChange {
			updaters[kind].invalidate()
		}
		broadcast(notification)
	}
	options.Transport = builtinTransport(spec.Builtin)
	options.LastHandshake = spec.LastHandshake
	options.Retry = spec.Retry
	options.AcceptsQuestions = true
	if spec.Server.URL != "" {
		options.Signer = auth.New(spec.Server, func() string { return spec.LoginCommand })
	}
	spec.Server.StartTimeout = 0 // Each caller has its own, and the relay ends with the last.

	opened, err := session.Open(ctx, spec.Server, options)
	if err != nil {
		return nil, err
	}
	opened.FollowLists(ctx)
	for kind := range updaters {
		go updaters[kind].run(ctx, opened)
	}
	return opened, nil
}

// catalogUpdater keeps one list in the catalog true to a warm server.
type catalogUpdater struct {
	file    catalog.File
	changed chan struct{}
	writing sync.Mutex
}

// invalidate removes the list at once, before the call that changed it returns.
func (u *catalogUpdater) invalidate() {
	u.writing.Lock()
	defer u.writing.Unlock()
	u.file.Forget()
	select {
	case u.changed <- struct{}{}:
	default:
	}
}

// run stores the list after each change, unless it has changed again meanwhile.
func (u *catalogUpdater) run(ctx context.Context, opened *session.Session) {
	var backoff ChangeBackoff
	for range u.changed {
		time.Sleep(backoff.Next(maxRelistDelay))
		select { // This listing also covers the changes during the wait.
		case <-u.changed:
		default:
		}
		listing, cancel := context.WithTimeout(ctx, time.Minute)
		record, err := requestList(listing, opened, u.file.Kind)
		cancel()
		u.writing.Lock()
		if err == nil && len(u.changed) == 0 {
			u.file.Save(record)
		}
		u.writing.Unlock()
	}
}

// storeFinishedJobs stores the outcomes of a relay's jobs, so that they outlast it. It reports whether any
// job is unfinished.
func storeFinishedJobs(ctx context.Context, spec relay.Spec, opened *session.Session) (unfinished bool) {
	for _, job := range jobs.All() {
		if job.Location.Handshake.SessionID != spec.Instance {
			continue
		}
		_ = opened.Refresh(ctx, &job.Task)
		if !job.Task.IsSettled() || job.Save() != nil {
			unfinished = true
		}
	}
	return unfinished
}
