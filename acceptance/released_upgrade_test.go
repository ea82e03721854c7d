//go:build unix && released

package acceptance

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// testUpgrade runs the scripts of testdata/released/upgrade. In those, mcp-cli
// is the release until the command "upgrade" puts this checkout's binary in its place.
func testUpgrade(t *testing.T, released release) {
	t.Parallel()
	current := currentBinary(t)
	scriptCommands := maps.Clone(commands)
	scriptCommands["upgrade"] = command(0, func(ts *testscript.TestScript, _ []string) {
		installed := filepath.Join(ts.Getenv("WORK"), "installed", "mcp-cli")
		ts.Check(os.Remove(installed))
		ts.Check(os.Link(current, installed))
	})
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/released/upgrade",
		Cmds: scriptCommands,
		Setup: func(env *testscript.Env) error {
			env.Setenv("BROWSER", "browser")
			withModel(env)
			return errors.Join(install(env, released.binary), isolate(env))
		},
	})
}
