package hub

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

// open chooses the route to the server: an adapter in this process, a saved HTTP session, a relay, or else a
// direct connection. The caller holds mu.
func (c *connection) open(ctx context.Context) (*openSession, error) {
	options := c.sessionOptions()
	if c.adapter != nil {
		options.Transport = wire.Local{LocalServer: c.adapter}
		options.LastHandshake = protocol.Handshake{Revision: protocol.Legacy}
		return c.openBy(ctx, direct, options)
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
		open, err := c.openRelayed(ctx, options)
		if !errors.Is(err, relay.ErrNoRelay) {
			return open, err
		}
		if c.expectsCalls.Load() {
			c.debugf("%v; connecting directly", err)
		}
	}
	options.Transport = builtinTransport(c.hub.builtin)
	return c.openBy(ctx, direct, options)
}

// staysWarm reports whether the server is to outlive this process.
func (c *connection) staysWarm() bool {
	if c.lifetime != asConfigured {
		return c.lifetime == outlivesCommand
	}
	return c.adapter == nil && c.entry.KeepAlive && !c.hub.options.Direct
}

func (c *connection) mayBeStreamable(last protocol.Handshake) bool {
	return c.entry.URL != "" && c.entry.Type != "sse" && !last.SSE
}

func (c *connection) sessionOptions() session.Options {
	options := session.Options{
		LastHandshake: c.lists.lastHandshake(), Retry: c.hub.options.Retry,
		AcceptsQuestions: true, Notify: c.onNotification,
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

// openRelayed attaches to the server's relay. It starts one only if a call may follow.
func (c *connection) openRelayed(ctx context.Context, options session.Options) (*openSession, error) {
	identity, err := c.identity()
	if err != nil {
		return nil, errors.Join(relay.ErrNoRelay, err)
	}
	transport := &relay.Transport{Identity: identity, Idle: c.entry.IdleTimeout, Debug: options.Debug, Warn: c.warn}
	if c.expectsCalls.Load() {
		transport.Spec = c.relaySpec(options)
	}
	options.Transport = transport
	options.Retry = session.Retry{} // The relay does the retrying.
	open, err := c.openBy(ctx, relayed, options)
	if err != nil {
		return nil, err
	}
	open.relay = transport
	return open, nil
}

func (c *connection) relaySpec(options session.Options) *relay.Spec {
	spec := &relay.Spec{
		Server: c.entry, Builtin: c.hub.builtin, CatalogKey: c.catalogKey(),
		Instance: strconv.FormatUint(rand.Uint64(), 36), LastHandshake: options.LastHandshake, Retry: options.Retry,
	}
	if c.signer != nil {
		spec.LoginCommand = c.hub.options.LoginCommand(c.entry.Name)
	}
	return spec
}
