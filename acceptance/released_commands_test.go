//go:build unix && released

package acceptance

import (
	"errors"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"mcp-cli/internal/text"
)

var (
	exact = flag.Bool("exact", false, "also compare stderr, errors' words and prose with the release's")
	show  = flag.Bool("show", false, "with -v, log what each compared command gave")
)

// testCommands runs each script of testdata/released/commands with the release
// and with this checkout, warm and direct, and compares the outcomes.
func testCommands(t *testing.T, released release) {
	t.Parallel()
	scripts, err := filepath.Glob("testdata/released/commands/*.txtar")
	if len(scripts) == 0 {
		t.Fatalf("found no scripts: %v", err)
	}
	for mode, variable := range modes {
		for _, script := range scripts {
			t.Run(mode+"/"+strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
				t.Parallel()
				before := &recorder{binary: released.binary, isRelease: true}
				after := &recorder{binary: currentBinary(t)}
				t.Run("release", func(t *testing.T) { before.runScript(t, script, variable) })
				t.Run("current", func(t *testing.T) { after.runScript(t, script, variable) })
				compareOutcomes(t, before.outcomes, after.outcomes)
			})
		}
	}
}

func compareOutcomes(t *testing.T, before, after []outcome) {
	if len(before) == 0 || len(before) != len(after) {
		t.Errorf("the release ran %d commands, and this checkout %d", len(before), len(after))
	}
	for i := range min(len(before), len(after)) {
		if *show {
			t.Logf("%s\n%s", before[i].command, before[i].whole())
		}
		want, got := before[i].promised(), after[i].promised()
		if *exact {
			want, got = before[i].whole(), after[i].whole()
		}
		if got != want {
			t.Errorf("%s\n%.4000s", before[i].command, diff.Diff("release", []byte(want), "current", []byte(got)))
		}
	}
}

// recorder runs one script with one binary, and keeps its commands' outcomes.
type recorder struct {
	binary    string
	isRelease bool
	outcomes  []outcome
	// seenCalls counts the calls in the journal that earlier outcomes hold.
	seenCalls int
}

// runScript runs a script that has these commands beside the usual ones:
//
//	[!] mcp-cli ARGS…            records an outcome whose stdout is promised
//	[!] compare PROGRAM ARGS…    does the same for any program
//	[!] prose PROGRAM ARGS…      records one whose stdout is text for a reader, which may improve
//
// With the release, a command must fail if it has a !, and else succeed. So a
// broken fixture cannot make both binaries fail alike.
func (r *recorder) runScript(t *testing.T, script, mode string) {
	scriptCommands := maps.Clone(commands)
	scriptCommands["mcp-cli"] = func(ts *testscript.TestScript, negated bool, args []string) {
		r.run(ts, negated, append([]string{"mcp-cli"}, args...), false)
	}
	scriptCommands["compare"] = func(ts *testscript.TestScript, negated bool, argv []string) {
		r.run(ts, negated, argv, false)
	}
	scriptCommands["prose"] = func(ts *testscript.TestScript, negated bool, argv []string) {
		r.run(ts, negated, argv, true)
	}
	testscript.Run(t, testscript.Params{
		Files:           []string{script},
		Cmds:            scriptCommands,
		ContinueOnError: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, mode, "BROWSER=browser")
			withModel(env)
			return errors.Join(install(env, r.binary), writeFixtures(env.WorkDir), isolate(env))
		},
	})
}

// install makes a binary the script's mcp-cli, as $WORK/installed/mcp-cli.
func install(env *testscript.Env, binary string) error {
	dir := filepath.Join(env.WorkDir, "installed")
	env.Setenv("PATH", dir+string(os.PathListSeparator)+env.Getenv("PATH"))
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return os.Link(binary, filepath.Join(dir, "mcp-cli"))
}

// writeFixtures adds the files that all scripts share, unless the script has its own of that name.
func writeFixtures(dir string) error {
	fixtures, err := txtar.ParseFile("testdata/released/fixtures.txtar")
	if err != nil {
		return err
	}
	fixtures.Files = slices.DeleteFunc(fixtures.Files, func(file txtar.File) bool {
		_, err := os.Stat(filepath.Join(dir, file.Name))
		return err == nil
	})
	return txtar.Write(fixtures, dir)
}

func (r *recorder) run(ts *testscript.TestScript, wantFailure bool, argv []string, isProse bool) {
	result := outcome{command: quoteWords(argv), isProse: isProse}
	err := ts.Exec(argv[0], argv[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		result.status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	result.stdout = ts.ReadFile("stdout")
	result.stderr = ts.ReadFile("stderr")
	r.record(ts, result)
	if stackTrace.MatchString(result.stderr) {
		ts.Fatalf("it crashed")
	}
	if r.isRelease && wantFailure != (result.status != 0) {
		ts.Fatalf("the release exits with %d, against the script", result.status)
	}
}

var journalCall = regexp.MustCompile(`(?m)^\S+ tools/call .*\n`)

// record adds the calls that reached a test server to an outcome, and keeps it.
func (r *recorder) record(ts *testscript.TestScript, result outcome) {
	calls := journalCall.FindAllString(ts.ReadFile(ts.Getenv("JOURNAL")), -1)
	result.calls = strings.Join(slices.Sorted(slices.Values(calls[r.seenCalls:])), "")
	r.seenCalls = len(calls)
	for _, part := range []*string{&result.command, &result.stdout, &result.stderr, &result.calls} {
		*part = normalize(ts, *part)
	}
	r.outcomes = append(r.outcomes, result)
}

func quoteWords(argv []string) string {
	var words []string
	for _, word := range argv {
		words = append(words, text.Quote(word))
	}
	return strings.Join(words, " ")
}
