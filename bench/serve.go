package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

const clients, callsEach = 64, 25

func serve(b *bench) {
	ctx, stop := context.WithCancel(b.ctx)
	defer b.servers.Wait()
	defer stop()
	lazy, _ := b.listen(ctx, b.cli("-c", b.config("test", rawjson.Object{}.With("test", testServer())), "serve", "--http", "127.0.0.1:0"))
	tools := rawjson.Get(must(post(ctx, http.DefaultClient, lazy, "tools/list", "")), "result.tools")
	b.amount("Tokens of the gateway's three tools", "%.0f", b.countTokens(tools.Raw)[0], "", atMost(350))

	for _, behind := range []struct {
		name, tool, answer string
		flags              []string
		isStdio            bool
		goal               target
	}{
		{"a go-sdk server by stdio", "work", "done", []string{"-sdk"}, true, atLeast(0.5)},
		{"the same by HTTP", "work", "done", []string{"-sdk"}, false, atLeast(0.5)},
		{"a bare server by HTTP", "echo", "hello", nil, false, noTarget},
	} {
		server := testServer(append(behind.flags, "-revision", protocol.Modern)...)
		direct, _ := b.listen(ctx, b.command(slices.Concat([]string{server.Command}, server.Args, []string{"-transport", "http"})...))
		choice := []string{"--url", direct, "serve"}
		if behind.isStdio {
			choice = []string{"-c", b.config("behind", rawjson.Object{}.With("test", server)), "serve", "test"}
		}
		through, pid := b.listen(ctx, b.cli(append(choice, "--http", "127.0.0.1:0")...))
		var calls, failed atomic.Int64
		var resident []float64
		load := func(url string) func() time.Duration {
			client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}, Timeout: time.Minute}
			return func() time.Duration {
				started := time.Now()
				var running sync.WaitGroup
				for range clients {
					running.Go(func() {
						for range callsEach {
							calls.Add(1)
							if answer, err := post(ctx, client, url, "tools/call", behind.tool); err != nil || !bytes.Contains(answer, []byte(`"text":"`+behind.answer+`"`)) {
								if failed.Add(1) <= 5 {
									log.Printf("%s answered %.300q: %v", url, answer, err)
								}
							}
						}
					})
				}
				running.Wait()
				took := time.Since(started)
				if url == through {
					resident = append(resident, memoryOf(pid, "VmRSS"))
				}
				return took
			}
		}
		t := b.timeRounds(fewRounds, load(direct), load(through))
		rate, perSecond := ratioOf(t[0], t[1]), func(t timings) float64 { return clients * callsEach / median(t) }
		b.row("Gateway's rate ÷ direct, "+behind.name, fmt.Sprintf("%.2f (%.2f–%.2f)", rate.value, rate.low, rate.high),
			fmt.Sprintf("%.0f/s ÷ %.0f/s", perSecond(t[1]), perSecond(t[0])), rate, behind.goal)
		b.amount("Calls that failed", "%.0f", float64(failed.Load()), fmt.Sprint("of ", calls.Load()), atMost(0))
		third := max(1, len(resident)/3)
		early, late := median(resident[:third]), median(resident[len(resident)-third:])
		b.amount("Gateway's memory, last third ÷ first", "%.2f", late/early, fmt.Sprintf("%.1f MB ÷ %.1f MB", late, early), atMost(1.1))
	}
}

// listen runs a server until ctx ends, and returns the URL that it prints.
func (b *bench) listen(ctx context.Context, c command) (url string, pid int) {
	output, childEnd, err := os.Pipe()
	check(err)
	cmd := exec.CommandContext(ctx, c.argv[0], c.argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.path("HOME"), c.environ, childEnd, childEnd
	must(cmd.StdinPipe()) // A test server ends with its stdin.
	check(errors.Join(cmd.Start(), childEnd.Close()))
	line, _ := bufio.NewReader(output).ReadString('\n')
	b.servers.Go(func() {
		defer output.Close()
		_, _ = io.Copy(os.Stderr, output)
		_ = cmd.Wait()
	})
	if url = regexp.MustCompile(`http://\S+`).FindString(line); url == "" {
		failf("%v printed %q", cmd, line)
	}
	return url, cmd.Process.Pid
}

// post sends one request of the modern revision.
func post(ctx context.Context, client *http.Client, url, method, tool string) ([]byte, error) {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{"name":%q,"arguments":%s,"_meta":{"%[4]sprotocolVersion":%[5]q,"%[4]sclientCapabilities":{}}}}`,
		method, tool, echoArguments, protocol.MetaPrefix, protocol.Modern)
	request := must(http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body)))
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {protocol.Modern}, "Mcp-Method": {method}, "Mcp-Name": {tool},
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
