//go:build linux && slow

package acceptance

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"mcp-cli/internal/protocol"
)

func TestLargeCallsShareOneLimit(t *testing.T) {
	for transport, admitted := range map[string]int{"stdio": 127, "sse": 111} {
		t.Run(transport, func(t *testing.T) {
			const calls = 140
			f := newFixture(t)
			f.server("a", "")
			f.server("b", "")
			gateway := f.serve(transport, "a", "b")
			c := gateway.connect(protocol.Legacy, "{}")
			params := callOf("a__sleep", `{"seconds":600.`+strings.Repeat("0", 2<<20)+`}`)
			var ids []string
			for range calls {
				ids = append(ids, c.begin("tools/call", params))
			}
			for _, id := range ids[admitted:] {
				f.want(c.await("id", id), "error.code", "429")
			}
			f.eventually(func() bool { return strings.Count(f.read("journal"), "tools/call sleep") == admitted })
			f.want(c.call("b__echo", `{"message":"hi"}`), firstText, "hi")
			if transport == "sse" {
				gateway.wantStatus(200, "POST /mcp", ping+strings.Repeat(" ", 30<<20))
			}
		})
	}
}

func TestLargeReplyIsGivenUpIfUnread(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	gateway := f.serve("mcp", "a")
	call := rpcCall(1, "big", `{"bytes":30000000}`)
	conn := gateway.upload(fmt.Sprint("Content-Length: ", len(call)), []byte(call))
	warning, err := gateway.output.ReadString('\n')
	f.check(err)
	if !strings.HasPrefix(warning, "Warning: lost 1 answer for the client at "+conn.LocalAddr().String()) {
		t.Fatalf("it printed %q", warning)
	}
	if read, _ := io.Copy(io.Discard, conn); read >= 30_000_000 {
		t.Errorf("all %d bytes came", read)
	}
}

func TestLargeNumberOfSearchesTakesLittleMemory(t *testing.T) {
	const searches = 200
	f := newFixture(t)
	tools := make([]string, 2000)
	for i := range tools {
		description := strings.Repeat(fmt.Sprintf("Finds the record %d of table t%d. ", i, i%97), 12)
		tools[i] = fmt.Sprintf(`{"name":"find_%d","description":%q,"inputSchema":{"type":"object"}}`, i, description)
	}
	f.write("tools.json", "["+strings.Join(tools, ",")+"]")
	f.server("a", "-tools tools.json")
	f.server("b", "")
	gateway := f.serve("mcp")
	peak := func() int {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", gateway.cmd.Process.Pid))
		f.check(err)
		return sumOf(`VmHWM:\s*(\d+)`, string(status))
	}
	search := func() {
		call := rpcCall(1, "search", `{"query":"find record 1234"}`)
		response, err := http.DefaultClient.Do(newRequest(t.Context(), http.MethodPost, gateway.url, call))
		if err != nil {
			t.Error(err)
			return
		}
		defer response.Body.Close()
		if answer, _ := io.ReadAll(response.Body); !strings.Contains(string(answer), "a/find_1234") {
			t.Errorf("got %s", answer)
		}
	}
	for range 20 {
		search()
	}
	alone := peak()
	var all sync.WaitGroup
	for range searches {
		all.Go(search)
	}
	all.Wait()
	t.Logf("the peak is %d KiB one at a time, and %d KiB at once", alone, peak())
	if peak() > 3*alone {
		t.Fail()
	}
}

func TestLargeBurstOfLogsIsCountedForAPausedCommand(t *testing.T) {
	f := newFixture(t)
	f.server("a", "-fault log-burst")
	defer func() { f.start(f.binary, "stop", "a").finish() }()
	command := f.start(f.binary, "a/echo", "message=hi", "--events", "events.jsonl")
	f.awaitJournal("tools/call echo")
	f.check(command.cmd.Process.Signal(syscall.SIGSTOP))
	f.unblock("go")
	f.awaitJournal("burst sent")
	f.check(command.cmd.Process.Signal(syscall.SIGCONT))

	output := command.finish()
	received := strings.Count(f.read("events.jsonl"), "\n")
	if lost := sumOf(`(?m)^Warning: .*lost (\d+) `, output); lost == 0 || received+lost != 30_000 {
		t.Errorf("%d of 30,000 came, and it printed:\n%s", received, output)
	}
}
