//go:build unix && realservers

package acceptance

import (
	"os"
	"path/filepath"
	"testing"
)

// TestRealServers needs Node 24, curl and jq, and: npm install --prefix acceptance/testdata/npm
func TestRealServers(t *testing.T) {
	npm, err := filepath.Abs("testdata/npm")
	if err != nil {
		t.Fatal(err)
	}
	programs := filepath.Join(npm, "node_modules", ".bin")
	if _, err := os.Stat(programs); err != nil {
		t.Fatalf("%v; run: npm install --prefix acceptance/testdata/npm", err)
	}
	runScripts(t, "testdata/real", "NPM="+npm, "PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"))
}
