//go:build unix && realservers

package acceptance

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"mcp-cli/internal/rawjson"
)

// TestRealMetrics needs Prometheus's promtool.
func TestRealMetrics(t *testing.T) {
	f := newFixture(t)
	f.client("none", `{"allowedTools":[]}`)
	gateway := f.busyGateway()
	for _, client := range []string{"ops", "ci", "none"} {
		check := exec.Command("promtool", "check", "metrics")
		check.Stdin = strings.NewReader(gateway.as(client).wantMetrics())
		if output, err := check.CombinedOutput(); err != nil {
			t.Errorf("promtool, on what %s is shown: %v\n%s", client, err, output)
		}
	}
}

// TestRealReplicas needs haproxy, and runs it with the config in the manual.
func TestRealReplicas(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			f := newFixture(t)
			for _, server := range []string{"red", "blue"} {
				f.server(server, "")
				f.client(server, `{"allowedTools":["`+server+`/sleep"]}`)
			}
			f.client("both", "{}")
			one, two := f.serve("mcp"), f.serve("mcp")
			load := f.startLoad(f.balance(one, two))
			load.awaitMore()

			// The edit restarts a server that is under load, and adds a server that only a new client may use.
			f.servers = f.servers.With("green", f.servers.Get("red"))
			f.clients = f.clients.With("both", rawjson.Members(f.clients.Get("both")).
				With("disabledTools", []string{"green/*"}).JSON())
			f.server("blue", "-instructions edited")
			f.client("green", `{"allowedTools":["green/*"]}`)
			for _, replica := range []*process{one, two} {
				f.eventually(func() bool {
					return callThrough(t.Context(), replica.url, "green", "green", "0") == callAnswered
				})
				replica.as("both").wantMetrics(`server_restarts_total{server="blue"} 1`)
			}
			load.awaitMore()

			f.check(one.cmd.Process.Signal(signal))
			if err := one.cmd.Wait(); signal == syscall.SIGTERM {
				f.check(err)
			}
			load.awaitMore()
			successor := f.serve("mcp", "--http", strings.Split(one.url, "/")[2]).as("red")
			f.eventually(func() bool { return !strings.Contains(successor.wantMetrics(), `outcome="ok"} 0`) })
			load.awaitMore()

			maxFailed := 2 * loadConnections
			if signal == syscall.SIGTERM {
				maxFailed = 0
			}
			if failed := load.stopAndCheck(); failed > maxFailed {
				t.Errorf("%d calls failed", failed)
			}
		})
	}
}

const loadConnections = 15

// callOutcome is how a call through the balancer ended.
type callOutcome int

const (
	callFailed callOutcome = iota
	callAnswered
	callRefused
)

// replicaLoad is clients that call every server in turn, whether they may or not.
type replicaLoad struct {
	*fixture
	stop    context.CancelFunc
	callers sync.WaitGroup
	sent    atomic.Int64
	calls   sync.Map // a call's number → loadCall
}

type loadCall struct {
	isAllowed bool
	outcome   callOutcome
}

func (f *fixture) startLoad(url string) *replicaLoad {
	load := &replicaLoad{fixture: f}
	var loading context.Context
	loading, load.stop = context.WithCancel(f.Context())
	for i := range loadConnections {
		client := []string{"red", "blue", "both"}[i%3]
		load.callers.Go(func() {
			for turn := 0; loading.Err() == nil; turn++ {
				server := []string{"red", "blue", "green"}[turn%3]
				number := fmt.Sprint(load.sent.Add(1))
				isAllowed := client == server || client == "both" && server != "green"
				load.calls.Store(number, loadCall{isAllowed, callThrough(f.Context(), url, client, server, number)})
			}
		})
	}
	return load
}

func (l *replicaLoad) awaitMore() {
	before := l.sent.Load()
	l.eventually(func() bool { return l.sent.Load() > before+600 })
}

// stopAndCheck compares what the clients were told with what the servers ran.
func (l *replicaLoad) stopAndCheck() (failures int) {
	l.stop()
	l.callers.Wait()
	runs := map[string]int{}
	numberedCall := regexp.MustCompile(`tools/call sleep .*"number":(\d+)`)
	for _, match := range numberedCall.FindAllStringSubmatch(l.read("journal"), -1) {
		runs[match[1]]++
	}
	for number, stored := range l.calls.Range {
		call, count := stored.(loadCall), runs[number.(string)]
		switch {
		case count > 1:
			l.Errorf("call %s ran twice", number)
		case !call.isAllowed && count > 0:
			l.Errorf("call %s reached a tool that its client may not use", number)
		case call.outcome == callAnswered && count == 0:
			l.Errorf("call %s was answered, and never ran", number)
		case call.outcome == callRefused && call.isAllowed:
			l.Errorf("call %s was refused", number)
		case call.outcome == callFailed:
			failures++
		}
	}
	l.Logf("%d calls, of which %d ran and %d failed", l.sent.Load(), len(runs), failures)
	return failures
}

// balance starts HAProxy in front of two replicas, and returns its URL.
func (f *fixture) balance(one, two *process) string {
	manual, err := os.ReadFile("../docs/serve.md")
	f.check(err)
	_, config, _ := strings.Cut(string(manual), "```haproxy\n")
	config, _, _ = strings.Cut(config, "```")
	front := f.freeAddress()
	for port, address := range map[string]string{
		"8080": front,
		"8081": strings.Split(one.url, "/")[2],
		"8082": strings.Split(two.url, "/")[2],
	} {
		example := "127.0.0.1:" + port + "\n"
		if !strings.Contains(config, example) {
			f.Fatalf("the manual's config lacks %s", example)
		}
		config = strings.Replace(config, example, address+"\n", 1)
	}
	f.write("haproxy.cfg", config)
	program, err := exec.LookPath("haproxy")
	if err != nil {
		program = "/usr/sbin/haproxy"
	}
	f.start(program, "-db", "-n", "200", "-f", "haproxy.cfg")
	url := "http://" + front + "/mcp"
	f.eventually(func() bool { return callThrough(f.Context(), url, "red", "red", "0") == callAnswered })
	return url
}

// callThrough sends one call, once.
func callThrough(ctx context.Context, url, client, server, number string) callOutcome {
	body := rpcCall(1, "call", `{"tool":"`+server+`/sleep","arguments":{"seconds":0.01,"number":`+number+`}}`)
	request := newRequest(ctx, http.MethodPost, url, body, "Authorization", "Bearer "+client)
	request.GetBody = nil // This stops net/http from sending it again.
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return callFailed
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	switch {
	case bytes.Contains(answer, []byte("slept")):
		return callAnswered
	case bytes.Contains(answer, []byte("SERVER_NOT_FOUND")):
		return callRefused
	}
	return callFailed
}
