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
)

// TestRealReplicas needs haproxy, and runs it with the config in the manual.
func TestRealReplicas(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			const clients = 16
			f := newFixture(t)
			f.server("one", "")
			f.server("two", "")
			one, two := f.serve("mcp", "one"), f.serve("mcp", "two")
			balancer := f.balance(one, two)

			var sent, failed atomic.Int64
			var answered sync.Map
			var load sync.WaitGroup
			loading, stop := context.WithCancel(t.Context())
			defer stop()
			for range clients {
				load.Go(func() {
					for loading.Err() == nil {
						number := fmt.Sprint(sent.Add(1))
						if callThrough(t.Context(), balancer, number) {
							answered.Store(number, true)
						} else {
							failed.Add(1)
						}
					}
				})
			}
			awaitCalls := func(server string) {
				count := func() int { return strings.Count(f.read("journal"), server+" tools/call") }
				before := count()
				f.eventually(func() bool { return count() > before+500 })
			}
			awaitCalls("one")
			f.check(one.cmd.Process.Signal(signal))
			if err := one.cmd.Wait(); signal == syscall.SIGTERM {
				f.check(err)
			}
			awaitCalls("two")
			stop()
			load.Wait()

			runs := map[string]int{}
			numberedCall := regexp.MustCompile(`tools/call sleep .*"number":(\d+)`)
			for _, match := range numberedCall.FindAllStringSubmatch(f.read("journal"), -1) {
				runs[match[1]]++
				if runs[match[1]] > 1 {
					t.Errorf("call %s ran twice", match[1])
				}
			}
			for number := range answered.Range {
				if runs[number.(string)] == 0 {
					t.Errorf("call %s was answered, and never ran", number)
				}
			}
			t.Logf("%d calls, of which %d failed", sent.Load(), failed.Load())
			maxFailed := int64(2 * clients)
			if signal == syscall.SIGTERM {
				maxFailed = 0
			}
			if failed.Load() > maxFailed {
				t.Error("too many failed")
			}
		})
	}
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
	f.eventually(func() bool { return callThrough(f.Context(), "http://"+front+"/mcp", "0") })
	return "http://" + front + "/mcp"
}

// callThrough sends one call, once, and reports whether it got its result.
func callThrough(ctx context.Context, url, number string) bool {
	params := callOf("sleep", `{"seconds":0.01,"number":`+number+`}`)
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + params + `}`
	request := newRequest(ctx, http.MethodPost, url, body)
	request.GetBody = nil // This stops net/http from sending it again.
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return bytes.Contains(answer, []byte("slept"))
}
