package config_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/adrg/xdg"
	"github.com/rogpeppe/go-internal/txtar"

	"mcp-cli/internal/config"
)

// Each archive holds a tool's files, and for each "want CONFIG" what loading it gives.
func TestDialects(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the archives have Linux's folders")
	}
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no archives")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			root := unpack(t, archive)
			for _, file := range archive.Files {
				if name, isWanted := strings.CutPrefix(file.Name, "want "); isWanted {
					if got := strings.ReplaceAll(describe(name), root, "ROOT"); got != string(file.Data) {
						t.Errorf("%s gives\n%swant\n%s", name, got, file.Data)
					}
				}
			}
		})
	}
}

// unpack makes ROOT/home the home folder, and ROOT/work the working one.
func unpack(t *testing.T, archive *txtar.Archive) string {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	placeholder := regexp.MustCompile(`\bROOT\b`)
	for _, file := range append(archive.Files, txtar.File{Name: "work/.keep"}) {
		path := filepath.Join(root, strings.ReplaceAll(file.Name, "want ", "want/want/"))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, placeholder.ReplaceAllLiteral(file.Data, []byte(root)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(xdg.Reload)
	const cleared = "XDG_CONFIG_HOME CLAUDE_CONFIG_DIR CODEX_HOME COPILOT_HOME GEMINI_CLI_HOME MCP_STRICT_ENV " +
		"OPENCODE_CONFIG CLAUDE_PROJECT_DIR"
	for name := range strings.FieldsSeq(cleared) {
		t.Setenv(name, "") // This restores it afterwards.
		_ = os.Unsetenv(name)
	}
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("CLAUDE_PLUGIN_ROOT", "/another/plugin")
	t.Setenv("TOKEN", "s3cret")
	t.Setenv("MCP_INPUT_API_KEY", "typed")
	t.Chdir(filepath.Join(root, "work"))
	xdg.Reload()
	return root
}

// describe prints a line for each server: what differs from the defaults.
func describe(path string) string {
	loaded, err := config.Load(path)
	if err != nil {
		return err.Error() + "\n"
	}
	var out strings.Builder
	for _, name := range loaded.Names() {
		server, err := loaded.Server(name)
		if err != nil {
			fmt.Fprintln(&out, err)
			continue
		}
		out.WriteString(name + ":")
		defaults := fields(config.NewServer(name))
		for i, field := range fields(server) {
			if field != defaults[i] {
				out.WriteString(" " + field)
			}
		}
		for _, tool := range []string{"read", "write", "files.delete"} {
			if !server.Allows(tool) {
				out.WriteString(" -" + tool)
			}
		}
		for _, key := range loaded.UnknownKeys(name) {
			out.WriteString(" ?" + key.Key + "/" + key.Nearest)
		}
		if shown, _ := json.Marshal(server); strings.Contains(string(shown), "s3cret") {
			out.WriteString(" LEAKS")
		}
		out.WriteString("\n")
	}
	return out.String()
}

func fields(s *config.Server) []string {
	o := s.OAuth
	client := fmt.Sprintf("{%s %s %s %v %d %s}",
		o.ClientID, o.ClientSecret, o.ClientMetadataURL, o.Scopes, o.CallbackPort, o.GrantType)
	return []string{
		s.Type, s.Command, fmt.Sprintf("%q", s.Args), fmt.Sprint(s.Env), "in " + s.Dir,
		s.URL, fmt.Sprint(s.Headers), client, o.RedirectURI,
		"call " + s.Timeout.String(), "start " + s.StartTimeout.String(), fmt.Sprint(s.Events),
	}
}
