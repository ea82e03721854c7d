package hub

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/auth"
	"mcp-cli/internal/config"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/store"
)

// route is the way by which a session reaches its server.
type route int

const (
	direct    route = iota // It ends with the command.
	relayed                // It goes through a relay.
	savedHTTP              // It is an HTTP session that outlives the command.
)

// lifetime is how long a session must last.
type lifetime int

const (
	asConfigured lifetime = iota
	outlivesCommand
	endsWithCommand
)

// openSession is a session with the way by which it was opened.
type openSession struct {
	*session.Session
	route route
	// relay is set if the route is relayed.
	relay *relay.Transport
	// savedPath is the file of a saved HTTP session, unless the session is a job's.
	savedPath string
	// users counts this process among those that share a saved HTTP session.
	users store.SharedLock
	// isOnlyForLists is set if it stands in for a stateful instance that is gone, so that no call may use it.
	isOnlyForLists bool
}

// connection opens one session with a server on demand, and shares it among callers.
type connection struct {
	hub   *Hub
	entry *config.Server
	lists *Lists
	// definition digests the entry and the account that was signed in at the start.
	definition, account string
	signer              *auth.Signer // nil without a URL
	adapter             adapter      // nil unless the server is made from a document
	// identity is computed on first use.
	identity func() (relay.Identity, error)
	state    continuity
	// isPooled makes callers that come within recentTime share a failure to connect.
	isPooled bool

	// current is nil while no session is open. Reading it never waits for one that is being opened.
	current atomic.Pointer[openSession]

	// expectsCalls is set if a call may follow, so that the server is started warm.
	expectsCalls atomic.Bool

	// mu is held while a session is opened or closed, and guards the rest.
	mu       sync.Mutex
	lifetime lifetime
	failure  error
	failedAt time.Time
}

func newConnection(h *Hub, entry *config.Server) *connection {
	c := &connection{hub: h, entry: entry, adapter: adapterFor(entry), definition: h.definitionOf(entry)}
	c.identity = sync.OnceValues(c.identify)
	c.state.inMemory = new(recordStore)
	if entry.URL != "" {
		c.signer = auth.New(entry, func() string { return h.options.LoginCommand(entry.Name) })
		c.signer.Warn = c.warn
		c.account = c.signer.Account()
		c.definition = store.Digest(c.definition, c.account)
	}
	return c
}

// expectCalls drops a session that was opened only to list, since a call must reach the warm server.
func (c *connection) expectCalls() {
	c.mu.Lock()
	defer c.mu.Unlock()
	open := c.current.Load()
	if !c.expectsCalls.Load() && open != nil && open.route == direct && c.staysWarm() {
		c.disconnect()
	}
	c.expectsCalls.Store(true)
}

// connect returns the open session, for requests that are no calls. It replaces one that would last longer or
// shorter than is wanted.
func (c *connection) connect(ctx context.Context, wanted lifetime) (*openSession, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	open, err := c.reuseOrOpen(ctx, wanted)
	if _, isLoss := errors.AsType[*lossError](err); !isLoss {
		return open, err
	}
	// It is the next call that must learn of the loss, so a list comes from a server that is started for it.
	if open, err = c.openDirect(ctx, c.sessionOptions()); err == nil {
		open.isOnlyForLists = true
		c.current.Store(open)
	}
	return open, err
}

// connectForCall is connect for a call. It returns SESSION_LOST if a stateful instance is known to be gone.
func (c *connection) connectForCall(ctx context.Context, wanted lifetime) (*openSession, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if refusal := c.state.refusal.Load(); refusal != nil {
		return nil, refusal
	}
	if open := c.current.Load(); open != nil && open.isOnlyForLists {
		c.disconnect()
	}
	open, err := c.reuseOrOpen(ctx, wanted)
	if loss, isLoss := errors.AsType[*lossError](err); isLoss {
		return nil, c.reportLoss(loss.last)
	}
	return open, err
}

// reuseOrOpen returns the current session, or opens one. The caller holds mu.
func (c *connection) reuseOrOpen(ctx context.Context, wanted lifetime) (*openSession, error) {
	if wanted != asConfigured && wanted != c.lifetime {
		c.lifetime = wanted
		if open := c.current.Load(); open != nil && open.lifetime() != wanted {
			c.disconnect()
		}
	}
	if open := c.current.Load(); open != nil {
		return open, nil
	}
	if c.failure != nil && time.Since(c.failedAt) < recentTime {
		return nil, c.failure
	}

	open, err := c.open(ctx)
	err = c.explainWithheld(err)
	if c.isPooled && ctx.Err() == nil {
		c.failure, c.failedAt = err, time.Now()
	}
	if err != nil {
		return nil, err
	}
	if c.expectsCalls.Load() {
		c.listen(ctx, open)
	}
	c.current.Store(open)
	return open, nil
}

func (o *openSession) lifetime() lifetime {
	if o.route == direct {
		return endsWithCommand
	}
	return outlivesCommand
}

// listen opens the streams on which a server sends what belongs to no request.
func (c *connection) listen(ctx context.Context, open *openSession) {
	if !open.IsReused() {
		open.Listen()
	}
	if c.hub.options.OnChange != nil && open.route != relayed {
		open.FollowLists(context.WithoutCancel(ctx))
	}
}

// onNotification takes the server's notifications.
func (c *connection) onNotification(notification *jsonrpc.Request) {
	kind, isChange := ChangedList(notification)
	if !isChange {
		return
	}
	c.lists.markChanged(kind)
	if c.hub.options.OnChange != nil {
		c.hub.options.OnChange(c.entry.Name, kind)
	}
}

// ChangedList returns the list that a notification says has changed.
func ChangedList(notification *jsonrpc.Request) (schema.Kind, bool) {
	for _, kind := range schema.Kinds {
		if notification.Method == protocol.ListChanged(kind.String()) {
			return kind, true
		}
	}
	return 0, false
}

func (c *connection) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.disconnect()
	if c.signer != nil {
		c.signer.WaitForRenewal()
	}
}

// disconnect ends the current session, if there is one. The caller holds mu.
func (c *connection) disconnect() {
	open := c.current.Swap(nil)
	if open == nil {
		return
	}
	if open.route == savedHTTP {
		open.Detach()
		open.saveCookies()
	} else {
		open.Close()
	}
	open.users.Unlock()
}

func (c *connection) redact(message string) string {
	if open := c.current.Load(); open != nil {
		message = open.Cookies().Redact(message)
	}
	if c.signer != nil {
		return c.signer.Redact(message)
	}
	return c.entry.Redact(message)
}

func (c *connection) warn(message string) { c.hub.options.Warn(c.entry.Name + ": " + message) }

func (c *connection) debugf(format string, args ...any) {
	if out := c.hub.options.Debug; out != nil {
		fmt.Fprintf(out, "debug: %s: %s\n", c.entry.Name, c.redact(fmt.Sprintf(format, args...)))
	}
}

// tracer returns what prints the lines of a wire.Trace, or nil without --trace.
func (c *connection) tracer() func(line string) {
	out := c.hub.options.Trace
	if out == nil {
		return nil
	}
	return func(line string) {
		fmt.Fprintf(out, "trace: %s %s %s\n", time.Now().Format("15:04:05.000"), c.entry.Name, line)
	}
}
