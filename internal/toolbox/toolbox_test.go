package toolbox

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/address"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/testing/home"
)

// testServer is an MCP server on loopback, with the tools "look", which is read-only, and "change".
type testServer struct {
	*mcp.Server
	entry        *config.Server
	calls, lists atomic.Int32
	// listGate, if set, is sent a value when a list is asked for, and must then give one for the list to go on.
	listGate atomic.Pointer[chan struct{}]
}

func newTestServer(t *testing.T, keys string) *testServer {
	home.Isolate(t)
	// Without listChanged, a client learns of a new tool only by asking.
	options := &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	s := &testServer{Server: mcp.NewServer(&mcp.Implementation{Name: "test"}, options)}
	s.add("look", true)
	s.add("change", false)
	s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "tools/list" {
				s.lists.Add(1)
				if gate := s.listGate.Load(); gate != nil {
					*gate <- struct{}{}
					<-*gate
				}
			}
			return next(ctx, method, request)
		}
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.Server }, nil))
	t.Cleanup(web.Close)
	var err error
	if s.entry, err = config.Parse("s", rawjson.Members([]byte(keys)).With("url", web.URL).JSON()); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *testServer) add(name string, isReadOnly bool) {
	tool := &mcp.Tool{
		Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: isReadOnly},
		InputSchema: json.RawMessage(`{"type":"object","properties":{"count":{"type":"integer"}}}`),
	}
	s.AddTool(tool, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.calls.Add(1)
		text := name + " " + string(request.Params.Arguments)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
	})
}

func (s *testServer) shared(t *testing.T, options Options) *Shared {
	box := NewShared(hub.Single(s.entry, hub.Options{Direct: true}), options)
	t.Cleanup(box.Close)
	return box
}

// call returns the result's text, or the error's code.
func call(t *testing.T, box *Shared, tool, arguments string) string {
	answer, err := box.Call(t.Context(), schema.Tools, address.Address{Server: "s", Tool: tool}, []byte(arguments))
	if err != nil {
		return string(fault.From(err).Code)
	}
	return rawjson.Get(answer, "content.0.text").Str
}

func TestWhatIsRefusedIsNeverSent(t *testing.T) {
	for _, test := range []struct {
		keys                  string
		policy                Policy
		tool, arguments, want string
	}{
		{`{"disabledTools":["change"]}`, Policy{}, "Change", `{}`, "TOOL_DISABLED"},
		{`{"disabledTools":["change"],"aliases":{"set":"change"}}`, Policy{}, "set", `{}`, "TOOL_DISABLED"},
		{`{"allowedTools":[]}`, Policy{}, "look", `{}`, "TOOL_DISABLED"},
		{`{}`, Policy{ReadOnly: true}, "change", `{}`, "TOOL_DISABLED"},
		{`{}`, Policy{}, "look", `{"count":"1"}`, "INVALID_ARGUMENTS"},
		{`{}`, Policy{}, "look", `[]`, "INVALID_JSON_ARGUMENTS"},
		{`{}`, Policy{}, "lok", `{}`, "TOOL_NOT_FOUND"},
	} {
		server := newTestServer(t, test.keys)
		got := call(t, server.shared(t, Options{Policy: test.policy}), test.tool, test.arguments)
		if got != test.want || server.calls.Load() > 0 {
			t.Errorf("%+v: got %s, after %d calls", test, got, server.calls.Load())
		}
	}
}

func TestAHiddenToolIsCalledByItsAliasAndFlags(t *testing.T) {
	server := newTestServer(t, `{"hide":["look"],"aliases":{"peek":"look"},"flags":{"look":{"n":"count"}}}`)
	box := server.shared(t, Options{})
	listed, _ := box.Survey(t.Context(), hub.PoolSurvey{Servers: box.Names(), MaxWait: time.Minute})
	if len(listed) != 1 || !slices.Equal(schema.Names(listed[0].Tools), []string{"change", "peek"}) {
		t.Errorf("it lists %v", listed)
	}
	if got := call(t, box, "peek", `{"n":1}`); got != `look {"count":1}` {
		t.Errorf("got %s", got)
	}
}

func TestOnlyWhatMayWriteNeedsApproval(t *testing.T) {
	server := newTestServer(t, `{}`)
	box := server.shared(t, Options{Approve: func(_ context.Context, call *Call) error {
		return fault.New(fault.Code("REFUSED_"+call.Address()), "no")
	}})
	got := call(t, box, "look", `{}`) + ", " + call(t, box, "change", `{}`)
	if got != "look {}, REFUSED_s/change" || server.calls.Load() != 1 {
		t.Errorf("got %s, after %d calls", got, server.calls.Load())
	}
}

func TestTheServerIsAskedBeforeARefusal(t *testing.T) {
	server := newTestServer(t, `{}`)
	find := func(name string, isOffline bool) error {
		box := New(hub.Single(server.entry, hub.Options{Direct: true}), Options{})
		defer box.Close(t.Context())
		if isOffline {
			box = box.Offline()
		}
		found, _ := box.Server("s")
		show := func(Match) (hub.Need, error) { return hub.ToShow, nil }
		return found.Resolve(t.Context(), Named(schema.Tools, name), show)
	}
	if err := find("look", false); err != nil {
		t.Fatal(err)
	}
	server.add("new", false)
	if err := find("new", true); !fault.Is(err, fault.ToolNotFound) || server.lists.Load() != 1 {
		t.Errorf("offline it got %v, after %d lists", err, server.lists.Load())
	}
	if err := find("new", false); err != nil || server.lists.Load() != 2 {
		t.Errorf("online it got %v, after %d lists", err, server.lists.Load())
	}
}

func TestACallDoesNotWaitForAnotherCallersList(t *testing.T) {
	server := newTestServer(t, `{}`)
	box := server.shared(t, Options{})
	call(t, box, "look", `{}`)
	held, release, _ := box.Acquire("s")
	defer release()

	gate, listed := make(chan struct{}), make(chan error)
	server.listGate.Store(&gate)
	go func() {
		_, err := held.hub.Lists.Fetch(t.Context(), schema.Tools)
		listed <- err
	}()
	<-gate
	got := call(t, box, "look", `{}`) // The list ends only after this.
	gate <- struct{}{}
	if err := <-listed; got != "look {}" || err != nil {
		t.Errorf("the call got %s, and the list %v", got, err)
	}
}

func TestOpenCallsAreBounded(t *testing.T) {
	box := newTestServer(t, `{}`).shared(t, Options{})
	for range MaxCalls - 1 {
		_, release, _ := box.Acquire("s")
		defer release()
	}
	_, releaseLast, _ := box.Acquire("s")
	full := call(t, box, "look", `{}`)
	releaseLast()
	if got := full + ", " + call(t, box, "look", `{}`); got != "TOO_LARGE, look {}" {
		t.Errorf("got %s", got)
	}
}
