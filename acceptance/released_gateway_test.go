//go:build unix && released

package acceptance

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
)

// testGateway sends the requests of testdata/released/gateway.txtar to the
// gateways of the release and of this checkout, and compares the answers.
func testGateway(t *testing.T, released release) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/released/gateway.txtar")
	if err != nil {
		t.Fatal(err)
	}
	compare := func(name string, run func(*fixture) []outcome) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before := run(newFixtureWithFiles(t, released.binary))
			after := run(newFixtureWithFiles(t, currentBinary(t)))
			compareOutcomes(t, before, after)
		})
	}
	for _, file := range archive.Files {
		args := strings.Fields(file.Name)[1:]
		requests := string(file.Data)
		if strings.HasPrefix(file.Name, "routes") {
			compare(file.Name, func(f *fixture) []outcome { return f.serve("mcp", args...).fetchEach(requests) })
			continue
		}
		for _, transport := range []string{"stdio", "mcp", "sse"} {
			for _, revision := range eras {
				if transport == "sse" && revision == protocol.Modern {
					continue
				}
				compare(file.Name+"/"+transport+"/"+revision, func(f *fixture) []outcome {
					return f.serve(transport, args...).connect(revision, "{}").askEach(requests)
				})
			}
		}
	}
}

func newFixtureWithFiles(t *testing.T, binary string) *fixture {
	f := newFixtureFor(t, binary)
	f.check(writeSharedFiles(f.dir))
	return f
}

// askEach sends a request for each line, which is "[prose] METHOD [PARAMS]".
// An outcome holds the progress that came before the response, too.
func (c *rawClient) askEach(lines string) []outcome {
	var answers transcript
	for line := range strings.Lines(lines) {
		request, isProse := strings.CutPrefix(strings.TrimSpace(line), "prose ")
		method, params, _ := strings.Cut(request, " ")
		c.meta = c.meta.With("progressToken", "token")
		response := c.ask(method, params)
		result := outcome{command: request, isProse: isProse, calls: answers.newCalls(c.read("journal"))}
		for _, message := range c.unread {
			if message.Get("method").Str == "notifications/progress" {
				result.stdout += message.Raw + "\n"
			}
		}
		c.unread = nil
		result.stdout += response.Raw + "\n"
		answers.outcomes = append(answers.outcomes, result.normalized(c.dir, "$WORK"))
	}
	return answers.outcomes
}

// fetchEach makes an HTTP request for each line, which is "[prose] METHOD PATH[ | BODY[ | HEADER: VALUE]…]".
func (p *process) fetchEach(lines string) []outcome {
	var answers transcript
	for line := range strings.Lines(lines) {
		request, isProse := strings.CutPrefix(strings.TrimSpace(line), "prose ")
		route, rest, _ := strings.Cut(request, " | ")
		method, path, _ := strings.Cut(route, " ")
		parts := strings.Split(rest, " | ")
		var headers []string
		for _, header := range parts[1:] {
			headers = append(headers, strings.SplitN(header, ": ", 2)...)
		}
		response := p.fetch(p.Context(), method, strings.TrimSuffix(p.url, "/mcp")+path, parts[0], headers...)
		body, err := io.ReadAll(response.Body)
		p.check(err)
		p.check(response.Body.Close())
		result := outcome{command: request, status: response.StatusCode, isProse: isProse, stdout: string(body)}
		if gjson.ValidBytes(body) {
			result.stdout = fmt.Sprintf("%s\n%s\n", response.Header.Get("Content-Type"), body)
		}
		result.calls = answers.newCalls(p.read("journal"))
		answers.outcomes = append(answers.outcomes, result.normalized(p.dir, "$WORK"))
	}
	return answers.outcomes
}
