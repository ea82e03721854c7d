package session

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// Watch subscribes to a resource. It calls show at once and after each change,
// until that fails, ctx ends or the server ends the subscription.
func (s *Session) Watch(ctx context.Context, uri string, show func() error) error {
	if !s.Handshake().Capability("resources.subscribe").Bool() {
		return fault.New(fault.Usage, "%s does not tell of changes to its resources", s.server.Name).Suggest("read it without --watch")
	}
	v := &visit{wake: make(chan struct{}, 1)}
	var refused atomic.Bool
	v.overhear = func(notification *jsonrpc.Request) {
		switch params := rawjson.Parse(notification.Params); notification.Method {
		case "notifications/subscriptions/acknowledged":
			refused.Store(len(params.Get("notifications.resourceSubscriptions").Array()) == 0)
			v.rouse()
		case "notifications/resources/updated": // It may name a part of the resource.
			if rest, found := strings.CutPrefix(params.Get("uri").Str, strings.TrimSuffix(uri, "/")); found && (rest == "" || strings.ContainsAny(rest[:1], "/#?")) {
				v.rouse()
			}
		}
	}
	ctx, leave := s.enter(ctx, v)
	defer leave()
	s.prepare(v)
	ended := make(chan error, 1)
	go func() { ended <- s.subscribe(v, uri) }()
	for {
		select {
		case <-v.wake:
			if refused.Load() {
				return fault.New(fault.ServerError, "%s declined to tell of changes to %s", s.server.Name, uri)
			} else if err := show(); err != nil {
				return err
			}
		case err := <-ended:
			if err != nil && ctx.Err() == nil {
				return s.requestFault(err, "cannot watch "+uri)
			}
			return ctx.Err()
		}
	}
}

// subscribe lasts as long as the subscription, and wakes v once that stands.
// It never unsubscribes, since a legacy session's callers share subscriptions.
func (s *Session) subscribe(v *visit, uri string) error {
	if s.Handshake().IsModern() {
		filter := rawjson.Object{}.With("resourceSubscriptions", []string{uri})
		_, err := s.request(v.ctx, "subscriptions/listen", rawjson.Object{}.With("notifications", filter.JSON()))
		return err
	}
	s.awaitStream(v.ctx)
	if _, err := s.inquire(v.ctx, "resources/subscribe", rawjson.Object{}.With("uri", uri)); err != nil {
		return err
	}
	current := s.acquire() // The session may be a new one by now.
	defer s.release(current)
	stream := cmp.Or(current.listen(), new(standalone))
	select {
	case <-stream.ended:
		return stream.err
	default:
	}
	v.rouse()
	select {
	case <-stream.ended:
		return stream.err
	case <-current.broken:
		return current.cause
	case <-v.ctx.Done():
		return nil
	}
}
