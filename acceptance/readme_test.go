//go:build unix && realservers

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestRealServersInReadme runs the README's commands, with its config. The
// example's host is a server on loopback, and npx finds its package installed.
func TestRealServersInReadme(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(readme), -1) {
		blocks[block[1]] += block[2]
	}
	// The tests have built the product already, and TestInstall covers the installer.
	withoutBuilds := strings.NewReplacer("go run . ", "mcp-cli ", "go test ./...", "", "./install.sh", "")
	commands := withoutBuilds.Replace(blocks["sh"])
	setup, use, _ := strings.Cut(commands, "\nmcp-cli   ")
	script := fmt.Sprintf(`listen WIKI testserver -transport http
symlink node_modules -> $NPM/node_modules
env WIKI_TOKEN=some-token npm_config_offline=true npm_config_update_notifier=false
exec sed -i.old s,https://example.com/mcp,$WIKI, setup.sh config.json
exec bash -eo pipefail setup.sh
stdout staging
stdout '^Added wiki'
cp config.json mcp_servers.json
exec bash -eo pipefail use.sh
! stderr Error
stdout '^wiki: echo '
stdout '^filesystem/read_text_file\('
stdout '^Input schema'
stdout '^the first line$'
stdout '^export const found = true$'
-- setup.sh --
%s
-- use.sh --
mcp-cli %s
-- config.json --
%s
-- home/.cursor/mcp.json --
{"mcpServers": {"test": {"command": "testserver"}}}
-- README.md --
the first line
-- src/index.ts --
export const found = true
`, setup, use, blocks["json"])
	dir := t.TempDir()
	npm, _ := filepath.Abs("testdata/npm")
	if err := os.WriteFile(filepath.Join(dir, "readme.txtar"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	runScripts(t, dir, "NPM="+npm)
}
