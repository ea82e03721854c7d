package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// headline holds the README's figures. Times are in seconds.
type headline struct {
	call, againstPeer                   float64
	allTokens, listTokens, searchTokens float64
}

func (h headline) String() string {
	const format = "- The definitions of 70 real servers are **%.0f tokens. The median search prints %.0f**, " +
		"and a list of every tool's name %.0f.\n" +
		"- **A call to a running server takes %.1f ms**, start to end: %.0f times as fast as philschmid/mcp-cli, " +
		"the fastest other tool that we know. ([Method](docs/performance.md))\n"
	return fmt.Sprintf(format, h.allTokens, h.searchTokens, h.listTokens, 1000*h.call, h.againstPeer)
}

// shownFigure is a row's figure, and what it was computed from.
type shownFigure struct{ figure, from string }

// publishedRows name the rows that the docs show.
var publishedRows = []string{
	"`--version` ÷ an empty Go program",
	"Warm call ÷ `--version`",
	"Warm call under `--agent` ÷ `--version`",
	"philschmid/mcp-cli's warm call ÷ ours",
	"Cold call ÷ the first call after an `--agent search`",
	"`search` ÷ `--version`",
	"`search --registry`, 20,000 servers ÷ `--version`",
	"Peak memory of command and relay ÷ a 200 MB result, to stdout",
	"Gateway's rate ÷ direct, a go-sdk server by HTTP",
	"Recall of `search`",
	"Tokens of all names, descriptions and input schemas",
	"Tokens of a search, median",
	"Tokens of whole results ÷ those printed for an agent",
}

func (b *bench) publish() {
	table := b.machineNote + "\n\n| Work | Figure | From |\n|---|---|---|\n"
	for _, work := range publishedRows {
		shown, found := b.figures[work]
		if !found {
			failf("no row is named %q", work)
		}
		table += fmt.Sprintf("| %s | %s | %s |\n", work, shown.figure, shown.from)
	}
	replaceFigures(filepath.Join(b.checkout, "docs", "performance.md"), table)
	replaceFigures(filepath.Join(b.checkout, "README.md"), b.headline.String())
}

const figuresStart, figuresEnd = "<!-- bench -write: start -->\n", "<!-- bench -write: end -->\n"

func replaceFigures(path, figures string) {
	before, rest, _ := strings.Cut(string(must(os.ReadFile(path))), figuresStart)
	_, after, found := strings.Cut(rest, figuresEnd)
	if !found {
		failf("%s has no place for figures between %q and %q", path, figuresStart, figuresEnd)
	}
	check(os.WriteFile(path, []byte(before+figuresStart+figures+figuresEnd+after), 0o600))
}
