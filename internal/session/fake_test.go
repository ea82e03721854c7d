package session

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

// hangLimit ends a test that would otherwise wait for ever.
const hangLimit = 20 * time.Second

// A handler returns the JSON of a request's result, or an error. With errHangUp
// the server drops the connection instead of answering.
type handler func(*fakeRequest) (string, error)

var errHangUp = io.ErrClosedPipe

func returning(result string) handler {
	return func(*fakeRequest) (string, error) { return result, nil }
}

// fakeServer is an MCP server in raw JSON-RPC. It is both an mcp.Transport, which
// behaves like stdio, and an http.Handler for streamable HTTP.
type fakeServer struct {
	// handlers has the handler of each method. Change it only before connecting.
	handlers map[string]handler
	// onHTTP may answer an HTTP request itself, and then returns true.
	onHTTP func(w http.ResponseWriter, method string) bool

	connects    atomic.Int64 // calls of Connect
	openConns   atomic.Int64 // pipes and TCP connections
	openStreams atomic.Int64 // HTTP responses that have not ended
	sessionID   atomic.Int64 // the only HTTP session that the server knows
	lastID      atomic.Int64 // of the server's own requests
	answers     sync.Map     // the id of such a request → chan *jsonrpc.Response

	mu       sync.Mutex
	received []*jsonrpc.Request
}

// newFakeServer returns a server that speaks one revision, and runs any tool.
func newFakeServer(revision, capabilities string) *fakeServer {
	f := &fakeServer{handlers: map[string]handler{"tools/call": returning(`{"content":[]}`)}}
	capabilities = `"capabilities":` + cmp.Or(capabilities, "{}")
	if revision == protocol.Modern {
		f.handlers["server/discover"] = returning(`{"supportedVersions":["` + revision + `"],` + capabilities + `}`)
	} else {
		f.handlers["initialize"] = returning(`{"protocolVersion":"` + revision + `",` + capabilities + `}`)
		f.handlers["ping"] = returning(`{}`)
	}
	return f
}

// fakeRequest is a request as its handler sees it.
type fakeRequest struct {
	// ctx ends with the request's connection or stream.
	ctx    context.Context
	params gjson.Result
	server *fakeServer
	send   func(jsonrpc.Message)
}

func (r *fakeRequest) notify(method, params string) {
	r.send(&jsonrpc.Request{Method: method, Params: json.RawMessage(params)})
}

// sendQuestion sends a request to the client, and returns where its response will come.
func (r *fakeRequest) sendQuestion(method, params string) <-chan *jsonrpc.Response {
	id, _ := jsonrpc.MakeID(float64(r.server.lastID.Add(1)))
	answer := make(chan *jsonrpc.Response, 1)
	r.server.answers.Store(wire.Key(id), answer)
	r.send(&jsonrpc.Request{ID: id, Method: method, Params: json.RawMessage(params)})
	return answer
}

// ask sends a request to the client, and waits for the response.
func (r *fakeRequest) ask(method, params string) *jsonrpc.Response {
	select {
	case response := <-r.sendQuestion(method, params):
		return response
	case <-r.ctx.Done():
		return &jsonrpc.Response{Error: r.ctx.Err()}
	}
}

// take records a message. It returns the message if that needs a response.
func (f *fakeServer) take(message jsonrpc.Message) *jsonrpc.Request {
	if response, ok := message.(*jsonrpc.Response); ok {
		if answer, found := f.answers.LoadAndDelete(wire.Key(response.ID)); found {
			answer.(chan *jsonrpc.Response) <- response
		}
		return nil
	}
	request := message.(*jsonrpc.Request)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.received = append(f.received, request)
	if !request.IsCall() {
		return nil
	}
	return request
}

// respond runs a request's handler, and reports whether the connection stays.
func (f *fakeServer) respond(ctx context.Context, request *jsonrpc.Request, send func(jsonrpc.Message)) bool {
	result, err := "", error(&jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "no such method"})
	if handle := f.handlers[request.Method]; handle != nil {
		result, err = handle(&fakeRequest{ctx, rawjson.Parse(request.Params), f, send})
	}
	if err == errHangUp { //nolint:errorlint // Handlers return it as it is.
		return false
	}
	send(&jsonrpc.Response{ID: request.ID, Result: json.RawMessage(result), Error: err})
	return true
}

// requests returns the requests and notifications of one method that the server took.
func (f *fakeServer) requests(method string) (found []*jsonrpc.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, request := range f.received {
		if request.Method == method {
			found = append(found, request)
		}
	}
	return found
}

func (f *fakeServer) count(method string) int { return len(f.requests(method)) }

