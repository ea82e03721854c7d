//go:build unix

package acceptance

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
)

// wantMetrics checks for whole samples, whose names lack their prefix, and returns all.
func (p *process) wantMetrics(samples ...string) string {
	p.Helper()
	metrics := p.wantStatus(200, "GET /metrics", "")
	for _, sample := range samples {
		if !strings.Contains(metrics, "\nmcp_gateway_"+sample+"\n") {
			p.Fatalf("%s is not in:\n%s", sample, metrics)
		}
	}
	return metrics
}

// busyGateway returns a gateway that has counted something in each metric. Its client "ops" may use every server.
func (f *fixture) busyGateway() *process {
	f.server("a", "")
	f.server(`odd "\ name`, "")
	f.client("ops", "{}")
	f.client("ci", `{"allowedTools":["a/*"],"disabledTools":["pid"]}`)
	gateway := f.serve("mcp")
	gateway.wantStatus(401, "POST /mcp", ping)
	c := gateway.as("ci").connect(protocol.Modern, "{}")
	for _, tool := range []string{"a/echo", "a/echo", "a/fail", "a/pid", "a/made-up", "made-up/echo", "a/die"} {
		c.call("call", `{"tool":"`+tool+`"}`)
	}
	c.begin("tools/call", callOf("call", `{"tool":"a/sleep","arguments":{"seconds":600}}`))
	f.awaitJournal("tools/call sleep")
	return gateway
}

func TestServeCountsWhatItDoes(t *testing.T) {
	gateway := newFixture(t).busyGateway()
	metrics := gateway.as("ci").wantMetrics(
		`calls_total{server="a",outcome="ok"} 2`,
		`calls_total{server="a",outcome="TOOL_EXECUTION_FAILED"} 1`,
		`calls_total{server="a",outcome="TOOL_DISABLED"} 1`,
		`calls_total{server="a",outcome="SERVER_ERROR"} 1`,
		`call_duration_seconds_bucket{server="a",le="600"} 4`,
		`call_duration_seconds_count{server="a"} 4`,
		`open_calls{server="a"} 1`,
		`server_restarts_total{server="a"} 1`,
		`refusals_total{reason="UNAUTHORIZED"} 1`,
		`refusals_total{reason="TOOL_DISABLED"} 1`,
		`refusals_total{reason="SERVER_NOT_FOUND"} 1`,
	)
	all := gateway.as("ops").wantMetrics(`open_calls{server="odd \"\\ name"} 0`)
	if strings.Contains(metrics, "odd") || strings.Contains(all, "made-up") {
		t.Errorf("ci was shown:\n%s\nand ops:\n%s", metrics, all)
	}
}

func TestServeDoesNotWaitForTheAuditsReader(t *testing.T) {
	const calls = 4500 // With their long names, these fill the pipe and the 4,096 lines that may wait.
	f := newFixture(t)
	f.server("a", "")
	path := filepath.Join(f.dir, "audit")
	f.check(syscall.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	f.check(err)
	defer reader.Close()
	gateway := f.serve("mcp", "--audit", "audit")
	unknown := rpcCall(1, strings.Repeat("x", 300), "{}")
	gateway.wantStatus(200, "POST /mcp", "["+strings.Repeat(unknown+",", calls-1)+unknown+"]")

	taken := make(chan int)
	go func() {
		count := 0
		for lines := bufio.NewScanner(reader); lines.Scan() && gjson.Valid(lines.Text()); {
			count++
		}
		taken <- count
	}()
	gateway.terminate()
	var warnings strings.Builder
	_, err = gateway.output.WriteTo(&warnings)
	f.check(err)
	lost := sumOf(`missing from the audit: its reader did not take (\d+)`, warnings.String())
	if read := <-taken; lost == 0 || read+lost != calls {
		t.Errorf("of %d lines, %d were read and %d were said to be lost", calls, read, lost)
	}
}
