package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

const (
	// streamWait is how far the standalone stream may lag behind other requests
	// before a call goes without it, since some servers withhold its headers.
	streamWait = 250 * time.Millisecond
	// pingWait bounds the ping that measures that lag.
	pingWait = 10 * time.Second
	// quickCall is how long a call goes without that stream, so that a warm one
	// stays one request.
	quickCall = time.Second
)

// standalone is the state of a legacy HTTP link's GET stream.
type standalone struct {
	isWanted atomic.Bool
	start    sync.Once
	opened   chan struct{} // closed once the server has taken, refused or withheld it
	settle   func()        // closes opened
	ended    chan struct{} // closed once err is set
	err      error
}

// listen opens the link's standalone stream once, and again when the server
// ends it. It returns nil for a link that has no such stream.
func (l *link) listen() *standalone {
	conn, isHTTP := l.conn.(*wire.Streamable)
	if !isHTTP || l.IsModern() {
		return nil
	}
	stream := &l.standalone
	stream.isWanted.Store(true)
	stream.start.Do(func() {
		stream.opened, stream.ended = make(chan struct{}), make(chan struct{})
		stream.settle = sync.OnceFunc(func() { close(stream.opened) })
		go func() {
			defer close(stream.ended)
			for {
				ended, err := conn.Standalone()
				stream.settle()
				if err != nil {
					stream.err = err
					return
				}
				<-ended
			}
		}()
	})
	return stream
}

// Listen opens, without waiting, the stream on which a legacy HTTP server sends
// what belongs to no request.
func (s *Session) Listen() { s.link.Load().listen() }

// awaitStream tells a withheld stream from a far or busy server by a ping, which
// is slow only with the second.
func (s *Session) awaitStream(ctx context.Context) {
	l := s.link.Load()
	stream := l.listen()
	if stream == nil {
		return
	}
	late := time.AfterFunc(streamWait, func() {
		pinging, cancel := context.WithTimeout(context.Background(), pingWait)
		defer cancel()
		_, _ = l.start(pinging, "ping", rawjson.Object{}.JSON()).wait(pinging)
		time.AfterFunc(streamWait, stream.settle)
	})
	defer late.Stop()
	select {
	case <-stream.opened:
	case <-ctx.Done():
	}
}

// prepare makes the server tell v what its caller wants to hear.
func (s *Session) prepare(v *visit) {
	l := s.link.Load()
	switch {
	case v.ExpectsQuestions || v.WantsChanges || v.LogLevel != "" || len(s.server.Roots) > 0:
		s.awaitStream(v.ctx)
	case v.WantsProgress: // Some servers send that on the session's stream.
		s.Listen()
	case l.endpoint != nil:
		later := time.AfterFunc(quickCall, s.Listen)
		context.AfterFunc(v.ctx, func() { later.Stop() })
	}
	if _, isRelayed := l.conn.(greeter); v.WantsChanges && !isRelayed { // A relay follows them anyway.
		s.FollowLists(context.WithValue(context.WithoutCancel(v.ctx), visitKey{}, nil))
	}
	if v.LogLevel != "" && !l.IsModern() && l.Capability("logging").Exists() {
		s.SetLogLevel(v.ctx, v.LogLevel)
	}
}

// SetLogLevel makes a legacy server at least that verbose. Callers share it, so
// each filters for itself.
func (s *Session) SetLogLevel(ctx context.Context, level string) {
	l := s.link.Load()
	l.logging.Lock()
	defer l.logging.Unlock()
	if l.logLevel == "" || protocol.Severity(level) < protocol.Severity(l.logLevel) {
		if _, err := s.inquire(ctx, "logging/setLevel", rawjson.Object{}.With("level", level)); err == nil {
			l.logLevel = level
		}
	}
}

// FollowLists asks a modern server to tell of changes to its lists, until ctx
// or the link ends. A legacy one does so unasked.
func (s *Session) FollowLists(ctx context.Context) {
	l := s.link.Load()
	var filter rawjson.Object
	for _, kind := range schema.Kinds {
		if l.IsModern() && l.Capability(kind.String()+".listChanged").Bool() {
			filter = filter.With(kind.String()+"ListChanged", true)
		}
	}
	if filter == nil || !l.followed.CompareAndSwap(nil, &ctx) {
		return
	}
	select { // It must go out before any call that changes a list.
	case <-l.start(ctx, "subscriptions/listen", s.withMeta(l.Revision, rawjson.Object{}.With("notifications", filter.JSON()))).written:
	case <-time.After(streamWait):
	}
}
