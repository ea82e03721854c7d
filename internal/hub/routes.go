package hub

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

// open chooses the route to the server: an adapter in this process, a saved HTTP session, a relay, or else a
// direct connection. The caller holds mu.
func (c *connection) open(ctx context.Context) (*openSession, error) {
	options := c.sessionOptions()
	if c.adapter != nil {
		options.Admit = nil // An adapter holds no state.
		options.Transport = wire.Local{LocalServer: c.adapter}
		options.LastHandshake = protocol.Handshake{Revision: protocol.Legacy}
		return c.openBy(ctx, direct, options)
	}
	if open, err := c.rejoin(ctx, options); open != nil || err != nil {
		return open, err
	}
	if c.staysWarm() && c.mayBeStreamable(options.LastHandshake) {
		open, err := c.openSaved(ctx, options)
		if err != nil || !c.expectsCalls.Load() || !open.Handshake().SSE {
			return open, err
		}
		// A session of the HTTP+SSE transport lasts only as long as its stream, so it needs a relay.
		options.LastHandshake = open.Handshake()
		open.Close()
		open.users.Unlock()
	}
	if c.staysWarm() {
		open, err := c.openRelayed(ctx, options, "")
		if !errors.Is(err, relay.ErrNoRelay) {
			return open, err
		}
		if c.expectsCalls.Load() {
			c.debugf("%v; connecting directly", err)
		}
	}
	return c.openDirect(ctx, options)
}

func (c *connection) openDirect(ctx context.Context, options session.Options) (*openSession, error) {
	options.Transport = builtinTransport(c.hub.builtin)
	return c.openBy(ctx, direct, options)
}

// staysWarm reports whether the server is to outlive this process.
func (c *connection) staysWarm() bool {
	if c.lifetime != asConfigured {
		return c.lifetime == outlivesCommand
	}
	options := c.hub.options
	if c.adapter != nil || options.OwnsServers {
		return false
	}
	return c.entry.Stateful || c.entry.KeepAlive && !options.Direct
}

func (c *connection) mayBeStreamable(last protocol.Handshake) bool {
	return c.entry.URL != "" && c.entry.Type != "sse" && !last.SSE
}

func (c *connection) sessionOptions() session.Options {
	options := session.Options{
		LastHandshake: c.lists.lastHandshake(), Retry: c.hub.options.Retry,
		AcceptsQuestions: true, Notify: c.onNotification, Warn: c.warn, Trace: c.tracer(),
	}
	records := c.records()
	options.Admit = func(instance string, tool schema.Tool) error {
		if instance == "" && !c.entry.Stateful { // Looking for a record would only slow a call that has no session.
			return nil
		}
		return c.admit(records(), instance, tool)
	}
	if c.signer != nil {
		options.Signer = c.signer
	}
	if c.hub.options.Debug != nil {
		options.Debug = c.debugf
	}
	return options
}

func (c *connection) openBy(ctx context.Context, way route, options session.Options) (*openSession, error) {
	opened, err := session.Open(ctx, c.entry, options)
	if err != nil {
		return nil, err
	}
	return &openSession{Session: opened, route: way}, nil
}

// openRelayed attaches to the server's relay, and starts one if a call may follow. Given a socket, it only
// attaches to the relay there.
func (c *connection) openRelayed(ctx context.Context, options session.Options, socket string) (*openSession, error) {
	identity, err := c.identity()
	if err != nil {
		return nil, errors.Join(relay.ErrNoRelay, err)
	}
	transport := &relay.Transport{
		Identity: identity, Socket: socket, Idle: c.entry.IdleTimeout,
		Debug: options.Debug, Trace: options.Trace, Warn: c.warn,
	}
	var spec *relay.Spec
	if c.expectsCalls.Load() {
		spec = c.relaySpec(identity, options)
	}
	if socket == "" {
		transport.Spec = spec
	}
	options.Transport = transport
	options.Retry = session.Retry{} // The relay does the retrying.
	open, err := c.openBy(ctx, relayed, options)
	if err != nil {
		return nil, err
	}
	transport.Spec = spec // If the relay ends later, admit tells of it.
	open.relay = transport
	if c.account != "" { // The relay sends the token, and has no terminal to warn on.
		c.signer.WarnIfUnencrypted()
	}
	return open, nil
}

func (c *connection) relaySpec(identity relay.Identity, options session.Options) *relay.Spec {
	spec := &relay.Spec{
		Server: c.entry, Builtin: c.hub.builtin, CatalogKey: c.catalogKey(), RecordPath: recordPath(identity),
		Instance: strconv.FormatUint(rand.Uint64(), 36), LastHandshake: options.LastHandshake, Retry: options.Retry,
	}
	if c.signer != nil {
		spec.LoginCommand = c.hub.options.LoginCommand(c.entry.Name)
	}
	return spec
}
