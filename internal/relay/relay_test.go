//go:build unix

package relay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

func TestCallersShareOneSession(t *testing.T) {
	f := startRelay(t)
	first := f.attach(Transport{})
	first.call("same", "tools/call", `{"name":"a"}`)
	a := f.server.wantRequest("tools/call")
	second := f.attach(Transport{})
	second.call("same", "tools/call", `{"name":"b"}`)
	b := f.server.wantRequest("tools/call")

	f.server.answer(b, `{"for":"b"}`)
	f.server.answer(a, `{"for":"a"}`)
	first.wantResponse("same", `{"for":"a"}`)
	second.wantResponse("same", `{"for":"b"}`)
	if n := f.handshakes.Load(); n != 1 {
		t.Errorf("the server had %d handshakes", n)
	}
	if !first.conn.fresh || second.conn.fresh {
		t.Errorf("the server was fresh for the first: %t, and the second: %t", first.conn.fresh, second.conn.fresh)
	}
	if id := second.conn.handshake.SessionID; id != "first" {
		t.Errorf("the session's id is %q, want the instance's", id)
	}
}

func TestARequestIsCancelledAtTheServer(t *testing.T) {
	ways := map[string]func(attached){
		"by notification": func(c attached) {
			c.send(notification("notifications/cancelled", json.RawMessage(`{"requestId":"1"}`)))
		},
		"by leaving": func(c attached) { _ = c.Close() },
	}
	for name, cancel := range ways {
		t.Run(name, func(t *testing.T) {
			f := startRelay(t)
			other := f.attach(Transport{})
			other.call("1", "tools/call", `{"name":"other"}`)
			unaffected := f.server.wantRequest("tools/call")
			c := f.attach(Transport{})
			c.call("1", "tools/call", `{"name":"t"}`)
			request := f.server.wantRequest("tools/call")

			cancel(c)
			if id := wire.CancelledID(f.server.wantRequest("notifications/cancelled")); id != request.ID {
				t.Errorf("%v was cancelled, want %v", id, request.ID)
			}
			f.server.answer(unaffected, "{}")
			other.wantResponse("1", "{}")
		})
	}
}

func TestACallerThatDoesNotReadHoldsUpNobody(t *testing.T) {
	f := startRelay(t)
	other := f.attach(Transport{})
	connection, err := (&Transport{Identity: f.identity}).Connect(t.Context())
	must(t, err)
	defer connection.(*conn).raw.Close()
	newParty(t, connection).call("1", "tools/call", `{"name":"large"}`)
	moreThanASocketHolds := `"` + strings.Repeat("a", 4<<20) + `"`
	f.server.answer(f.server.wantRequest("tools/call"), moreThanASocketHolds)

	for range 3 {
		f.server.send(notification("notifications/tools/list_changed", nil))
		other.wantRequest("notifications/tools/list_changed")
		f.callTool(other)
	}
}

func TestAQuestionIsAnsweredOrWithdrawn(t *testing.T) {
	f := startRelay(t)
	c := f.attach(Transport{})
	c.call("1", "tools/call", `{"name":"t"}`)
	f.server.wantRequest("tools/call")
	f.server.call("answered", session.Elicitation, "{}")
	c.answer(c.wantRequest(session.Elicitation), `{"action":"accept"}`)
	f.server.wantResponse("answered", `{"action":"accept"}`)

	f.server.call("left", session.Elicitation, "{}")
	c.wantRequest(session.Elicitation)
	f.detach(c)
	// The call's cancellation may come before the withdrawal, or after it.
	for range 2 {
		if response, ok := receive(t, f.server.received).(*jsonrpc.Response); ok {
			if wire.Key(response.ID) != "left" || string(response.Result) != `{"action":"cancel"}` {
				t.Errorf("the server got %s for %v", response.Result, response.ID)
			}
			return
		}
	}
	t.Error("the question was not withdrawn")
}

