package relay

import (
	"strings"
	"testing"

	"mcp-cli/internal/config"
)

func TestWhatSetsIdentitiesApart(t *testing.T) {
	base := func() Identity {
		variables := map[string]string{"A": "1"}
		return Identity{Server: "s", Config: "c", Definition: "d", FolderID: "1", Variables: variables}
	}
	tests := []struct {
		name       string
		change     func(*Identity)
		shares     bool
		difference string
	}{
		{"nothing", func(*Identity) {}, true, ""},
		{"another path to the folder", func(id *Identity) { id.Folder = "/link" }, true, ""},
		{"the definition", func(id *Identity) { id.Definition = "edited" }, false, ""},
		{"the folder", func(id *Identity) { id.Folder, id.FolderID = "/b", "2" }, false, "runs in /b"},
		{"a value", func(id *Identity) { id.Variables["A"] = "2" }, false, "differs in A ("},
		{"one more variable", func(id *Identity) { id.Variables["B"] = "" }, false, "differs in B ("},
		{"one variable less", func(id *Identity) { clear(id.Variables) }, false, "differs in A ("},
		{"the roots", func(id *Identity) { id.Roots, id.Definition = []string{"/r"}, "rooted" }, false, "other roots"},
		{"the build", func(id *Identity) { id.Build = "newer" }, false, "another build"},
	}
	for _, test := range tests {
		other := base()
		test.change(&other)
		if shares := base().Digest() == other.Digest(); shares != test.shares {
			t.Errorf("%s: shares is %t", test.name, shares)
		}
		got := base().hashed().differences(other.hashed())
		if !strings.Contains(got, test.difference) || (got == "") != (test.difference == "") {
			t.Errorf("%s: the difference is %q, want %q", test.name, got, test.difference)
		}
		if base().entryDigest() != other.entryDigest() {
			t.Errorf("%s: they are no longer instances of one entry", test.name)
		}
	}
}

func TestIdentifyTakesOnlyTheVariablesThatMatter(t *testing.T) {
	program := &config.Server{Name: "s", Command: "s", InheritEnv: true, Env: map[string]string{"OVERRIDDEN": "x"}}
	remote := &config.Server{Name: "s", URL: "http://127.0.0.1:1/sse"}
	tests := []struct {
		server   *config.Server
		variable string
		matters  bool
	}{
		{program, "RELAY_TEST_KEY", true},
		{program, "SHLVL", false},
		{program, "MCP_TIMEOUT", false},
		{program, "OVERRIDDEN", false},
		{remote, "RELAY_TEST_KEY", false},
	}
	for _, test := range tests {
		digestWith := func(value string) string {
			t.Setenv(test.variable, value)
			id, err := Identify(test.server, "config.json", "definition", Scope{})
			if err != nil {
				t.Fatal(err)
			}
			return id.Digest()
		}
		if matters := digestWith("1") != digestWith("2"); matters != test.matters {
			t.Errorf("%s matters to %+v: %t", test.variable, test.server, matters)
		}
	}
}
