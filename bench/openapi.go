package main

import (
	"fmt"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// openAPI measures GitHub's description of its API. Nothing is sent.
func openAPI(b *bench) {
	document := b.npm("@octokit/openapi/generated/api.github.com.json")
	entry := rawjson.Object{}.With("openapi", document).With("baseUrl", "http://127.0.0.1:1")
	config := b.config("github", rawjson.Object{}.With("github", entry.JSON()))
	firstListing := b.cli("-c", config, "--refresh")
	listed := firstListing.run()
	tools := gjson.Get(b.cli("-c", config, "--json").run(), "0.tools.#").Int()
	var peaks, times []float64
	for range 3 {
		peaks = append(peaks, firstListing.peak(len(listed)))
		times = append(times, firstListing.time().Seconds())
	}
	from := fmt.Sprintf("%d tools in %.1f s", tools, median(times))
	b.amount("GitHub's OpenAPI: peak memory of the first listing", "%.1f MB", median(peaks), from, atMost(400))

	search := b.cli("-c", config, "search", "create a comment on an issue").expecting("issues/create-comment")
	dryRun := b.cli("-c", config, "github/issues/create", "owner=a", "repo=b", "body.title=c", "--dry-run").
		expecting("POST http://127.0.0.1:1/repos/a/b/issues")
	t := b.timeRounds(manyRounds, b.version().time, search.time, dryRun.time)
	b.ratio("The same: `search` ÷ `--version`", t[1], t[0], atMost(4))
	b.ratio("The same: `--dry-run` ÷ `--version`", t[2], t[0], atMost(10))
}
