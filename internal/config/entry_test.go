package config_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mcp-cli/internal/config"
)

// load writes a config and a server.env into one folder, and loads the config.
func load(t *testing.T, content, envFile string) *config.Config {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{"mcp_servers.json": content, "server.env": envFile} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := config.Load(filepath.Join(dir, "mcp_servers.json"))
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func server(t *testing.T, loaded *config.Config, name string) *config.Server {
	t.Helper()
	server, err := loaded.Server(name)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

// An entry's "env" overrides no variable for the entry's own keys.
func TestEveryKeyExpandsFromTheSameVariables(t *testing.T) {
	t.Setenv("OUTER", "environment")
	t.Setenv("MCP_STRICT_ENV", "")
	loaded := load(t, `{"mcpServers": {
		"both": {"command": "x", "envFile": "server.env", "env": {"FILED": "entry", "OUTER": "entry"},
			"args": ["${FILED}", "${OUTER}"], "disabledTools": ["${FILED}", "${OUTER}"]},
		"only": {"url": "http://127.0.0.1/", "env": {"ONLY_IN_ENV": "entry"}, "headers": {"X": "${ONLY_IN_ENV}"}}
	}}`, "FILED=file\nOTHER=file\n")

	both := server(t, loaded, "both")
	want := []string{"file", "environment"}
	if !slices.Equal(both.Args, want) || !slices.Equal(both.DisabledTools, want) {
		t.Errorf("args are %q and disabledTools %q, want %q for both", both.Args, both.DisabledTools, want)
	}
	wantEnv := map[string]string{"FILED": "entry", "OUTER": "entry", "OTHER": "file"}
	if !maps.Equal(both.Env, wantEnv) {
		t.Errorf("the process gets %v, want %v", both.Env, wantEnv)
	}
	if got := server(t, loaded, "only").Headers["X"]; got != "entry" {
		t.Errorf("a variable that only env sets gives %q", got)
	}
}

func TestServersShareNothing(t *testing.T) {
	loaded := load(t, `{"events": ["stderr"], "mcpServers": {
		"a": {"command": "x", "args": ["${FILED}"], "envFile": "server.env", "env": {"OWN": "a"}, "logLevel": "info"},
		"b": {"command": "x", "args": ["${FILED}"], "envFile": "server.env"}
	}}`, "FILED=file\n")

	first := server(t, loaded, "a")
	first.Env["FILED"] = "changed"
	first.Variables["FILED"] = "changed"
	first.Args[0] = "changed"
	first.Events[0] = "changed"

	for _, name := range []string{"a", "b"} {
		s := server(t, loaded, name)
		got := []string{s.Env["FILED"], s.Variables["FILED"], s.Args[0], s.Events[0]}
		if want := []string{"file", "file", "file", "stderr"}; !slices.Equal(got, want) {
			t.Errorf("%s has %q after another read was changed, want %q", name, got, want)
		}
	}
	if b := server(t, loaded, "b"); b.Env["OWN"] != "" || b.LogLevel != "" {
		t.Errorf("b has the env %v and the logLevel %q of a", b.Env, b.LogLevel)
	}
}
