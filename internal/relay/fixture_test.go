//go:build unix

package relay

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/config"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

const secret = "sk-0123456789abcdef"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(time.Minute):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

// shortTempDir leaves room for a socket's path, which t.TempDir does not.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/tmp", "relay")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// party is a server or a caller, whose messages a test reads and writes.
type party struct {
	t *testing.T
	mcp.Connection
	received chan jsonrpc.Message
}

func newParty(t *testing.T, connection mcp.Connection) *party {
	return &party{t, connection, make(chan jsonrpc.Message, 64)}
}

func (p *party) send(message jsonrpc.Message) {
	p.t.Helper()
	must(p.t, p.Write(p.t.Context(), message))
}

func (p *party) call(id, method, params string) {
	p.t.Helper()
	named, _ := jsonrpc.MakeID(id)
	p.send(&jsonrpc.Request{ID: named, Method: method, Params: json.RawMessage(params)})
}

func (p *party) answer(request *jsonrpc.Request, result string) {
	p.t.Helper()
	p.send(&jsonrpc.Response{ID: request.ID, Result: json.RawMessage(result)})
}

// wantRequest fails unless the next message is a request or a notification of this method.
func (p *party) wantRequest(method string) *jsonrpc.Request {
	p.t.Helper()
	message := receive(p.t, p.received)
	request, _ := message.(*jsonrpc.Request)
	if request == nil || request.Method != method {
		p.t.Fatalf("got %+v, want %s", message, method)
	}
	return request
}

// wantResponse fails unless the next message is this response. A failed one has no result.
func (p *party) wantResponse(id, result string) *jsonrpc.Response {
	p.t.Helper()
	message := receive(p.t, p.received)
	response, _ := message.(*jsonrpc.Response)
	if response == nil || wire.Key(response.ID) != id || string(response.Result) != result {
		p.t.Fatalf("got %+v, want the result %s for %s", message, result, id)
	}
	return response
}

// fixture is a relay in this process, on a real socket, with a legacy server
// that the test plays.
type fixture struct {
	t        *testing.T
	relay    *relay
	identity Identity
	ended    chan struct{} // closed once the relay has returned
	hasWork  atomic.Bool

	server     *party
	relaysEnd  net.Conn
	options    chan session.Options // what the relay opened its session with
	handshakes atomic.Int32
}

// useTempSocketDir gives the test a socket folder of its own.
func useTempSocketDir(t *testing.T) { t.Setenv("XDG_RUNTIME_DIR", shortTempDir(t)) }

func startRelay(t *testing.T) *fixture {
	useTempSocketDir(t)
	return startRelayFor(t, Identity{Server: "s", Config: "config.json", Variables: map[string]string{"KEY": secret}})
}

func startRelayFor(t *testing.T, identity Identity) *fixture {
	relaysEnd, serversEnd := net.Pipe()
	f := &fixture{
		t:         t,
		identity:  identity,
		ended:     make(chan struct{}),
		server:    newParty(t, wire.NewStream(serversEnd, serversEnd, io.Discard)),
		relaysEnd: relaysEnd,
		options:   make(chan session.Options, 1),
	}
	go f.readAsServer()

	dir, err := socketDir()
	must(t, err)
	socket := identity.socket(dir)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket, Net: "unix"})
	must(t, err)
	listener.SetUnlinkOnClose(false) // That is the relay's job.

	server := &config.Server{Name: identity.Server, Headers: map[string]string{"X-Key": secret}}
	spec := Spec{Server: server, Instance: "first"}
	hasWork := func(context.Context, Spec, *session.Session) bool { return f.hasWork.Load() }
	host := Host{Open: f.open, HasWork: hasWork, OnEnd: func(Spec, string) {}}
	ctx, end := context.WithCancel(t.Context())
	f.relay = newRelay(ctx, end, launchConfig{Identity: identity.hashed(), Socket: socket, Spec: spec}, host)
	go func() {
		defer close(f.ended)
		f.relay.run(listener)
	}()
	t.Cleanup(func() {
		receive(t, f.ended)
		_ = serversEnd.Close()
	})
	return f
}

func (f *fixture) open(ctx context.Context, spec Spec, options session.Options) (*session.Session, error) {
	f.options <- options
	options.Transport = f
	options.LastHandshake = protocol.Handshake{Revision: protocol.Legacy}
	options.AcceptsQuestions = true
	return session.Open(ctx, spec.Server, options)
}

// Connect makes the fixture the transport to its server.
func (f *fixture) Connect(context.Context) (mcp.Connection, error) {
	return wire.NewStream(f.relaysEnd, f.relaysEnd, io.Discard), nil
}

// readAsServer makes the handshake, and leaves all else to the test.
func (f *fixture) readAsServer() {
	defer close(f.server.received)
	for {
		message, err := f.server.Read(context.Background())
		if err != nil {
			return
		}
		request, _ := message.(*jsonrpc.Request)
		switch {
		case request != nil && request.Method == "initialize":
			f.handshakes.Add(1)
			result := json.RawMessage(`{"protocolVersion":"` + protocol.Legacy + `","capabilities":{"tools":{}}}`)
			_ = f.server.Write(context.Background(), &jsonrpc.Response{ID: request.ID, Result: result})
		case request != nil && request.Method == "notifications/initialized":
		default:
			f.server.received <- message
		}
	}
}

// attached is a caller that the relay has told of its handshake.
type attached struct {
	*party
	conn *conn
}

func (f *fixture) attach(transport Transport) attached {
	f.t.Helper()
	transport.Identity = f.identity
	connection, err := transport.Connect(f.t.Context())
	must(f.t, err)
	c := attached{newParty(f.t, connection), connection.(*conn)}
	f.t.Cleanup(func() { _ = c.conn.raw.Close() })
	go func() {
		for {
			message, err := connection.Read(context.Background())
			if err != nil {
				return
			}
			c.received <- message
		}
	}()
	_, _, err = c.conn.AwaitReady(f.t.Context())
	must(f.t, err)
	return c
}

// callTool makes one whole call, which is a reason to keep the server.
func (f *fixture) callTool(c attached) {
	f.t.Helper()
	c.call("call", "tools/call", `{"name":"t"}`)
	f.server.answer(f.server.wantRequest("tools/call"), "{}")
	c.wantResponse("call", "{}")
}

// detach returns once the relay has seen the caller leave.
func (f *fixture) detach(c attached) {
	f.t.Helper()
	must(f.t, c.conn.raw.CloseWrite())
	receive(f.t, c.conn.ended)
}

func (f *fixture) isEnding() bool { return f.relay.ctx.Err() != nil }
