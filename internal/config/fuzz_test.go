package config_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
)

// FuzzConfig wants every file loaded, or refused with a code.
func FuzzConfig(f *testing.F) {
	for _, seed := range []string{
		`{"mcpServers":{"a":{"command":"${A:-${B:-x}}","args":[1,"${"],"env":{"K":"${SET}"},"timeout":"2m","hide":["[a"]}},} // c`,
		"\uFEFF" + `{"logLevel":"info","mcpServers":{"w":{"url":"http://u:p@h/?k=${SET}","oauth":{"scopes":"a b"},"aliases":{"a.b":"c"},"flags":{"t":{"m":"n"}}}},"chat":{"model":"m"}}`,
		`{"servers":{"v":{"type":"stdio","command":"x","args":["${input:k}","${env:SET}","${workspaceFolder}"]}},"inputs":[]}`,
		`{"mcp":{"o":{"type":"local","command":["x","{env:SET}"],"environment":{}}}} /*`,
		"[mcp_servers.c]\ncommand = \"x\"\nenabled_tools = [\"a\"]\nstartup_timeout_sec = 1.5\n",
		`{"mcpServers":{"list":["npx"],"text":"npx","none":null}}`,
	} {
		f.Add(seed)
	}
	const secret = "a-secret-value"
	f.Setenv("SET", secret)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		if strings.Contains(content, "imports") || strings.Contains(strings.ToLower(content), "file") {
			return // These would name files of this machine.
		}
		// failed reports whether there is an error, and checks that it is fit to show.
		failed := func(err error) bool {
			if err == nil {
				return false
			}
			if _, hasCode := errors.AsType[*fault.Error](err); !hasCode || strings.Contains(err.Error(), secret) {
				t.Fatalf("%v has no code, or shows a secret", err)
			}
			return true
		}
		for _, name := range []string{"config.json", "config.toml"} {
			path := filepath.Join(dir, name)
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			loaded, err := config.Load(path)
			if failed(err) {
				continue
			}
			_, _, err = loaded.Chat()
			failed(err)
			for _, name := range loaded.Names() {
				loaded.UnknownKeys(name)
				server, err := loaded.Server(name)
				if failed(err) {
					continue
				}
				shown, err := json.Marshal(server)
				leaks := strings.Contains(string(shown), secret) && !strings.Contains(content, secret)
				if err != nil || leaks {
					t.Fatalf("it is shown as %s (%v)", shown, err)
				}
			}
		}
	})
}