// methods returns the methods of all that the server took, in order.
func (f *fakeServer) methods() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var methods []string
	for _, request := range f.received {
		methods = append(methods, request.Method)
	}
	return strings.Join(methods, " ")
}

func (f *fakeServer) Connect(context.Context) (mcp.Connection, error) {
	clientEnd, serverEnd := net.Pipe()
	f.connects.Add(1)
	f.openConns.Add(1)
	go f.serveStream(wire.NewStream(serverEnd, serverEnd, io.Discard))
	return wire.NewStream(clientEnd, clientEnd, io.Discard), nil
}

func (f *fakeServer) serveStream(stream *wire.Stream) {
	defer f.openConns.Add(-1)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	send := func(message jsonrpc.Message) { _ = stream.Write(ctx, message) }
	for {
		message, err := stream.Read(ctx)
		if err != nil {
			return
		}
		if request := f.take(message); request != nil {
			go func() {
				if !f.respond(ctx, request, send) {
					_ = stream.Close()
				}
			}()
		}
	}
}

// forgetSession makes the server answer 404 to the HTTP session that it gave out.
func (f *fakeServer) forgetSession() { f.sessionID.Add(1) }

func (f *fakeServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.openStreams.Add(1)
	defer f.openStreams.Add(-1)
	body, _ := io.ReadAll(r.Body)
	method := cmp.Or(rawjson.Get(body, "method").Str, r.Method)
	if f.onHTTP != nil && f.onHTTP(w, method) {
		return
	}
	if id := r.Header.Get(protocol.SessionHeader); id != "" && id != fmt.Sprint(f.sessionID.Load()) {
		http.Error(w, "unknown session", http.StatusNotFound)
		return
	}
	switch method {
	case http.MethodDelete:
		f.take(&jsonrpc.Request{Method: method})
		return
	case http.MethodGet:
		startEventStream(w)
		<-r.Context().Done()
		return
	case "initialize":
		w.Header().Set(protocol.SessionHeader, fmt.Sprint(f.sessionID.Add(1)))
	}
	request := f.take(wire.Decode(body)[0])
	if request == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if !f.respond(r.Context(), request, startEventStream(w)) {
		panic(http.ErrAbortHandler)
	}
}

func startEventStream(w http.ResponseWriter) (send func(jsonrpc.Message)) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.(http.Flusher).Flush()
	return func(message jsonrpc.Message) {
		event := bufio.NewWriter(w)
		fmt.Fprint(event, "data: ")
		wire.EncodeLine(event, message)
		fmt.Fprint(event, "\n")
		_ = event.Flush()
		w.(http.Flusher).Flush()
	}
}

// listen serves HTTP on a loopback port, and returns the entry for it.
func listen(t *testing.T, handler http.Handler, openConns *atomic.Int64) *config.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			openConns.Add(1)
		case http.StateClosed:
			openConns.Add(-1)
		}
	}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	entry := newEntry()
	entry.URL = server.URL
	return entry
}

func (f *fakeServer) listen(t *testing.T) *config.Server { return listen(t, f, &f.openConns) }

func newEntry() *config.Server {
	entry := config.NewServer("fake")
	entry.Timeout, entry.StartTimeout = hangLimit, hangLimit
	return entry
}

// open returns a session that is closed when the test ends.
func open(t *testing.T, entry *config.Server, options Options) *Session {
	t.Helper()
	s, err := Open(t.Context(), entry, options)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func (f *fakeServer) openStream(t *testing.T) *Session {
	t.Helper()
	return open(t, newEntry(), Options{Transport: f, AcceptsQuestions: true})
}

func (f *fakeServer) openHTTP(t *testing.T) *Session {
	t.Helper()
	return open(t, f.listen(t), Options{AcceptsQuestions: true})
}

// call calls the tool of that name, without arguments.
func call(ctx context.Context, s *Session, name string) (string, error) {
	result, err := s.Call(ctx, schema.NewTool(rawjson.Object{}.With("name", name).JSON()), json.RawMessage("{}"))
	return string(result), err
}

type outcome struct {
	result string
	err    error
}

func callInBackground(ctx context.Context, s *Session, name string) <-chan outcome {
	done := make(chan outcome, 1)
	go func() {
		result, err := call(ctx, s, name)
		done <- outcome{result, err}
	}()
	return done
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// wantFault returns err as a fault, which must have that code and a part of its message.
func wantFault(t *testing.T, err error, code fault.Code, part string) fault.Error {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %#v, want %s with %q", err, code, part)
	}
	return *fault.From(err)
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(hangLimit); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
