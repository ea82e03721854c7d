//go:build unix

package acceptance

import (
	"slices"
	"testing"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// A gateway's instances are its own, and it tells its clients of their loss as the command line does.
func TestGatewayReportsALoss(t *testing.T) {
	f := newFixture(t)
	entry := rawjson.Object{}.With("command", "testserver").With("stateful", true)
	f.entry("crashing", entry)
	f.entry("idle", slices.Clone(entry).With("idleTimeout", 0.05))
	c := f.serve("stdio").connect(protocol.Legacy, "{}")

	c.call("call", `{"tool":"idle/counter"}`)
	f.check(f.journal().AwaitGone())
	f.wantFailure(c.call("call", `{"tool":"idle/counter"}`), "SESSION_LOST", "it was idle")
	f.want(c.call("call", `{"tool":"idle/counter"}`), firstText, "1")

	f.want(c.call("call", `{"tool":"crashing/counter"}`), firstText, "1")
	f.wantFailure(c.call("call", `{"tool":"crashing/die"}`), "SERVER_ERROR", "may have run")
	c.call("search", `{"query":"counter"}`)
	f.wantFailure(c.call("call", `{"tool":"crashing/counter"}`), "SESSION_LOST", "the server ended")
	f.want(c.call("call", `{"tool":"crashing/counter"}`), firstText, "1")
	f.wantJournal(4, "tools/call counter")
}
