//go:build unix

package acceptance

import (
	"bufio"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
)

// rpcCall returns a legacy tools/call.
func rpcCall(id int, tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":` + strconv.Itoa(id) + `,"method":"tools/call","params":` +
		callOf(tool, arguments) + `}`
}

// openUnreadStream opens /sse, reads only its first event, and returns the URL that it takes messages at.
func (p *process) openUnreadStream() (target string) {
	response := p.fetch(p.Context(), http.MethodGet, p.url, "") //nolint:bodyclose // It ends with the test.
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if query, found := strings.CutPrefix(lines.Text(), "data: /sse"); found {
			return p.url + query
		}
	}
	p.Fatal("the stream named no endpoint")
	return ""
}

func (f *fixture) post(url, body string) (status int) {
	response := f.fetch(f.Context(), http.MethodPost, url, body)
	defer response.Body.Close()
	_, err := io.Copy(io.Discard, response.Body)
	f.check(err)
	return response.StatusCode
}

func TestServeRefusesOnlyTheClientThatDoesNotRead(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	gateway := f.serve("sse", "a")
	target := gateway.openUnreadStream()
	f.post(target, rpcCall(0, "big", `{"bytes":16000000}`))
	pings := "[" + strings.Repeat(ping+",", 99) + ping + "]"
	f.eventually(func() bool { return f.post(target, pings) == http.StatusTooManyRequests })
	answer := gateway.wantStatus(200, "POST /mcp", rpcCall(1, "echo", `{"message":"hi"}`))
	f.want(gjson.Parse(answer), firstText, "hi")
	f.want(gateway.connect(protocol.Legacy, "{}").call("echo", `{"message":"hi"}`), firstText, "hi")
}

func TestServeCountsTheNotificationsThatAClientLost(t *testing.T) {
	const steps = 4000
	f := newFixture(t)
	f.server("a", "")
	// Stdout is left unread until the call has ended, which the audit shows.
	gateway := f.start("sh", "-c", "exec mcp-cli serve a --audit audit 2>stderr")
	params := `{"name":"progress","arguments":{"steps":` + strconv.Itoa(steps) + `},"_meta":{"progressToken":1}}`
	f.write("audit", "")
	_, err := io.WriteString(gateway.stdin, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":`+params+"}\n")
	f.check(err)
	f.eventually(func() bool { return f.read("audit") != "" })
	f.check(gateway.stdin.Close())
	output, err := io.ReadAll(gateway.output)
	f.check(err)

	received := strings.Count(string(output), "notifications/progress")
	lost := sumOf(`(?m)^Warning: lost (\d+) notifications? for the client at stdio`, f.read("stderr"))
	if lost == 0 || received+lost != steps {
		t.Errorf("of %d, %d came and %d were said to be lost", steps, received, lost)
	}
}

// sumOf adds the numbers that a pattern's group matches.
func sumOf(pattern, text string) (sum int) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(match[1])
		sum += number
	}
	return sum
}

func TestServeCallsAKnownToolDuringAnotherClientsList(t *testing.T) {
	f := newFixture(t)
	f.server("a", "-fault hold-relist -ttl 0")
	gateway := f.serve("mcp", "a")
	known, other := gateway.connect(protocol.Legacy, "{}"), gateway.connect(protocol.Legacy, "{}")
	f.want(known.call("counter", `{}`), firstText, "1")
	time.Sleep(1100 * time.Millisecond) // For a second, a list counts as just received.
	lists := strings.Count(f.read("journal"), "tools/list")
	unknown := other.begin("tools/call", callOf("no_such_tool", `{}`))
	f.eventually(func() bool { return strings.Count(f.read("journal"), "tools/list") > lists })

	f.want(known.call("counter", `{}`), firstText, "2")
	f.unblock("go")
	f.want(other.await("id", unknown), "error.data.code", "TOOL_NOT_FOUND")
}

// wantFewLists fails if the server was listed more often than pauses that double from 100 ms allow. A slow
// machine only lists less often.
func (f *fixture) wantFewLists(since time.Time) {
	f.Helper()
	lists := strings.Count(f.read("journal"), "tools/list")
	if elapsed := time.Since(since); lists > 6+int(elapsed.Seconds()) {
		f.Fatalf("it listed %d times in %v", lists, elapsed)
	}
}

func TestServeSlowsAServerThatReportsAChangeAfterEachList(t *testing.T) {
	f := newFixture(t)
	f.server("a", "-fault changed-after-list")
	start := time.Now()
	c := f.serve("stdio", "a").connect(protocol.Legacy, "{}")
	for time.Since(start) < time.Second {
		c.await("method", "notifications/tools/list_changed")
		c.ask("tools/list", "")
	}
	f.wantFewLists(start)

	c.call("add_tool", `{"name":"fresh"}`)
	c.await("method", "notifications/tools/list_changed")
	f.want(c.ask("tools/list", ""), `result.tools.#(name=="fresh").name`, "fresh")
}
