//go:build unix && realservers

package acceptance

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var updateExamples = flag.Bool("update", false, "write what each example printed into its page")

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n.*?^```$")
	// exampleCommand matches a command, which goes on after a backslash, with the output that is shown for it.
	exampleCommand = regexp.MustCompile("(?m)^\\$ ((?:.*\\\\\n)*.*\n)((?:[^$`\n].*\n|\n)*)")
	// idsAndTimes matches what differs from run to run: ids, and times with their unit.
	idsAndTimes = regexp.MustCompile(`result:\w{16}|\d{4}-\d\d-\d\dT[\d:]+Z|[\d.]+ m?s\b`)
)

// TestRealExamples runs the console blocks of each page in order, in an empty project, and compares their output.
// npx finds its packages installed.
func TestRealExamples(t *testing.T) {
	for _, page := range []string{"README.md", "docs/guide.md", "docs/troubleshooting.md", "docs/switching.md"} {
		t.Run(page, func(t *testing.T) {
			path, reader, count := filepath.Join("..", page), newReader(t), 0
			asRun := consoleBlock.ReplaceAllStringFunc(readPage(t, path), func(block string) string {
				return exampleCommand.ReplaceAllStringFunc(block, func(shown string) string {
					count++
					return reader.try(shown)
				})
			})
			if count == 0 {
				t.Error("the page has no example")
			}
			if *updateExamples {
				reader.check(os.WriteFile(path, []byte(asRun), 0o600))
			}
		})
	}
}

// reader is someone at a shell in /home/me/shop.
type reader struct{ *fixture }

func newReader(t *testing.T) reader {
	r := reader{newFixture(t)}
	var err error
	r.dir, err = filepath.EvalSymlinks(r.dir)
	r.check(err)
	packages, err := filepath.Abs("testdata/npm/node_modules")
	r.check(err)
	r.check(os.MkdirAll(filepath.Join(r.dir, "shop", ".git"), 0o700))
	r.check(os.Symlink(packages, filepath.Join(r.dir, "node_modules")))
	r.environ = append(r.environ, "HOME="+r.dir, "TMPDIR="+r.dir, "MCP_REGISTRY_URL=http://127.0.0.1:1",
		"npm_config_offline=true", "npm_config_update_notifier=false")
	t.Cleanup(func() { r.run("mcp-cli stop") })
	return r
}

func (r reader) run(line string) string {
	shell := exec.Command("bash", "-c", line)
	shell.Dir, shell.Env = filepath.Join(r.dir, "shop"), r.environ
	output, _ := shell.CombinedOutput()
	return strings.ReplaceAll(string(output), r.dir, "/home/me")
}

// try runs an example, and returns it with the output that it gave.
func (r reader) try(shown string) string {
	parts := exampleCommand.FindStringSubmatch(shown)
	got := r.run(parts[1])
	if got != "" && !strings.HasSuffix(got, "\n") {
		got += "\n"
	}
	if idsAndTimes.ReplaceAllString(got, "") == idsAndTimes.ReplaceAllString(parts[2], "") {
		return shown
	}
	if !*updateExamples {
		r.Errorf("$ %sprinted:\n%sand the page shows:\n%s", parts[1], got, parts[2])
	}
	return "$ " + parts[1] + got
}
