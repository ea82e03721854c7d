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

const subscriptionAcknowledged = "notifications/subscriptions/acknowledged"

// Watch subscribes to a resource. It calls show at once and after each change,
// until that fails, ctx ends or the server ends the subscription.
func (s *Session) Watch(ctx context.Context, uri string, show func() error) error {
	if !s.Handshake().Capability("resources.subscribe").Bool() {
		return fault.New(fault.Usage, "%s does not tell of changes to its resources", s.server.Name).
			Suggest("read it without --watch")
	}
	call := &activeCall{wakeups: make(chan struct{}, 1)}
	var refused atomic.Bool
	call.onNotification = func(notification *jsonrpc.Request) {
		params := rawjson.Parse(notification.Params)
		switch notification.Method {
		case subscriptionAcknowledged:
			refused.Store(len(params.Get("notifications.resourceSubscriptions").Array()) == 0)
			call.wake()
		case "notifications/resources/updated":
			if isWithin(params.Get("uri").Str, uri) {
				call.wake()
			}
		}
	}
	ctx, end := s.begin(ctx, call)
	defer end()
	s.enableNotifications(call)
	ended := make(chan error, 1)
	go func() { ended <- s.subscribe(call, uri) }()
	for {
		select {
		case <-call.wakeups:
			if refused.Load() {
				return fault.New(fault.ServerError, "%s declined to tell of changes to %s", s.server.Name, uri)
			}
			if err := show(); err != nil {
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

// isWithin reports whether a URI names a resource or a part of it.
func isWithin(uri, resource string) bool {
	rest, found := strings.CutPrefix(uri, strings.TrimSuffix(resource, "/"))
	return found && (rest == "" || strings.ContainsAny(rest[:1], "/#?"))
}

// subscribe blocks until the subscription ends, and wakes the call once it has begun.
// It never unsubscribes, since a legacy session's callers share subscriptions.
func (s *Session) subscribe(call *activeCall, uri string) error {
	if s.Handshake().IsModern() {
		filter := rawjson.Object{}.With("resourceSubscriptions", []string{uri})
		_, err := s.request(call.ctx, listenMethod, rawjson.Object{}.With("notifications", filter.JSON()))
		return err
	}
	s.awaitStream(call.ctx)
	if _, err := s.quickRequest(call.ctx, "resources/subscribe", rawjson.Object{}.With("uri", uri)); err != nil {
		return err
	}
	conn := s.acquire() // The session may be a new one by now.
	defer s.release(conn)
	stream := cmp.Or(conn.listen(), new(standaloneStream))
	if isClosed(stream.ended) {
		return stream.err
	}
	call.wake()
	select {
	case <-stream.ended:
		return stream.err
	case <-conn.broken:
		return conn.cause
	case <-call.ctx.Done():
		return nil
	}
}
