//go:build unix && released

package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	apidiff        = "golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f"
	aliasesPackage = "acceptance/testdata/released/aliases"
)

// testAPI fails for each change of a public package that could break a program built on the release.
func testAPI(t *testing.T, released release) {
	t.Parallel()
	aliases := filepath.Join(released.source, aliasesPackage)
	if _, err := os.Stat(aliases); err != nil { // The first release lacks it.
		if err := os.CopyFS(aliases, os.DirFS(filepath.Join("..", aliasesPackage))); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"client", "config", "output", aliasesPackage} {
		exportData := filepath.Join(t.TempDir(), "api")
		mustRun(t, released.source, "go", "run", apidiff, "-w", exportData, "mcp-cli/"+name)
		// It exits with 0 whatever it finds.
		changes := mustRun(t, "..", "go", "run", apidiff, "-incompatible", exportData, "mcp-cli/"+name)
		for change := range strings.Lines(changes) {
			if !isAliasTargetRenamed(change) {
				t.Errorf("%s %s", name, change)
			}
		}
	}
}

var (
	typeChange  = regexp.MustCompile(`: changed from (.+) to (.+)`)
	aliasChange = regexp.MustCompile(
		`^- (\w+\.)?(Server|Error|ClientError): changed from \*?mcp-cli/internal/\S+ to \*?mcp-cli/internal/\S+\n`)
)

// isAliasTargetRenamed reports whether a change is only a new name for the internal
// type behind an alias. No caller can spell that name, and the type's members are
// compared through aliasesPackage.
func isAliasTargetRenamed(change string) bool {
	if aliasChange.MatchString(change) {
		return true
	}
	// A signature is printed with the alias, so it reads the same before and after.
	types := typeChange.FindStringSubmatch(change)
	return types != nil && types[1] == types[2]
}
