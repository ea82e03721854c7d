package main

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"time"

	"mcp-cli/internal/rawjson"
	testregistry "mcp-cli/internal/testing/registry"
)

// registry measures a search of the copy of a registry that is as large as the official one.
func registry(b *bench) {
	const size = 20_000
	if b.entriesFile == "" {
		failf("it needs -entries FILE")
	}
	var entries []struct{ Server json.RawMessage }
	check(json.Unmarshal(must(os.ReadFile(b.entriesFile)), &entries))
	handler := new(testregistry.Registry)
	for i := range size {
		// Each repeat has a publisher of its own, so that the vocabulary grows too.
		server := entries[i%len(entries)].Server
		name := fmt.Sprintf("io.github.user%s%s", lettersOf(i), rawjson.Get(server, "name").Str)
		handler.Publish(rawjson.Members(server).With("name", name).JSON(), time.Now())
	}
	server := httptest.NewServer(handler)
	defer server.Close()

	steps, round := b.steps(), 0
	searching := func() time.Duration {
		round++
		command := b.cli("search", "--registry", steps[round%len(steps)])
		command.environ = append([]string{"MCP_REGISTRY_URL=" + server.URL}, command.environ...)
		return command.time()
	}
	t := b.timeRounds(len(steps), b.version().time, searching)
	b.ratio("`search --registry`, 20,000 servers ÷ `--version`", t[1], t[0], atMost(8))
}

// lettersOf spells a number in letters, so that it is a part of a word.
func lettersOf(number int) (letters string) {
	for ; number > 0; number /= 26 {
		letters += string(rune('a' + number%26))
	}
	return letters
}
