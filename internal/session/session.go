// Package session speaks MCP to one server, in any revision, and keeps every
// result as the JSON that the server sent.
//
// The revisions fall into two eras. A legacy server starts with initialize, and
// sends its questions as requests of its own. A modern server (2026-07-28 and
// later) needs no session, and puts its questions in a result.
package session

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/config"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/schema"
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
	// Cookies go with Resume.
	Cookies *wire.CookieJar
	// OnRenew is called when a new session has replaced one that the server forgot.
	OnRenew func(protocol.Handshake, *wire.CookieJar)
	// Admit is asked each time before a tool, a prompt or a resource is requested, with the instance of the
	// server that would get the request. An error keeps it from being sent.
	Admit  func(instance string, tool schema.Tool) error
	Signer wire.Signer
	// AcceptsQuestions offers elicitation and sampling, which callers then answer.
	AcceptsQuestions bool
	// IsAlone reports whether no other process has a call in this session. If it
	// is nil, none has.
	IsAlone func() bool
	// Notify gets the server's notifications, in order. It must not block.
	Notify func(*jsonrpc.Request)
	// Warn gets what the user should know while a server starts. It is masked, and on one line.
	Warn func(message string)
	// Debug gets each step, and each line of the server's stderr, unredacted.
	Debug func(format string, args ...any)
	// Trace gets a masked line for each message and HTTP exchange. A relay's Transport has a trace of its own.
	Trace func(line string)
	// Stderr gets the server's stderr.
	Stderr io.Writer
	// StderrLine, if set, gets each line of the server's stderr in place of Debug.
	StderrLine func(line string)
}

// Retry says how often connecting is tried again. The delay doubles each time.
type Retry struct {
	Times int
	Delay time.Duration
}

// DefaultRetry outlasts a quick restart of the server, and gives up in under a second.
var DefaultRetry = Retry{Times: 3, Delay: 100 * time.Millisecond}

// Session is the conversation with one server. If the server loses it, the next
// request connects again. It is safe for concurrent use.
type Session struct {
	server  *config.Server
	options Options
	calls   activeCalls
	trace   *wire.Trace
	// newestCookies and replacedCookies are masked like those of the current connection.
	newestCookies, replacedCookies atomic.Pointer[wire.CookieJar]

	current  atomic.Pointer[connection]
	renewing sync.Mutex

	// mu guards inUse. It is also held to replace current and to close closed.
	mu sync.Mutex
	// inUse counts the requests in flight on each connection that has any.
	inUse  map[*connection]int
	closed chan struct{}
}

// Open connects to a server, within its StartTimeout.
func Open(ctx context.Context, server *config.Server, options Options) (*Session, error) {
	if options.Transport == nil { // A relay or an adapter gets the secrets itself.
		var err error
		if server, err = server.WithSecrets(ctx); err != nil {
			return nil, err
		}
	}
	s := &Session{
		server:  server,
		options: options,
		calls:   activeCalls{open: map[*activeCall]bool{}},
		inUse:   map[*connection]int{},
		closed:  make(chan struct{}),
	}
	s.trace = wire.NewTrace(options.Trace, s.Redact)
	connect := s.connect
	if options.Resume != nil {
		connect = s.resume
	}
	conn, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	s.current.Store(conn)
	return s, nil
}

// Handshake returns what connecting found out.
func (s *Session) Handshake() protocol.Handshake { return s.current.Load().Handshake }

// Cookies returns those of an HTTP session, and else nil.
func (s *Session) Cookies() *wire.CookieJar { return s.current.Load().cookies }

// StopTrace ends the lines for Options.Trace.
func (s *Session) StopTrace() { s.trace.Stop() }

// Close ends the session, and the server too if it is our subprocess.
func (s *Session) Close() { s.shutDown().close() }

// Detach is Close, but leaves an HTTP session open for a later command.
func (s *Session) Detach() { s.shutDown().detach() }

// IsReused reports whether an earlier command has used this session.
func (s *Session) IsReused() bool { return s.current.Load().isReused }

// Broken returns a channel that is closed once the connection has ended.
func (s *Session) Broken() <-chan struct{} {
	conn := s.current.Load()
	if conn.isStreamable() { // It has no connection to lose, and a renewal is no end.
		return s.closed
	}
	return conn.broken
}

// IsBroken reports whether the connection has ended.
func (s *Session) IsBroken() bool { return isClosed(s.Broken()) }

// PID returns the id of the server's process, or 0 if it is not ours.
func (s *Session) PID() int {
	if process, ok := s.current.Load().transport.(*wire.Process); ok {
		return process.PID()
	}
	return 0
}

// Noise returns what the server's process has printed on stdout besides messages, with secrets masked.
func (s *Session) Noise() string {
	if process, ok := s.current.Load().transport.(*wire.Process); ok {
		return s.Redact(process.Noise())
	}
	return ""
}

func isClosed(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}
