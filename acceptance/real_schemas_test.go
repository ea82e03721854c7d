//go:build unix && realservers

package acceptance

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/testing/schematest"
)

var schemaCatalog = flag.String("catalog", "", "a JSON `file` of more servers' tools to check: {server: {tools}}")

// unsatisfiableTools are operations whose body, on purpose, is an allOf of different types.
var unsatisfiableTools = []string{"quirks_entirelyIncompatibleAllOf", "quirks_partiallyUsableIncompatibleAllOf"}

// TestRealSchemasGiveSignatureAndHelp checks each tool of npm's reference servers and of public
// OpenAPI documents. It needs node, and: npm install --prefix acceptance/testdata/npm
func TestRealSchemasGiveSignatureAndHelp(t *testing.T) {
	modules, err := filepath.Abs("testdata/npm/node_modules")
	if err != nil {
		t.Fatal(err)
	}
	documents, _ := filepath.Glob(modules + "/@readme/oas-examples/[23].?/json/*.json")
	if len(documents) == 0 {
		t.Fatal("run: npm install --prefix acceptance/testdata/npm")
	}
	documents = append(documents, modules+"/@octokit/openapi/generated/api.github.com.json")

	t.Run("servers", func(t *testing.T) {
		var tools []gjson.Result
		for _, name := range []string{"everything", "filesystem", "memory"} {
			entry := map[string]any{"command": modules + "/.bin/mcp-server-" + name}
			if name == "filesystem" {
				entry["args"] = []string{t.TempDir()}
			}
			listed := listToolsOfEntry(t, entry)
			if len(listed) == 0 {
				t.Errorf("%s lists no tools", name)
			}
			tools = append(tools, listed...)
		}
		checkHelpOfTools(t, tools)
	})
	t.Run("documents", func(t *testing.T) {
		var tools []gjson.Result
		for _, path := range documents {
			// Listing sends no request, so nothing has to listen at the base URL.
			entry := map[string]any{"openapi": path, "baseUrl": "http://127.0.0.1:1"}
			tools = append(tools, listToolsOfEntry(t, entry)...)
		}
		checkHelpOfTools(t, tools)
	})
	if *schemaCatalog != "" {
		t.Run("catalog", func(t *testing.T) {
			data, err := os.ReadFile(*schemaCatalog)
			if err != nil {
				t.Fatal(err)
			}
			var tools []gjson.Result
			for server := range rawjson.Parse(data).Values() {
				tools = append(tools, server.Get("tools").Array()...)
			}
			checkHelpOfTools(t, tools)
		})
	}
}

// listToolsOfEntry returns the definitions that mcp-cli lists for one entry of a config.
func listToolsOfEntry(t *testing.T, entry map[string]any) []gjson.Result {
	home := t.TempDir()
	config := rawjson.Marshal(map[string]any{"mcpServers": map[string]any{"real": entry}})
	if err := os.WriteFile(filepath.Join(home, "mcp_servers.json"), config, 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := exec.Command("mcp-cli", "real", "--json")
	cmd.Dir = home
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "MCP_NO_DAEMON=1"}
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", entry, err, &stderr)
	}
	return rawjson.Get(out, "tools").Array()
}

func checkHelpOfTools(t *testing.T, definitions []gjson.Result) {
	if len(definitions) == 0 {
		t.Fatal("there are no tools to check")
	}
	t.Logf("%d tools", len(definitions))
	for _, definition := range definitions {
		tool := schema.NewTool(rawjson.Bytes(definition))
		err := schematest.CheckHelp(tool)
		if slices.Contains(unsatisfiableTools, tool.Name) {
			if !errors.Is(err, schematest.ErrExampleRefused) {
				t.Errorf("%s should only lack a valid example, but gives %v", tool.Name, err)
			}
		} else if err != nil {
			t.Errorf("%s: %v", tool.Name, err)
		}
	}
}
