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

// upstream is a test server that the gateway is measured in front of.
type upstream struct {
	name string
	// tool is the one to call, and answer the text that it returns.
	tool, answer string
	flags        []string
	isStdio      bool
	goal         target
}

// serve measures the gateway's tokens, and its rate and memory under load.
func serve(b *bench) {
	ctx, stop := context.WithCancel(b.ctx)
	defer b.servers.Wait()
	defer stop()
	url, _ := b.listen(ctx, b.cli("-c", b.testConfig(), "serve", "--http", "127.0.0.1:0"))
	tools := rawjson.Get(must(post(ctx, http.DefaultClient, url, "tools/list", "")), "result.tools")
	b.amount("Tokens of the gateway's three tools", "%.0f", b.countTokens(tools.Raw)[0], "", atMost(350))

	for _, server := range []upstream{
		{"a go-sdk server by stdio", "work", "done", []string{"-sdk"}, true, atLeast(0.5)},
		{"a go-sdk server by HTTP", "work", "done", []string{"-sdk"}, false, atLeast(0.6)},
		{"a bare server by HTTP", "echo", "hello", nil, false, noTarget},
	} {
		b.measureGateway(ctx, server)
	}
}

// measureGateway compares calls through a gateway with calls straight to its server.
func (b *bench) measureGateway(ctx context.Context, server upstream) {
	program := testServer(append(server.flags, "-revision", protocol.Modern)...)
	overHTTP := slices.Concat([]string{program.Command}, program.Args, []string{"-transport", "http"})
	directURL, _ := b.listen(ctx, b.command(overHTTP...))
	args := []string{"--url", directURL, "serve"}
	if server.isStdio {
		args = []string{"-c", b.config("behind", rawjson.Object{}.With("test", program)), "serve", "test"}
	}
	gatewayURL, pid := b.listen(ctx, b.cli(append(args, "--http", "127.0.0.1:0")...))

	load := &loadGenerator{server: server}
	callGateway := load.round(ctx, gatewayURL)
	var resident []float64
	t := b.timeRounds(fewRounds, load.round(ctx, directURL), func() time.Duration {
		took := callGateway()
		resident = append(resident, memoryOf(pid, "VmRSS"))
		return took
	})

	rate := ratioOf(t[0], t[1])
	perSecond := func(t timings) float64 { return clients * callsEach / median(t) }
	b.row("Gateway's rate ÷ direct, "+server.name, fmt.Sprintf("%.2f (%.2f–%.2f)", rate.value, rate.low, rate.high),
		fmt.Sprintf("%.0f/s ÷ %.0f/s", perSecond(t[1]), perSecond(t[0])), rate, server.goal)
	b.amount("Calls that failed", "%.0f", float64(load.failed.Load()), fmt.Sprint("of ", load.calls.Load()), atMost(0))
	third := max(1, len(resident)/3)
	early, late := median(resident[:third]), median(resident[len(resident)-third:])
	from := fmt.Sprintf("%.1f MB ÷ %.1f MB", late, early)
	b.amount("Gateway's memory, last third ÷ first", "%.2f", late/early, from, atMost(1.1))
}

// loadGenerator calls a server's tool from many clients at once, and counts the calls.
type loadGenerator struct {
	server        upstream
	calls, failed atomic.Int64
}

// round returns the work of one round, in which each client makes its calls to a URL.
func (g *loadGenerator) round(ctx context.Context, url string) func() time.Duration {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}, Timeout: time.Minute}
	return func() time.Duration {
		started := time.Now()
		var running sync.WaitGroup
		for range clients {
			running.Go(func() {
				for range callsEach {
					g.call(ctx, client, url)
				}
			})
		}
		running.Wait()
		return time.Since(started)
	}
}

func (g *loadGenerator) call(ctx context.Context, client *http.Client, url string) {
	const maxLoggedFailures = 5
	g.calls.Add(1)
	answer, err := post(ctx, client, url, "tools/call", g.server.tool)
	if err == nil && bytes.Contains(answer, []byte(`"text":"`+g.server.answer+`"`)) {
		return
	}
	if g.failed.Add(1) <= maxLoggedFailures {
		log.Printf("%s answered %.300q: %v", url, answer, err)
	}
}

// listen runs a server until ctx ends, and returns the URL that it prints.
func (b *bench) listen(ctx context.Context, c command) (url string, pid int) {
	output, childEnd, err := os.Pipe()
	check(err)
	cmd := exec.CommandContext(ctx, c.argv[0], c.argv[1:]...)
	cmd.Dir = b.path("HOME")
	cmd.Env = c.environ
	cmd.Stdout, cmd.Stderr = childEnd, childEnd
	must(cmd.StdinPipe()) // A test server ends with its stdin.
	check(errors.Join(cmd.Start(), childEnd.Close()))
	line, _ := bufio.NewReader(output).ReadString('\n')
	b.servers.Go(func() {
		defer output.Close()
		_, _ = io.Copy(os.Stderr, output)
		_ = cmd.Wait()
	})
	url = regexp.MustCompile(`http://\S+`).FindString(line)
	if url == "" {
		failf("%v printed %q", cmd, line)
	}
	return url, cmd.Process.Pid
}

// post sends one request of the modern revision.
func post(ctx context.Context, client *http.Client, url, method, tool string) ([]byte, error) {
	const format = `{"jsonrpc":"2.0","id":1,"method":%q,"params":{"name":%q,"arguments":%s,` +
		`"_meta":{"%[4]sprotocolVersion":%[5]q,"%[4]sclientCapabilities":{}}}}`
	body := fmt.Sprintf(format, method, tool, echoArguments, protocol.MetaPrefix, protocol.Modern)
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
