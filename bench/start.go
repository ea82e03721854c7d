package main

// start measures the cost of starting the binary.
func start(b *bench) {
	source := b.write("empty.go", []byte("package main\n\nfunc main() {}\n"))
	b.build("CGO_ENABLED=0", "go", "build", "-trimpath", "-ldflags", "-s -w", "-o", b.path("empty"), source)
	t := b.timeRounds(manyRounds, b.version().time, b.command(b.path("empty")).time)
	b.ratio("`--version` ÷ an empty Go program", t[0], t[1], atMost(2))
}
