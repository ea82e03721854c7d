package main

import "fmt"

// listing measures listing, grep and a call with many servers configured.
func listing(b *bench) {
	list := func(copies int) command { return b.onCatalog(copies).expecting("read_file") }
	grep := func(copies int) command { return b.onCatalog(copies, "grep", "*file*").expecting("read_file") }
	t := b.timeRounds(manyRounds, b.version().time, list(1).time, grep(1).time, list(10).time, grep(10).time)
	b.ratio("List ÷ `--version`", t[1], t[0], atMost(3))
	b.ratio("`grep` ÷ `--version`", t[2], t[0], atMost(3))
	b.ratio("List, ten catalogs ÷ one", t[3], t[1], atMost(10))
	b.ratio("`grep`, ten catalogs ÷ one", t[4], t[2], atMost(10))

	call := func(copies int) command {
		servers, _ := b.catalogServers(copies)
		config := b.config(fmt.Sprint("call-", copies), servers.With("test", testServer()))
		b.cli("-c", config).expecting("read_file").run() // Fills the catalog.
		return b.cli("-c", config, "test/echo", echoArguments).expecting("hello")
	}
	t = b.timeRounds(manyRounds, call(10).time, call(1).time)
	b.ratio("Warm call, ten catalogs ÷ one", t[0], t[1], atMost(1))
}
