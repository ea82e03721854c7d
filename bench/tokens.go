package main

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/rawjson"
)

// tokens measures how much of a model's context the listing and a search take.
func tokens(b *bench) {
	const everyDefinition = "@values.#.tools|@flatten|#.{name,description,inputSchema}"
	definitions := pretty.Ugly(rawjson.Bytes(rawjson.Get(b.readCatalog("servers.json"), everyDefinition)))
	counts := b.countTokens(string(definitions), b.onCatalog(1).run())
	b.headline.allTokens = b.amount("Tokens of all names, descriptions and input schemas",
		"%.0f", counts[0], "", noTarget)
	b.headline.listTokens = b.amount("Tokens of the bare listing", "%.0f", counts[1], "", atMost(2400))

	var answers []string
	for _, step := range b.steps() {
		answers = append(answers, b.onCatalog(1, "search", step).run())
	}
	counts = b.countTokens(answers...)
	from := fmt.Sprint(len(answers), " steps")
	b.headline.searchTokens = b.amount("Tokens of a search, median", "%.0f", median(counts), from, atMost(220))
	b.amount("Tokens of a search, worst", "%.0f", slices.Max(counts), from, atMost(600))
}

func (b *bench) countTokens(texts ...string) (counts []float64) {
	const script = `const [tokenizer, texts] = process.argv.slice(1).map(require);
console.log(JSON.stringify(texts.map(text => tokenizer.encode(text).length)))`
	file := b.write("texts.json", rawjson.Marshal(texts))
	printed := b.command("node", "-e", script, b.npm("gpt-tokenizer"), file).run()
	check(json.Unmarshal([]byte(printed), &counts))
	return counts
}
