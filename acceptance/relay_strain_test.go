//go:build unix

package acceptance

import (
	"io"
	"strings"
	"testing"
	"time"
)

// finish returns all the output of a command that must succeed.
func (p *process) finish() string {
	p.Helper()
	output, err := io.ReadAll(p.output)
	p.check(err)
	if err := p.cmd.Wait(); err != nil {
		p.Fatalf("%v: %v\n%s", p.cmd, err, output)
	}
	return string(output)
}

func TestARelaySlowsAServerThatReportsAChangeAfterEachList(t *testing.T) {
	f := newFixture(t)
	f.server("a", "-fault changed-after-list")
	defer func() { f.start(f.binary, "stop", "a").finish() }()
	start := time.Now()
	f.start(f.binary, "a/echo", "message=hi").finish()
	time.Sleep(2 * time.Second)
	f.wantFewLists(start)

	f.start(f.binary, "a/add_tool", "name=fresh").finish()
	if listing := f.start(f.binary, "a").finish(); !strings.Contains(listing, "fresh") {
		t.Errorf("the new tool is not in:\n%s", listing)
	}
}
