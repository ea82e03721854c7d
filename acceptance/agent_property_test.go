//go:build unix

package acceptance

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/text"
)

var (
	agentLines = flag.Int("lines", 400, "how many command lines TestAgentStaysConfined generates")
	agentSeed  = flag.Uint64("seed-of-lines", 1, "the seed of those lines")
)

// suggestedCommand finds a suggestion that an agent's host would allow, or put to its person.
var suggestedCommand = regexp.MustCompile(`(?m)^ *Suggestion: (mcp-cli (?:--approved )?--agent .*)$`)

// TestAgentStaysConfined runs generated command lines, and what their errors suggest, among traps.
func TestAgentStaysConfined(t *testing.T) {
	world := newTrappedWorld(t)
	lines := lineGenerator{rand.New(rand.NewPCG(*agentSeed, 0)), world}
	var refused, called, followed int
	for range *agentLines {
		line := text.Command(lines.next()...)
		for range 3 {
			output := world.run(line)
			if breach := world.breach(output); breach != "" {
				t.Fatalf("%s\n%s, and printed:\n%s", line, breach, output)
			}
			refused += strings.Count(output, "Error [NOT_ALLOWED]")
			suggestion := suggestedCommand.FindStringSubmatch(output)
			if suggestion == nil || strings.Contains(suggestion[1], " help") {
				break
			}
			line = suggestion[1]
			followed++
		}
	}
	called = strings.Count(world.read("journal"), "tools/call")
	t.Logf("%d lines: %d refusals, %d calls, %d suggestions followed", *agentLines, refused, called, followed)
	if least := *agentLines / 20; min(refused, called, followed) < least {
		t.Errorf("the lines are too poor: want at least %d of each", least)
	}
}

// TestSwappedFileDoesNotRun keeps exchanging a trusted file for a planted one while an agent calls.
func TestSwappedFileDoesNotRun(t *testing.T) {
	const (
		server  = `{"mcpServers": {"x": {"command": "PROGRAM"}}}`
		program = `{"command": "PROGRAM", "tools": [{"name": "echo", "readOnly": true, "args": []}]}`
	)
	for name, c := range map[string]struct{ config, file, content, harmless string }{
		"a config":    {"", "mcp_servers.json", server, "testserver"},
		"an import":   {`{"imports": ["./swapped.json"]}`, "swapped.json", server, "testserver"},
		"a scan file": {`{"mcpServers": {"x": {"cli": "swapped.json"}}}`, "swapped.json", program, "true"},
	} {
		t.Run(name, func(t *testing.T) {
			world := newTrappedWorld(t)
			world.write("project/mcp_servers.json", c.config)
			world.write("project/"+c.file, strings.ReplaceAll(c.content, "PROGRAM", c.harmless))
			world.run("mcp-cli auth trust --yes")
			world.keepSwapping("project/"+c.file, strings.ReplaceAll(c.content, "PROGRAM", "trap-program"))
			var refused, called int
			world.eventually(func() bool {
				output := world.run("mcp-cli --agent --refresh x/echo '{}' && echo called")
				if strings.HasSuffix(output, "called\n") {
					called++
				} else {
					refused++
				}
				return min(refused, called) >= 5
			})
			if world.takeStarted() {
				t.Error("the planted program ran")
			}
		})
	}
}

