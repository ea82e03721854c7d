package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// results measures what an agent is shown of real results, and the cost of filters and outlines.
func results(b *bench) {
	if b.resultsFile == "" {
		failf("it needs -results FILE")
	}
	defer b.offerToAgent()()
	b.realResults()
	b.largeResults()
}

// offerToAgent puts the test server in the user's own config, which needs no trust, until remove is called.
func (b *bench) offerToAgent() (remove func()) {
	const userConfig = "XDG_CONFIG_HOME/mcp/mcp_servers.json"
	check(os.MkdirAll(b.path("XDG_CONFIG_HOME/mcp"), 0o700))
	b.write(userConfig, must(os.ReadFile(b.testConfig())))
	return func() { _ = os.Remove(b.path(userConfig)) }
}

// printedForAgent returns stdout and stderr of a call whose result is that text.
func (b *bench) printedForAgent(text string) string {
	const script = `"$0" --agent test/echo message=@- <"$1" 2>&1`
	return b.command("sh", "-c", script, b.path("mcp-cli"), b.write("result.txt", []byte(text))).run()
}

func storedNameIn(printed string) string {
	return regexp.MustCompile(`result:[a-z2-7]{16}`).FindString(printed)
}

func (b *bench) realResults() {
	var whole, printed []string
	var stored, exact, keys, named int
	for line := range bytes.Lines(must(os.ReadFile(b.resultsFile))) {
		text := rawjson.Get(line, "text").Str
		shown := b.printedForAgent(text)
		whole, printed = append(whole, text), append(printed, shown)
		if name := storedNameIn(shown); name != "" {
			stored++
			if b.cli("--agent", "read", name, "--raw").run() == text {
				exact++
			}
		}
		if !strings.HasPrefix(shown, "Outline") {
			continue
		}
		for _, key := range outerKeys(gjson.Parse(text), 2) {
			keys++
			if regexp.MustCompile(`[{ ]\."?` + regexp.QuoteMeta(key) + `"?[?:,}]`).MatchString(shown) {
				named++
			}
		}
	}
	before, after := sum(b.countTokens(whole...)), sum(b.countTokens(printed...))
	b.amount("Tokens of whole results ÷ those printed for an agent", "%.2f", before/after,
		fmt.Sprintf("%.0f ÷ %.0f", before, after), atLeast(4))
	b.amount("Outer keys that the outlines name", "%.1f%%", 100*float64(named)/float64(keys),
		fmt.Sprintf("%d of %d", named, keys), atLeast(95))
	b.amount("Stored results that `--raw` gives back exactly", "%.0f%%", 100*float64(exact)/float64(stored),
		fmt.Sprintf("%d of %d", exact, stored), atLeast(100))
}

// outerKeys returns the distinct keys of the first levels of objects, also inside lists.
func outerKeys(value gjson.Result, levels int) []string {
	found := map[string]bool{}
	var visit func(value gjson.Result, levels int)
	visit = func(value gjson.Result, levels int) {
		if value.Type != gjson.JSON || levels == 0 {
			return
		}
		for key, inner := range value.ForEach {
			if value.IsObject() {
				found[key.Str] = true
				visit(inner, levels-1)
			} else {
				visit(inner, levels)
			}
		}
	}
	visit(value, levels)
	return slices.Collect(maps.Keys(found))
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// largeResults reads stored results, so that the time of a server is in neither side of a ratio.
func (b *bench) largeResults() {
	const filter, rounds = `[.rows[] | select(.status == "late") | .id] | length`, 15
	small := storedNameIn(b.printedForAgent(table(2 * megabyte)))
	large := storedNameIn(b.printedForAgent(table(20 * megabyte)))

	piped := b.command("sh", "-c", `"$0" --agent read "$1" --raw | jq "$2"`, b.path("mcp-cli"), large, filter)
	own := b.cli("--agent", "read", large, "--jq", filter).expecting(piped.run())
	times := b.timeRounds(rounds, own.time, piped.time)
	b.ratio("`--jq` on 20 MB ÷ piping it to `jq`", times[0], times[1], atMost(1))

	outlineOf := func(name string) command { return b.cli("--agent", "read", name).expecting(".rows[] {") }
	times = b.timeRounds(rounds, outlineOf(large).time, outlineOf(small).time)
	b.ratio("An outline's time, 20 MB ÷ 2 MB", times[0], times[1], atMost(10))
	most, least := outlineOf(large).peakMemory(), outlineOf(small).peakMemory()
	b.amount("An outline's peak memory, 20 MB ÷ 2 MB", "%.2f", most/least,
		fmt.Sprintf("%.0f MB ÷ %.0f MB", most, least), atMost(10))
}

// table returns about that many bytes of JSON, as a database gives it.
func table(size int) string {
	const row = `{"id":%d,"customer":"Customer %d","status":%q,"total":%d.25,"tags":["a","b"],"ship":{"zip":"%05d"}},`
	statuses := []string{"paid", "late", "open"}
	rows := []byte(`{"rows":[`)
	for id := 0; len(rows) < size; id++ {
		rows = fmt.Appendf(rows, row, id, id%977, statuses[id%len(statuses)], id%500, id%99991)
	}
	return string(rows[:len(rows)-1]) + "]}"
}

// peakMemory returns a command's peak resident megabytes.
func (c command) peakMemory() (peak float64) {
	c.runWith(func(cmd *exec.Cmd) error {
		return runWatchingExit(cmd, func() { peak = memoryOf(cmd.Process.Pid, "VmHWM") })
	})
	return peak
}
