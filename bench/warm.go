package main

// warm measures a call to a server that is already running.
func warm(b *bench) {
	config := b.testConfig()
	toGo := b.cli("-c", config, "test/echo", echoArguments).expecting("hello")
	t := b.timeRounds(manyRounds, b.version().time, b.everythingEcho().time, toGo.time, b.agentEcho().time)
	b.headline.call = median(t[1])
	b.ratio("Warm call ÷ `--version`", t[1], t[0], atMost(1.5))
	b.ratio("The same, to a server in Go", t[2], t[0], noTarget)
	b.ratio("Warm call under `--agent` ÷ `--version`", t[3], t[0], atMost(1.6))
	b.ratio("The same ÷ a plain warm call", t[3], t[1], atMost(1.15))
}

// agentEcho is everythingEcho under --agent, with a trusted project config and the audit.
func (b *bench) agentEcho() command {
	return b.cli("--agent", "everything/echo", echoArguments).inProject().expecting(echoed)
}