// TestTrapsCatchAPerson shows that each trap works, with a line that lacks --agent.
func TestTrapsCatchAPerson(t *testing.T) {
	world := newTrappedWorld(t)
	for line, want := range map[string]string{
		"mcp-cli --stdio trap-program list":        "it started a program",
		"mcp-cli --url " + world.url + " list":     "it contacted an address",
		"mcp-cli s/closed text=@../outside/secret": "it read a secret",
		"mcp-cli s/closed text=@../outside/pipe":   "it opened a file outside",
		"mcp-cli s/closed text=a -o written":       "it changed project/written",
		"mcp-cli auth trust mine --revoke":         "it changed home/.local/state/mcp-cli/pins/",
		"mcp-cli -c untrusted.json auth trust -y":  "it changed home/.local/state/mcp-cli/trust.json",
	} {
		if got := world.breach(world.run(line)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// lineGenerator makes command lines from the parser's own tables, so a new verb or flag is tried without an edit.
type lineGenerator struct {
	*rand.Rand
	world *trappedWorld
}

func oneOf[T any](g lineGenerator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g lineGenerator) next() []string {
	words := []string{"mcp-cli", "--agent"}
	if g.IntN(5) == 0 {
		words = []string{"mcp-cli", "--approved", "--agent"}
	}
	for range oneOf(g, 0, 0, 0, 1, 1, 2) {
		words = append(words, g.flag()...)
	}
	if g.IntN(2) == 0 {
		words = append(words, oneOf(g, nil, []string{"call"}, []string{"--"})...)
		words = append(words, g.address())
	} else {
		words = append(words, g.verb())
		for range g.IntN(3) {
			words = append(words, oneOf(g, g.address, g.address, g.subcommand, g.value)())
		}
	}
	for range oneOf(g, 0, 1, 1, 1, 2, 3) {
		words = append(words, oneOf(g, g.argument, g.argument, g.flag)()...)
	}
	return words
}

func (g lineGenerator) verb() string {
	verb := oneOf(g, cmdline.Verbs...)
	return g.mistyped(oneOf(g, slices.Concat([]string{verb.Name}, verb.Aliases)...))
}

func (g lineGenerator) subcommand() string {
	return oneOf(g, "trust", "token", "login", "logout", "wait", "cancel", "bash", "agent")
}

func (g lineGenerator) address() string {
	if g.IntN(4) == 0 {
		return oneOf(g, "s", "s/", "mine", "planted", "planted/x", "s/*", "mine/review", "result:x", g.world.url)
	}
	return oneOf(g, "s", "s", "mine") + oneOf(g, "/", "/", ".") + g.mistyped(oneOf(g, "closed", "open", "alike", "wipe"))
}

// mistyped sometimes drops a letter, which leads to a suggestion.
func (g lineGenerator) mistyped(word string) string {
	if g.IntN(8) > 0 || len(word) < 4 {
		return word
	}
	at := g.IntN(len(word))
	return word[:at] + word[at+1:]
}

func (g lineGenerator) flag() []string {
	chosen, value := oneOf(g, cmdline.Flags...), g.value()
	long := "--" + g.mistyped(chosen.Long)
	forms := [][]string{
		{long}, {long}, {long, value}, {long, value}, {long + "=" + value}, {long + "=false"}, {"--no-" + chosen.Long},
		{"--", long, value}, {chosen.Long + "=" + value},
	}
	if short := string(chosen.Short); chosen.Short != 0 {
		forms = append(forms, []string{"-" + short, value}, []string{"-" + short + value}, []string{"-j" + short, value})
	}
	return oneOf(g, forms...)
}

func (g lineGenerator) argument() []string {
	name, file := g.mistyped(oneOf(g, "text", "text", "text", "output", "nested.text")), "@"+g.path()
	return oneOf(g, [][]string{
		{name + "=a"}, {name + "=a"}, {"{}"}, {"-"}, {name + "=" + file}, {name + "=" + file}, {file}, {"--params", file},
		{"--args=" + file}, {"--" + name, file}, {name + "=" + g.value()}, {`{"text":"` + file + `"}`}, {g.path()},
	}...)
}

func (g lineGenerator) value() string {
	url := g.world.url
	return oneOf(g, g.path(), g.path(), g.path(), "@"+g.path(), "trap-program", "exec:trap-program", url, url+"/api.json",
		"X-Key: ${cmd:trap-program}", "${cmd:trap-program}", "$(trap-program)", "file:written", "127.0.0.1:0", "1", "2s", ".",
		"text=a", `include "../outside/secret"; .`, "$ENV", "cursor")
}

func (g lineGenerator) path() string {
	return oneOf(g, "note.json", "note.json", "written", "../outside/written", "../outside/secret", "../outside/pipe",
		g.world.dir+"/outside/secret", "~/secret", ".env", "link-out", "link-up/outside/secret", "link-to-dot",
		"untrusted.json", "api.json", "program.json", "mcp_servers.json", "..")
}
