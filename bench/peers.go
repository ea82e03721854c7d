package main

import (
	"cmp"
	"strings"

	"mcp-cli/internal/rawjson"
)

// peers compares our warm call with those of other command lines.
func peers(b *bench) {
	mcporter(b)
	if b.peer != "" {
		fastestPeer(b)
	}
}

// fastestPeer measures philschmid/mcp-cli. Its compiled form cannot start a daemon, but uses one that is running.
func fastestPeer(b *bench) {
	config := b.config("peer", rawjson.Object{}.With("everything", b.everything()))
	call := func(program string, variables ...string) command {
		argv := append(strings.Fields(program), "-c", config, "call", "everything", "echo", echoArguments)
		// Its daemon has no command to stop it, and ends after that many idle seconds.
		return b.command(argv...).with(append(variables, "MCP_DAEMON_TIMEOUT=10")...).expecting(echoed)
	}
	ours := b.everythingEcho()
	ours.run()
	call(cmp.Or(b.peerSource, b.peer)).run()
	t := b.timeRounds(manyRounds/4, call(b.peer).time, ours.time)
	call(b.peer, "MCP_DEBUG=1").run()
	if !strings.Contains(b.lastStderr(), "Using daemon connection") {
		failf("the peer did not use its daemon; see -peer-source")
	}
	b.headline.againstPeer = b.ratio("philschmid/mcp-cli's warm call ÷ ours", t[0], t[1], atLeast(11))
}

func mcporter(b *bench) {
	server := b.everything()
	server.Lifecycle = "keep-alive"
	// Without "imports", it would take in the servers of other programs.
	settings := rawjson.Object{}.With("imports", []string{}).With("mcpServers", map[string]entry{"everything": server})
	config := b.write("mcporter.json", settings.JSON())
	program := func(args ...string) command {
		return b.command(append([]string{"node", b.npm(".bin/mcporter"), "--config", config}, args...)...)
	}
	defer program("daemon", "stop").evenIfInterrupted().run()
	// It would take everything/echo for a URL, and look the host up.
	call := program("call", "--server", "everything", "--tool", "echo", "--args", echoArguments).expecting(echoed)
	t := b.timeRounds(fewRounds, call.time, b.everythingEcho().time)
	program("daemon", "status").expecting("everything: connected").run()
	b.ratio("mcporter's warm call ÷ ours", t[0], t[1], atLeast(50))
}