func TestCallersAreToldWhenTheServerEnds(t *testing.T) {
	f := startRelay(t)
	c := f.attach(Transport{})
	c.call("1", "tools/call", `{"name":"t"}`)
	f.server.wantRequest("tools/call")
	must(t, f.server.Close())
	if err := c.wantResponse("1", "").Error; err == nil || wire.IsUnsent(err) {
		t.Errorf("a call that the server had got failed with %v", err)
	}
	receive(t, f.ended)
}

func TestAnIdleRelayEnds(t *testing.T) {
	f := startRelay(t)
	c := f.attach(Transport{Idle: time.Millisecond})
	f.callTool(c)
	f.detach(c)
	receive(t, f.ended)
	if _, err := os.Lstat(f.relay.Socket); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("its socket is left: %v", err)
	}
	if message := receive(t, f.server.received); message != nil {
		t.Errorf("the server got %+v, want the end of its input", message)
	}
}

func TestACallerOrAJobOutlastsTheIdleTime(t *testing.T) {
	f := startRelay(t)
	c := f.attach(Transport{Idle: time.Hour})
	f.callTool(c)
	f.relay.endIfIdle()
	if f.isEnding() {
		t.Fatal("it ended with a caller attached")
	}
	f.hasWork.Store(true)
	f.detach(c)
	f.relay.endIfIdle()
	if f.isEnding() {
		t.Fatal("it ended with a job unfinished")
	}
	f.hasWork.Store(false)
	f.relay.endIfIdle()
	receive(t, f.ended)
}

func TestARelayThatWasOnlyListedEnds(t *testing.T) {
	f := startRelay(t)
	c := f.attach(Transport{Idle: time.Hour})
	c.call("1", "tools/list", "{}")
	f.server.answer(f.server.wantRequest("tools/list"), `{"tools":[]}`)
	c.wantResponse("1", `{"tools":[]}`)
	must(t, c.Close())
	receive(t, f.ended)

	if _, err := (&Transport{Identity: f.identity}).Connect(t.Context()); !errors.Is(err, ErrNoRelay) {
		t.Errorf("connecting without a spec gave %v", err)
	}
}

func onlyStatus(t *testing.T) Status {
	t.Helper()
	running := Running(t.Context())
	if len(running) != 1 {
		t.Fatalf("running: %+v", running)
	}
	return running[0]
}

func TestStatusLogAndStop(t *testing.T) {
	f := startRelay(t)
	c := f.attach(Transport{})
	f.callTool(c)
	if !onlyStatus(t).Busy {
		t.Error("it is not busy with a caller attached")
	}
	f.detach(c)
	status := onlyStatus(t)
	if status.Busy || status.Calls != 1 || status.RelayPID != os.Getpid() || !f.identity.IsOf(status) {
		t.Errorf("status: %+v", status)
	}

	_, _ = io.WriteString(receive(t, f.options).Stderr, "refused "+secret+"\n")
	log := status.Log()
	if !strings.HasPrefix(log, "refused ") || strings.Contains(log+fmt.Sprint(status), secret) {
		t.Errorf("log: %q, status: %+v", log, status)
	}

	status.Stop("the test is over")
	if last, _ := LastLog(f.identity.Config, f.identity.Server); last != log {
		t.Errorf("the last log is %q, want %q", last, log)
	}
	receive(t, f.ended)
	if running := Running(t.Context()); len(running) > 0 {
		t.Errorf("still running: %+v", running)
	}
}

// Other builds read these keys.
func TestStatusKeepsItsKeys(t *testing.T) {
	var keys []string
	for _, member := range rawjson.Members(rawjson.Marshal(Status{})) {
		keys = append(keys, member.Key)
	}
	const want = "Server Config Definition Folder FolderID Build Roots Variables PID RelayPID Started Used Calls Busy"
	if got := strings.Join(keys, " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestADeadRelaysSocketIsRemoved(t *testing.T) {
	f := startRelay(t)
	dead := filepath.Join(filepath.Dir(f.relay.Socket), "dead"+socketSuffix)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: dead, Net: "unix"})
	must(t, err)
	listener.SetUnlinkOnClose(false)
	must(t, listener.Close())

	onlyStatus(t)
	if _, err := os.Lstat(dead); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("it is left: %v", err)
	}
}

