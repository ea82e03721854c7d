// Package session speaks MCP to one server, in any revision, and keeps every
// result as the JSON that the server sent.
package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/config"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// Options are the settings of a session that are not in the server's entry.
// All are optional.
type Options struct {
	// Transport replaces the server's command or URL.
	Transport mcp.Transport
	// LastHandshake is how the last connection to this server went, so that what
	// worked is tried first.
	LastHandshake protocol.Handshake
	Retry         Retry
	// Resume is an HTTP session of an earlier command, to carry on with.
	Resume *protocol.Handshake
	// OnRenew is told of a session that replaces one the server forgot.
	OnRenew func(protocol.Handshake)
	Signer  wire.Signer
	// AcceptsQuestions offers elicitation and sampling, which callers then answer.
	AcceptsQuestions bool
	// IsAlone reports whether no other process has a call in this session. Nil means none has.
	IsAlone func() bool
	// Notify gets the server's notifications, in order. It must not block.
	Notify func(*jsonrpc.Request)
	// Debug gets each step, and each line of the server's stderr, unredacted.
	Debug func(format string, args ...any)
	// Stderr gets the server's stderr.
	Stderr io.Writer
	// StderrLine, if set, gets each line of the server's stderr in place of Debug.
	StderrLine func(line string)
}

// Retry governs connecting. The delay doubles each time.
type Retry struct {
	Times int
	Delay time.Duration
}

// DefaultRetry rides out a restart in under a second.
var DefaultRetry = Retry{Times: 3, Delay: 100 * time.Millisecond}

// Session is a connection to one server. It is safe for concurrent use.
type Session struct {
	server  *config.Server
	options Options

	link     atomic.Pointer[link]
	renewing sync.Mutex
	visits   visits

	// mu guards inUse, the replacing of link and the closing of closed.
	mu sync.Mutex
	// inUse counts the requests in flight on each link that has any.
	inUse  map[*link]int
	closed chan struct{}
}

// link is one connection with its handshake. Renewing a session replaces it.
type link struct {
	*peer
	protocol.Handshake
	endpoint *wire.Endpoint // nil unless the transport is streamable HTTP
	// inherited is set if an earlier command used the link's session, which
	// may have ended since.
	inherited bool

	standalone standalone
	followed   atomic.Pointer[context.Context]
	logging    sync.Mutex // guards logLevel
	logLevel   string
}

// Open connects to a server, within its StartTimeout.
func Open(ctx context.Context, server *config.Server, options Options) (*Session, error) {
	s := &Session{server: server, options: options, visits: visits{open: map[*visit]bool{}}, inUse: map[*link]int{}, closed: make(chan struct{})}
	connect := s.connect
	if options.Resume != nil {
		connect = s.resume
	}
	connected, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	s.link.Store(connected)
	return s, nil
}

// Handshake returns what connecting found out.
func (s *Session) Handshake() protocol.Handshake { return s.link.Load().Handshake }

// Close ends the session, and the server too if it is our subprocess.
func (s *Session) Close() { s.shutDown().close() }

// Detach is Close, but leaves an HTTP session open for a later command.
func (s *Session) Detach() { _ = s.shutDown().conn.Close() }

// IsReused reports whether an earlier command has used this session.
func (s *Session) IsReused() bool { return s.link.Load().inherited }

// Broken is closed once the connection has ended.
func (s *Session) Broken() <-chan struct{} {
	current := s.link.Load()
	if current.endpoint != nil { // Streamable HTTP has no connection to lose, and a renewal is no end.
		return s.closed
	}
	return current.broken
}

// IsBroken reports whether the connection has ended.
func (s *Session) IsBroken() bool { return isClosed(s.Broken()) }

// PID returns the id of the server's process, or 0 if it is not ours.
func (s *Session) PID() int {
	if process, ok := s.link.Load().conn.(*wire.Process); ok {
		return process.PID()
	}
	return 0
}

func (l *link) close() {
	if l.endpoint != nil {
		l.endpoint.EndSession()
	}
	_ = l.conn.Close()
}

// request sends one request. It is sent a second time only if the first
// provably did not run, because its session was gone.
func (s *Session) request(ctx context.Context, method string, params rawjson.Object) (json.RawMessage, error) {
	current := s.acquire()
	result, err := s.exchange(ctx, current, method, s.withMeta(current.Revision, params))
	s.release(current)
	// A task ends with its session, and a new one may use its id for another.
	if err == nil || ctx.Err() != nil || !current.mayBeGone(err) || strings.HasPrefix(method, "tasks/") {
		return result, err
	}
	if err := s.renew(ctx, current); err != nil {
		return nil, wire.Unsent{Err: err}
	}
	fresh := s.acquire()
	defer s.release(fresh)
	if current.IsModern() && fresh.IsModern() && !wire.IsUnsent(err) {
		return nil, err // There was no session to lose: it is the request that was refused.
	}
	return s.exchange(ctx, fresh, method, s.withMeta(fresh.Revision, params))
}

func (l *link) mayBeGone(err error) bool {
	if unsent, _ := errors.AsType[wire.Unsent](err); unsent.IsFinal {
		return false
	}
	return l.SessionID != "" && wire.HasStatus(err, http.StatusNotFound) || wire.IsUnsent(err) && (l.inherited || l.endpoint == nil && !wire.IsLocal(l.conn)) ||
		l.inherited && wire.HasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed)
}

func (s *Session) exchange(ctx context.Context, l *link, method string, params json.RawMessage) (json.RawMessage, error) {
	if ctx.Err() != nil {
		return nil, wire.Unsent{Err: context.Cause(ctx)}
	}
	if l.isBroken() {
		return nil, wire.Unsent{Err: l.cause}
	}
	if l.endpoint != nil && l.IsModern() {
		ctx = wire.WithHeaders(ctx, NameHeader(method, params))
	}
	started := time.Now()
	request := l.start(ctx, method, params)
	defer l.forget(request.id)
	result, err := request.wait(ctx)
	s.debugf("%s: sent %d bytes, got %d in %v", method, len(params), len(result), time.Since(started).Round(time.Microsecond))
	// Over modern HTTP, closing the stream is the cancellation.
	if err != nil && ctx.Err() != nil && (l.endpoint == nil || !l.IsModern()) {
		request.cancel()
	}
	if err == nil && l.IsModern() {
		if kind := rawjson.Get(result, "resultType").String(); !slices.Contains([]string{"", "complete", "input_required", "task"}, kind) {
			return nil, fmt.Errorf("the answer has the unknown resultType %.40q", kind)
		}
	}
	return result, err
}
