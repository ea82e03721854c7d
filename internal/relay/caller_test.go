//go:build unix

package relay

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/wire"
)

func TestARequestMayComeBeforeReady(t *testing.T) {
	f := startRelay(t)
	raw, err := dial(f.relay.Socket)
	must(t, err)
	defer raw.Close()
	_, err = io.WriteString(raw, `{"jsonrpc":"2.0","method":"relay/attach"}
		{"jsonrpc":"2.0","id":"stray","result":{}}
		{"jsonrpc":"2.0","id":"early","method":"tools/call","params":{"name":"t"}}`+"\n")
	must(t, err)
	for { // The stray response goes on to the server only if the session is open by then.
		if request, ok := receive(t, f.server.received).(*jsonrpc.Request); ok {
			f.server.answer(request, "{}")
			break
		}
	}
	for stream := wire.NewStream(raw, raw, io.Discard); ; {
		message, err := stream.Read(t.Context())
		must(t, err)
		if response, ok := message.(*jsonrpc.Response); ok {
			if wire.Key(response.ID) != "early" || response.Error != nil {
				t.Errorf("got %+v", response)
			}
			return
		}
	}
}

func TestASlowCallerIsToldHowManyNotificationsItLost(t *testing.T) {
	const sent = 40
	f := startRelay(t)
	var warnings []string
	transport := Transport{Identity: f.identity, Warn: func(message string) { warnings = append(warnings, message) }}
	connection, err := transport.Connect(t.Context())
	must(t, err)
	newParty(t, connection).call("1", "tools/call", `{"name":"t"}`)
	call := f.server.wantRequest("tools/call")
	params := json.RawMessage(`{"data":"` + strings.Repeat("a", 1<<20) + `"}`)
	for range sent {
		f.server.send(notification("notifications/message", params))
	}
	f.server.answer(call, "{}")

	received := 0
	for {
		message, err := connection.Read(t.Context())
		must(t, err)
		if _, isAnswer := message.(*jsonrpc.Response); isAnswer {
			break
		}
		received++
	}
	must(t, connection.Close())
	want := fmt.Sprintf("lost %d notifications: this command did not read in time", sent-received)
	if !slices.Equal(warnings, []string{want}) {
		t.Errorf("got %q, want %q", warnings, want)
	}
}

func TestARequestPastTheBudgetIsRefusedAsUnsent(t *testing.T) {
	f := startRelay(t)
	c := f.attach(Transport{})
	f.relay.budget.RequestBytes.Take(256 << 20)
	c.call("refused", "tools/call", `{"name":"refused"}`)
	if err := c.wantResponse("refused", "").Error; !wire.IsUnsent(err) || !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %#v", err)
	}
	f.relay.budget.RequestBytes.Release(256 << 20)
	f.callTool(c)
}
