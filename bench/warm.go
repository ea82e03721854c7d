package main

// warm measures a call to a server that is already running.
func warm(b *bench) {
	config := b.testConfig()
	toGo := b.cli("-c", config, "test/echo", echoArguments).expecting("hello")
	t := b.timeRounds(manyRounds, b.version().time, b.everythingEcho().time, toGo.time)
	b.headline.call = median(t[1])
	b.ratio("Warm call ÷ `--version`", t[1], t[0], atMost(2))
	b.ratio("The same, to a server in Go", t[2], t[0], noTarget)
}
