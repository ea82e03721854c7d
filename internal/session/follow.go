package session

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

const (
	listenMethod = "subscriptions/listen"
	// The pause before a subscription is opened again doubles from the first of these to the second.
	minResubscribeDelay = 250 * time.Millisecond
	maxResubscribeDelay = 4 * time.Second
)

// FollowLists asks a modern server to report changes to its lists, until ctx or the session ends. A legacy
// server does so unasked. After a gap in an HTTP stream, each list that can change is reported as changed.
func (s *Session) FollowLists(ctx context.Context) {
	conn := s.current.Load()
	var filter rawjson.Object
	for _, kind := range conn.changingLists() {
		filter = filter.With(kind.String()+"ListChanged", true)
	}
	if filter == nil || !conn.following.CompareAndSwap(nil, &ctx) || !conn.IsModern() {
		return
	}
	params := s.withMeta(conn.Revision, rawjson.Object{}.With("notifications", filter.JSON()))
	subscribe := func() *inFlight {
		subscription := conn.start(ctx, listenMethod, params)
		select { // It must go out before any call that changes a list, and before a list is asked for anew.
		case <-subscription.written:
		case <-time.After(streamWait):
		}
		return subscription
	}
	subscription := subscribe()
	if conn.isStreamable() {
		go conn.stayFollowing(ctx, subscription, subscribe)
	}
}

// changingLists returns the lists whose changes the server reports.
func (c *connection) changingLists() (kinds []schema.Kind) {
	for _, kind := range schema.Kinds {
		if c.Capability(kind.String() + ".listChanged").Bool() {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// stayFollowing subscribes again whenever a subscription ends, unless the server refuses it for good.
func (c *connection) stayFollowing(ctx context.Context, subscription *inFlight, subscribe func() *inFlight) {
	delay := minResubscribeDelay
	for {
		started := time.Now()
		_, err := subscription.wait(ctx)
		if isLastingRefusal(err) {
			return
		}
		if time.Since(started) > maxResubscribeDelay {
			delay = minResubscribeDelay
		}
		select {
		case <-time.After(max(delay, wire.RetryAfter(err))):
		case <-ctx.Done():
			return
		case <-c.broken:
			return
		}
		delay = min(2*delay, maxResubscribeDelay)
		subscription = subscribe()
		if hasFailed := len(subscription.answer) > 0; !hasFailed {
			c.reportMissedChanges()
		}
	}
}

// isLastingRefusal reports whether a subscription was refused by the server itself, and not for an outage.
func isLastingRefusal(err error) bool {
	if statusOf(err) == 0 {
		return isRefusal(err) && !wire.HasCode(err, jsonrpc.CodeInternalError)
	}
	return !isOutage(err)
}

// reportMissedChanges tells a follower that each list may have changed while no stream was open.
func (c *connection) reportMissedChanges() {
	if c.following.Load() == nil {
		return
	}
	for _, kind := range c.changingLists() {
		c.receive(c.peer, &jsonrpc.Request{Method: protocol.ListChanged(kind.String())})
	}
}
