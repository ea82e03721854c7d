package hub

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/auth"
	"mcp-cli/internal/catalog"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
)

// settleTime lets a burst of list changes pass before the relay lists again.
const settleTime = 100 * time.Millisecond

// Relay is the whole work of a relay's process.
func Relay(ctx context.Context, stdin io.Reader) error {
	return relay.Serve(ctx, stdin, relay.Host{Open: openForRelay, HasWork: collectJobs})
}

func openForRelay(ctx context.Context, spec relay.Spec, options session.Options) (*session.Session, error) {
	var keepers [len(schema.Kinds)]catalogKeeper
	for _, kind := range schema.Kinds {
		keepers[kind] = catalogKeeper{file: catalog.File{Key: spec.CatalogKey, Kind: kind, Secrets: spec.Server.Secrets}, changed: make(chan struct{}, 1)}
	}
	broadcast := options.Notify
	options.Notify = func(notification *jsonrpc.Request) {
		if kind, isChange := ChangedList(notification); isChange {
			keepers[kind].notice()
		}
		broadcast(notification)
	}
	options.Transport, options.LastHandshake, options.Retry, options.AcceptsQuestions = builtinTransport(spec.Builtin), spec.LastHandshake, spec.Retry, true
	if spec.Server.URL != "" {
		options.Signer = auth.New(spec.Server, func() string { return spec.LoginCommand })
	}
	spec.Server.StartTimeout = 0 // Each caller has its own, and the relay ends with the last.
	opened, err := session.Open(ctx, spec.Server, options)
	if err == nil {
		opened.FollowLists(ctx)
		for kind := range keepers {
			go keepers[kind].follow(ctx, opened)
		}
	}
	return opened, err
}

// catalogKeeper keeps one list in the catalog true to a warm server.
type catalogKeeper struct {
	file    catalog.File
	changed chan struct{}
	writing sync.Mutex
}

// notice forgets at once, before the call that changed the list returns.
func (k *catalogKeeper) notice() {
	k.writing.Lock()
	defer k.writing.Unlock()
	k.file.Forget()
	select {
	case k.changed <- struct{}{}:
	default:
	}
}

func (k *catalogKeeper) follow(ctx context.Context, opened *session.Session) {
	for range k.changed {
		time.Sleep(settleTime)
		listing, cancel := context.WithTimeout(ctx, time.Minute)
		record, err := askForList(listing, opened, k.file.Kind)
		cancel()
		k.writing.Lock()
		if err == nil && len(k.changed) == 0 {
			k.file.Save(record)
		}
		k.writing.Unlock()
	}
}