func TestDebugTellsStepsFromStderr(t *testing.T) {
	f := startRelay(t)
	lines := make(chan string, 16)
	c := f.attach(Transport{Debug: func(format string, args ...any) { lines <- fmt.Sprintf(format, args...) }})
	if line := receive(t, lines); !strings.HasPrefix(line, "relay: connected") {
		t.Errorf("the first step is %q", line)
	}
	quiet := f.attach(Transport{})
	options := receive(t, f.options)
	options.StderrLine("100%s done")
	options.Debug("stderr: is %s", "only a word")
	for _, want := range []string{"stderr: 100%s done", "relay: stderr: is only a word"} {
		if line := receive(t, lines); line != want {
			t.Errorf("got %q, want %q", line, want)
		}
	}
	f.detach(c)
	f.callTool(quiet) // It has no Debug, and would panic at a line.
}

func TestANewInstanceStopsThoseThatAnEditOutdated(t *testing.T) {
	useTempSocketDir(t)
	id := Identity{Server: "s", Config: "config.json", Definition: "new"}
	outdated := startRelayFor(t, Identity{Server: "s", Config: "config.json", Definition: "old"})
	elsewhere := startRelayFor(t, Identity{Server: "s", Config: "config.json", Folder: "/other", FolderID: "2"})
	unrelated := startRelayFor(t, Identity{Server: "other", Config: "config.json"})
	busy := startRelayFor(t, Identity{Server: "s", Config: "config.json", Definition: "older"})
	busy.attach(Transport{})

	var warning string
	dir := filepath.Dir(outdated.relay.Socket)
	transport := &Transport{Identity: id, Warn: func(message string) { warning = message }}
	transport.evictInstances(t.Context(), dir, id.socket(dir))
	receive(t, outdated.ended)
	if elsewhere.isEnding() || unrelated.isEnding() || busy.isEnding() {
		t.Error("a relay that is busy, or not outdated, was stopped")
	}
	if !strings.Contains(warning, "the other runs in /other") {
		t.Errorf("warning: %q", warning)
	}
}

func TestANewInstanceStopsTheIdlestPastTheCap(t *testing.T) {
	useTempSocketDir(t)
	var relays []*fixture
	for i := range maxInstances {
		f := startRelayFor(t, Identity{Server: "s", Config: "config.json", FolderID: fmt.Sprint(i)})
		f.relay.mu.Lock()
		f.relay.status.Used = time.Unix(int64(i), 0)
		f.relay.mu.Unlock()
		relays = append(relays, f)
	}
	relays[0].attach(Transport{})

	id := Identity{Server: "s", Config: "config.json", FolderID: "new"}
	dir := filepath.Dir(relays[0].relay.Socket)
	(&Transport{Identity: id, Warn: func(string) {}}).evictInstances(t.Context(), dir, id.socket(dir))
	for i, f := range relays {
		if f.isEnding() != (i == 1) {
			t.Errorf("relay %d is ending: %t", i, f.isEnding())
		}
	}
}

func TestIdleRelaysAreTrimmedTheStatefulLast(t *testing.T) {
	useTempSocketDir(t)
	var relays []*fixture
	for i := range maxIdleRelays + 3 {
		f := startRelayFor(t, Identity{Server: fmt.Sprint(i), Config: "config.json", Scope: Scope{IsStateful: i == 1}})
		f.relay.mu.Lock()
		f.relay.status.Used = time.Unix(int64(i), 0)
		f.relay.mu.Unlock()
		relays = append(relays, f)
	}
	relays[0].attach(Transport{})

	trimIdleRelays(t.Context(), filepath.Dir(relays[0].relay.Socket))
	for i, f := range relays {
		if f.isEnding() != (i == 2 || i == 3) {
			t.Errorf("relay %d is ending: %t", i, f.isEnding())
		}
	}
}
