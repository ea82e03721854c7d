package gateway

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

const (
	resourceUpdated     = "notifications/resources/updated"
	minResubscribePause = 250 * time.Millisecond
)

// watch subscribes to a resource until ctx ends, and returns once its server has
// agreed. If that server dies, it subscribes again, and counts that as a change.
// It does so after a reload too, which may have changed the server or the client's rules.
func (g *Gateway) watch(ctx context.Context, req *clientRequest, uri string, changed func()) error {
	at, err := route(ctx, req, schema.Resources, uri)
	if err != nil {
		return err
	}
	outcome := make(chan error, 2) // Only the first is read.
	established := false
	subscribe := func() (wasReloaded bool, _ error) {
		generation := g.generation.Load().ctx
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(generation, cancel)()
		err := req.tools().Box.Watch(ctx, at, func() error {
			if established {
				changed()
			} else {
				established = true
				outcome <- nil
			}
			return nil
		})
		return generation.Err() != nil, err
	}
	g.running.Go(func() {
		for pause := minResubscribePause; ; pause = min(2*pause, time.Minute) {
			wasReloaded, err := subscribe()
			if wasReloaded {
				pause = minResubscribePause
			}
			if !established && !wasReloaded {
				outcome <- err
				return
			}
			if err := wire.Sleep(ctx, pause); err != nil {
				outcome <- err
				return
			}
		}
	})
	return <-outcome
}

// subscribe is for legacy clients. On the stateless endpoint, which does not
// offer it, it only finds out whether the server would agree.
func (g *Gateway) subscribe(ctx context.Context, req *clientRequest) error {
	uri := req.param("uri")
	if req.client == nil {
		return g.watch(ctx, req, uri, func() {})
	}
	if !req.budget.Streams.Take(1) {
		g.refusals.add(reasonBusy)
		return rpcserve.ErrBusy
	}
	subscription := req.client.subscription(uri)
	context.AfterFunc(subscription, func() { req.budget.Streams.Release(1) })
	err := g.watch(subscription, req, uri, func() {
		req.notify(&jsonrpc.Request{Method: resourceUpdated, Params: rawjson.Object{}.With("uri", uri).JSON()})
	})
	if err != nil {
		req.client.unsubscribe(uri)
	}
	return err
}

// listen serves the modern revision's subscriptions/listen, until the client
// cancels it or the gateway drains.
func (g *Gateway) listen(ctx context.Context, req *clientRequest) (json.RawMessage, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.draining, cancel)()
	stream := &listenStream{req: req}
	filter := rawjson.Parse(req.params.Get("notifications"))

	var agreed rawjson.Object
	for _, kind := range schema.Kinds {
		if filter.Get(listChangedKey(kind)).Bool() && !req.tools().IsLazy() {
			agreed = agreed.With(listChangedKey(kind), true)
		}
	}
	if uris := g.watchAll(ctx, rawjson.Strings(filter.Get("resourceSubscriptions")), stream); len(uris) > 0 {
		agreed = agreed.With("resourceSubscriptions", uris)
	}
	stopObserving := g.observeLists(func(kind schema.Kind) {
		if agreed.Get(listChangedKey(kind)) != nil {
			stream.send(protocol.ListChanged(kind.String()), nil)
		}
	})
	defer stopObserving()

	stream.acknowledge(agreed)
	<-ctx.Done()
	return stream.withID(nil), nil
}

func listChangedKey(kind schema.Kind) string { return kind.String() + "ListChanged" }

// watchAll returns the URIs that it could subscribe to.
func (g *Gateway) watchAll(ctx context.Context, uris []string, stream *listenStream) (watched []string) {
	for _, uri := range uris[:min(len(uris), maxListenURIs)] {
		changed := func() { stream.send(resourceUpdated, rawjson.Object{}.With("uri", uri)) }
		if g.watch(ctx, stream.req, uri, changed) == nil {
			watched = append(watched, uri)
		}
	}
	return watched
}

// listenStream sends the notifications of one subscriptions/listen. It drops
// those that come before the acknowledgement, which must be the first.
type listenStream struct {
	req          *clientRequest
	mu           sync.Mutex
	acknowledged bool
}

func (s *listenStream) acknowledge(agreed rawjson.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	params := rawjson.Object{}.With("notifications", agreed.JSON())
	s.req.notify(&jsonrpc.Request{Method: "notifications/subscriptions/acknowledged", Params: s.withID(params)})
	s.acknowledged = true
}

func (s *listenStream) send(method string, params rawjson.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.acknowledged {
		s.req.notify(&jsonrpc.Request{Method: method, Params: s.withID(params)})
	}
}

func (s *listenStream) withID(params rawjson.Object) json.RawMessage {
	return protocol.WithMeta(params, mcp.MetaKeySubscriptionID, s.req.ID.Raw()).JSON()
}
