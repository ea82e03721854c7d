package config_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mcp-cli/internal/config"
)

func TestUnknownKeys(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mcp_servers.json")
	err := os.WriteFile(path, []byte(`{"import": [], "mcpServers": {
		"good": {"command": "x", "env": {"ANY": "${UNSET_HERE}"}, "idleTimeout": 1, "roots": "."},
		"bad": {"comand": "x", "oauth": {"clientID": "a", "scopes": "b"}, "zzz": 1, "disabled": true}}}`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := config.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string][]config.UnknownKey{
		"":       {{Key: "import", Nearest: "imports", File: path}},
		"good":   nil,
		"absent": nil,
		"bad": {
			{Key: "comand", Nearest: "command"},
			{Key: "oauth.clientID", Nearest: "oauth.clientId"},
			{Key: "zzz", Nearest: ""},
		},
	} {
		if got := loaded.UnknownKeys(name); !slices.Equal(got, want) {
			t.Errorf("%q has %v, want %v", name, got, want)
		}
	}
}
