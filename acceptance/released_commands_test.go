//go:build unix && released

package acceptance

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"mcp-cli/internal/text"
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

// recorder runs one script with one binary, and keeps its commands' outcomes.
type recorder struct {
	transcript
	binary    string
	isRelease bool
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
			return errors.Join(install(env, r.binary), writeSharedFiles(env.WorkDir), isolate(env))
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

// writeSharedFiles adds the files that all scripts share, unless the script has its own of that name.
func writeSharedFiles(dir string) error {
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
	result := outcome{command: quoteWords(argv), isProse: isProse, status: execute(ts, argv)}
	result.stdout = ts.ReadFile("stdout")
	result.stderr = ts.ReadFile("stderr")
	result.calls = r.newCalls(ts.ReadFile(ts.Getenv("JOURNAL")))
	r.outcomes = append(r.outcomes, result.normalized(randomNames(ts)...))
	if stackTrace.MatchString(result.stderr) {
		ts.Fatalf("it crashed")
	}
	if r.isRelease && wantFailure != (result.status != 0) {
		ts.Fatalf("the release exits with %d, against the script", result.status)
	}
}

// randomNames returns the names that are a script's own, each followed by its replacement.
func randomNames(ts *testscript.TestScript) []string {
	pairs := []string{ts.Getenv("WORK"), "$WORK", ts.Getenv("XDG_RUNTIME_DIR"), "$XDG_RUNTIME_DIR"}
	jobs, _ := os.ReadDir(filepath.Join(ts.Getenv("XDG_STATE_HOME"), "mcp-cli", "jobs"))
	for _, job := range jobs {
		if id, isJob := strings.CutSuffix(job.Name(), ".jsonl"); isJob {
			pairs = append(pairs, id, "JOB")
		}
	}
	return pairs
}

func quoteWords(argv []string) string {
	var words []string
	for _, word := range argv {
		words = append(words, text.Quote(word))
	}
	return strings.Join(words, " ")
}
