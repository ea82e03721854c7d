package main

import "mcp-cli/internal/rawjson"

// mcporter compares our warm call with mcporter's.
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
	b.headline.againstMcporter = b.ratio("mcporter's warm call ÷ ours", t[0], t[1], atLeast(50))
}
