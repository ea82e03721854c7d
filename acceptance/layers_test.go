package acceptance

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The table in ARCHITECTURE.md lists the packages from the top down.
func TestImportsPointDown(t *testing.T) {
	architecture, err := os.ReadFile("../ARCHITECTURE.md")
	if err != nil {
		t.Fatal(err)
	}
	order := []string{"mcp-cli"}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z/]+)` \\|").FindAllSubmatch(architecture, -1) {
		order = append(order, "mcp-cli/"+string(row[1]))
	}
	const pathAndImports = `{{.ImportPath}} {{join .Imports " "}}`
	listed, err := exec.Command("go", "list", "-deps", "-f", pathAndImports, "..", "../client").Output()
	if err != nil {
		t.Fatal(err)
	}
	isForeign := func(path string) bool { return !strings.HasPrefix(path, "mcp-cli") }
	for line := range strings.Lines(string(listed)) {
		packages := slices.DeleteFunc(strings.Fields(line), isForeign)
		for i, path := range packages {
			if !slices.Contains(order, path) {
				t.Errorf("ARCHITECTURE.md does not list %s", path)
			} else if i > 0 && slices.Index(order, path) < slices.Index(order, packages[0]) {
				t.Errorf("%s imports %s, which is above it", packages[0], path)
			}
		}
	}
}
