package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// headline holds the README's figures. Times are in seconds.
type headline struct {
	call, againstPeer, list, search             float64
	allTokens, listTokens, searchTokens, recall float64
}

func (h headline) String() string {
	const format = "- **A warm call takes %.1f ms**, from the start of the process to its end: " +
		"%.0f times as fast as that of philschmid/mcp-cli, the fastest peer that we know. " +
		"Servers stay warm with nothing to set up.\n" +
		"- With 70 real servers configured, a listing takes %.0f ms and a search %.0f ms. " +
		"Search finds %.0f%% of the tools that the benchmark's tasks need.\n" +
		"- Those servers' definitions are %.0f tokens. The listing is %.0f, and the median search %.0f.\n"
	return fmt.Sprintf(format,
		1000*h.call, h.againstPeer,
		1000*h.list, 1000*h.search, h.recall,
		h.allTokens, h.listTokens, h.searchTokens)
}

func (b *bench) publish() {
	replaceFigures(filepath.Join(b.checkout, "docs", "performance.md"), b.table.String())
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
