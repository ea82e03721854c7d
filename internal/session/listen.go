package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

const (
	// streamWait is how far the standalone stream may lag behind other requests
	// before a call goes without it. Some servers withhold its headers.
	streamWait = 250 * time.Millisecond
	// pingTimeout bounds the ping that measures that lag.
	pingTimeout = 10 * time.Second
	// listenDelay is how long a call runs before that stream is ready for it,
	// so that a quick call stays one HTTP request.
	listenDelay = time.Second
)

// standaloneStream is the GET stream of a legacy HTTP session, on which the
// server sends what belongs to no request.
type standaloneStream struct {
	isWanted  atomic.Bool
	start     sync.Once
	ready     chan struct{} // closed once the server has taken, refused or withheld it
	markReady func()        // closes ready
	ended     chan struct{} // closed once err is set
	err       error
}

// listen opens the connection's standalone stream once, and again when the server
// ends it. It returns nil for a connection that has no such stream.
func (c *connection) listen() *standaloneStream {
	streamable, ok := c.transport.(*wire.Streamable)
	if !ok || c.IsModern() {
		return nil
	}
	stream := &c.standalone
	stream.isWanted.Store(true)
	stream.start.Do(func() {
		stream.ready, stream.ended = make(chan struct{}), make(chan struct{})
		stream.markReady = sync.OnceFunc(func() { close(stream.ready) })
		go func() {
			defer close(stream.ended)
			for isReopened := false; ; isReopened = true {
				ended, err := streamable.Standalone()
				stream.markReady()
				if err != nil {
					stream.err = err
					return
				}
				if isReopened {
					c.reportMissedChanges()
				}
				<-ended
			}
		}()
	})
	return stream
}

// Listen opens the standalone stream of a legacy HTTP session, without waiting for it.
func (s *Session) Listen() { s.current.Load().listen() }

// awaitStream opens the standalone stream, if there is one, and waits for it. A
// late stream may be withheld, or the server may be slow. So it sends a ping,
// and stops waiting soon after that is answered.
func (s *Session) awaitStream(ctx context.Context) {
	conn := s.current.Load()
	stream := conn.listen()
	if stream == nil {
		return
	}
	late := time.AfterFunc(streamWait, func() {
		pinging, cancel := context.WithTimeout(context.Background(), pingTimeout)
		defer cancel()
		_, _ = conn.start(pinging, "ping", rawjson.Object{}.JSON()).wait(pinging)
		time.AfterFunc(streamWait, stream.markReady)
	})
	defer late.Stop()
	select {
	case <-stream.ready:
	case <-ctx.Done():
	}
}

// enableNotifications makes the server send what the caller of a call asks for.
func (s *Session) enableNotifications(call *activeCall) {
	conn := s.current.Load()
	needsStream := call.ExpectsQuestions || call.WantsChanges || call.LogLevel != "" || len(s.server.Roots) > 0
	switch {
	case needsStream:
		s.awaitStream(call.ctx)
	case call.WantsProgress: // Some servers send progress on the standalone stream.
		s.Listen()
	case conn.isStreamable():
		later := time.AfterFunc(listenDelay, s.Listen)
		context.AfterFunc(call.ctx, func() { later.Stop() })
	}
	if call.WantsChanges && !conn.isRelayed() { // A relay follows the lists anyway.
		// The subscription outlives the call, so it is no part of it.
		s.FollowLists(context.WithValue(context.WithoutCancel(call.ctx), activeCallKey{}, nil))
	}
	if call.LogLevel != "" && !conn.IsModern() && conn.Capability("logging").Exists() {
		s.SetLogLevel(call.ctx, call.LogLevel)
	}
}

// SetLogLevel makes a legacy server at least that verbose. Callers share the
// level, so each must filter the messages for itself.
func (s *Session) SetLogLevel(ctx context.Context, level string) {
	conn := s.current.Load()
	conn.logLevelMu.Lock()
	defer conn.logLevelMu.Unlock()
	if conn.logLevel == "" || protocol.Severity(level) < protocol.Severity(conn.logLevel) {
		if _, err := s.quickRequest(ctx, "logging/setLevel", rawjson.Object{}.With("level", level)); err == nil {
			conn.logLevel = level
		}
	}
}
