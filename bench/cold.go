package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// cold measures a call that has to start its server.
func cold(b *bench) {
	call := b.everythingEcho()
	coldCall := func() time.Duration {
		defer b.stopServers()
		return call.time()
	}
	uncachedCall := func() time.Duration {
		check(os.RemoveAll(b.path("XDG_CACHE_HOME")))
		clear(b.catalogConfigs)
		return coldCall()
	}
	t := b.timeRounds(fewRounds, b.serverAlone, coldCall, uncachedCall, call.direct().time)
	b.ratio("Cold call ÷ the server's own start and answer", t[1], t[0], atMost(1.1))
	b.ratio("The same, with an empty cache", t[2], t[0], atMost(1.1))
	b.ratio("The same, direct, which also waits for the server to end", t[3], t[0], noTarget)
	firstCall(b)
}

// thinkingTime is how long an agent takes between finding a tool and calling it.
const thinkingTime = 2 * time.Second

// firstCall measures what an agent gains when its search has started the server.
func firstCall(b *bench) {
	call := b.agentEcho()
	search := b.cli("--agent", "search", "echo", "a", "message").inProject().expecting("everything/echo")
	coldCall := func() time.Duration {
		defer b.stopServers()
		return call.time()
	}
	callAfterSearch := func() time.Duration {
		search.run()
		time.Sleep(thinkingTime)
		return coldCall()
	}
	startingSearch := func() time.Duration {
		defer b.stopServers()
		return search.time()
	}
	searchAlone := search.direct().time
	t := b.timeRounds(fewRounds/2, coldCall, callAfterSearch, startingSearch, searchAlone)
	b.ratio("Cold call ÷ the first call after an `--agent search`", t[0], t[1], atLeast(10))
	b.ratio("That search ÷ one that starts nothing", t[2], t[3], noTarget)
}

// serverAlone times the least that any client must do, up to the answer.
func (b *bench) serverAlone() (took time.Duration) {
	server := b.everything()
	b.command(append([]string{server.Command}, server.Args...)...).runWith(func(cmd *exec.Cmd) error {
		cmd.Stdin, cmd.Stdout = nil, nil
		requests := must(cmd.StdinPipe())
		answers := bufio.NewScanner(must(cmd.StdoutPipe()))
		ask := func(id int64, method, params string) string {
			fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
			for answers.Scan() {
				if gjson.Get(answers.Text(), "id").Int() == id {
					return answers.Text()
				}
			}
			return ""
		}
		started := time.Now()
		check(cmd.Start())
		ask(1, "initialize", `{"protocolVersion":"2025-11-25","capabilities":{},`+
			`"clientInfo":{"name":"bench","version":"1"}}`)
		fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		answer := ask(2, "tools/call", `{"name":"echo","arguments":`+echoArguments+"}")
		took = time.Since(started)
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if !strings.Contains(answer, echoed) {
			return fmt.Errorf("it answered %q", answer)
		}
		return nil
	})
	return took
}
