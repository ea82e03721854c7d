package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/testing/home"
)

func TestAMistakeAmongClientsIsAnError(t *testing.T) {
	home.Isolate(t)
	digest := `{"tokenSha256": "` + TokenDigest("a") + `"}`
	for member, want := range map[string]string{
		`"Clients": {}`:                                         "no token would be needed",
		`"client": {}`:                                          "no token would be needed",
		`"clients": ["ci"]`:                                     "must be an object",
		`"clients": {"ci": "a"}`:                                "be an object",
		`"clients": {"": {}}`:                                   "must have a name",
		`"clients": {"ci": {}, "ci": {}}`:                       "listed twice",
		`"clients": {"ci": {"token": "a"}}`:                     `"token" is unknown`,
		`"clients": {"ci": {"tokenSha256": "mcp_A"}}`:           "64 hex digits",
		`"clients": {"ci": {"readOnly": "yes"}}`:                "true or false",
		`"clients": {"ci": {"allowedTools": "git/*"}}`:          "an array",
		`"clients": {"ci": {"disabledTools": ["git"]}}`:         `write "git/*"`,
		`"clients": {"ci": {"disabledTools": ["{a/*}"]}}`:       "between braces",
		`"clients": {"a": ` + digest + `, "b": ` + digest + "}": "same token",
	} {
		path := filepath.Join(t.TempDir(), "config.json")
		if err := os.WriteFile(path, []byte(`{"mcpServers": {"git": {}}, `+member+"}"), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := loaded.Clients(); !fault.Is(err, fault.ConfigInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", member, err, want)
		}
	}
}

func TestWhatAClientMayUse(t *testing.T) {
	for _, test := range []struct {
		allowed, disabled       []string
		server, tool, resources bool
	}{
		{nil, nil, true, true, true},
		{[]string{}, nil, false, false, false},
		{[]string{"*"}, nil, true, true, true},
		{[]string{"GIT/*"}, nil, true, true, true},
		{[]string{"{git,wiki}/l*"}, nil, true, true, false},
		{[]string{"log"}, nil, true, true, false},
		{[]string{"git/git://*"}, nil, true, false, false},
		{[]string{"github/*"}, nil, false, false, false},
		{[]string{"git/*"}, []string{"*/log"}, true, false, true},
		{nil, []string{"g*/*"}, false, false, false},
	} {
		c := Client{AllowedTools: test.allowed, DisabledTools: test.disabled}
		server, tool, resources := c.Sees("git"), c.Allows("git", "log"), c.AllowsResource("git", "git://a/b")
		if server != test.server || tool != test.tool || resources != test.resources {
			t.Errorf("%+v gave %v, %v and %v", test, server, tool, resources)
		}
	}
}
