//go:build unix

package acceptance

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mcp-cli/internal/cli"
	testissuer "mcp-cli/internal/testing/issuer"
	testserver "mcp-cli/internal/testing/server"
)

// TestMain puts programs on PATH: mcp-cli, built from this checkout, and the
// others, which are played by the test binary.
func TestMain(m *testing.M) {
	// Linking the product in makes a change to it expire cached test results.
	runtime.KeepAlive(cli.Run)
	testscript.Main(withProduct{m}, map[string]func(){
		"testserver": testserver.Main,
		"testapi":    testserver.API,
		"testissuer": testissuer.Main,
		"browser":    testissuer.Browser,
		"launch":     launch,
	})
}

// withProduct builds mcp-cli before it runs the tests.
type withProduct struct{ *testing.M }

func (m withProduct) Run() int {
	dir, err := os.MkdirTemp("", "mcp-cli")
	if err != nil {
		log.Print(err)
		return 1
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "mcp-cli")
	build := exec.Command("go", "build", "-buildvcs=false", fmt.Sprint("-race=", racing()), "-o", binary, "..")
	if out, err := build.CombinedOutput(); err != nil {
		log.Printf("%v: %v\n%s", build, err, out)
		return 1
	}
	_ = os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	// Scripts mostly wait, so many can run at once. A -parallel on the command line still wins.
	_ = flag.Set("test.parallel", fmt.Sprint(max(8, runtime.NumCPU())))
	return m.M.Run()
}

// racing reports whether the tests were built with the race detector.
func racing() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
