package clitool

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"mcp-cli/internal/config"
)

// pages returns our own help texts, each with a file NAME.want that says what to find in it.
func pages(t testing.TB) (helps, wants map[string]string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "pages.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	helps, wants = map[string]string{}, map[string]string{}
	for _, file := range archive.Files {
		if name, isWant := strings.CutSuffix(file.Name, ".want"); isWant {
			wants[name] = string(file.Data)
		} else {
			helps[name] = string(file.Data)
		}
	}
	return helps, wants
}

func outline(p page) string {
	var out strings.Builder
	fmt.Fprintf(&out, "about: %s\nends options: %v\n", p.description, p.endsOptions())
	for _, command := range p.commands {
		fmt.Fprintf(&out, "command %s: %s\n", command.name, command.description)
	}
	for _, arg := range p.args(false) {
		kind := arg.Type + strings.Join(append([]string{""}, arg.Enum...), "/")
		if arg.OptionalValue {
			kind += "?"
		}
		if arg.Required {
			kind += "!"
		}
		fmt.Fprintf(&out, "%s %s `%s`: %s\n", arg.Name, kind, arg.Flag, arg.Description)
	}
	return strings.ReplaceAll(out.String(), " \n", "\n")
}

func TestParseHelp(t *testing.T) {
	helps, wants := pages(t)
	for name, help := range helps {
		coloured := strings.ReplaceAll(help, "--", "\x1b[1;32m-\b--\x1b[0m")
		crlf := strings.ReplaceAll(help, "\n", "\r\n")
		for form, help := range map[string]string{"clean": help, "CRLF": crlf, "coloured": coloured} {
			if got := outline(parseHelp(help, "")); got != wants[name] {
				t.Errorf("%s, %s: got\n%swant\n%s", name, form, got, wants[name])
			}
		}
	}
}

func TestARowOfOneWordMayBeNoCommand(t *testing.T) {
	commands := parseHelp("Commands:\n  yes|No\n  run  Run it\n", "").commands
	if len(commands) != 1 || commands[0].name != "run" {
		t.Errorf("got %+v, want only run", commands)
	}
}

// FuzzParseHelp holds any help to what the rest relies on: a subcommand is a
// plain word, the file loads whole, and a value is never a word with a dash, unless
// it follows "--" or stands in a list that has an end.
func FuzzParseHelp(f *testing.F) {
	helps, _ := pages(f)
	for _, help := range helps {
		f.Add(help)
	}
	for _, help := range []string{
		"", "usage:", "Commands:\n  a b\n  -x\n  a;b  c",
		"  -a=\n  --[no-]\n  -b [{}]  x\n  -c ,  x",
		"Usage: p [-H] [-Olevel] [path...] [expression]\nTests (-N):\n  -age N -kind [fd] -run CMD {} + -burn",
		"Usage:\np run [-- <args>]\n\nOptions:\n[-a|--all] [--box <b> [--box <b> ...]]\n\n  -a|--all\n    All",
		"Main commands\na   b\n\nKey commands (see the a command)\nc\n\nMore Commands\n  d  Do\n\n -*  Any key",
		"usage: p [-q] a [(-m | --message) <text>]\n   or: p b\n   or: p c [--] <x>",
		"usage: x [[[[[[-a\xff]]]]]] [-] (|-",
	} {
		f.Add(help)
	}
	path := filepath.Join(f.TempDir(), "tools.json")
	f.Fuzz(func(t *testing.T, help string) {
		root := &node{page: parseHelp(help, "p")}
		for _, command := range root.page.commands {
			if strings.IndexAny(command.name, "-.") == 0 || strings.ContainsAny(command.name, " /;=\x00") {
				t.Fatalf("subcommand %q", command.name)
			}
		}
		if err := os.WriteFile(path, File{Command: Words{"p"}, Tools: root.tools("p")}.JSON(), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := load(&config.Server{CLI: path})
		tools, leftOut := file.tools()
		if err != nil || len(leftOut) > 0 {
			t.Fatal(err, leftOut)
		}
		for _, arg := range tools[0].Args {
			for _, value := range []string{`"-\u0001"`, `["-\u0001","-\u0001"]`, "true"} {
				call, _ := Tool{Args: []Arg{arg}}.invocation(nil, fmt.Appendf(nil, "{%q:%s}", arg.Name, value))
				isEnclosed := arg.EndsAt != nil || slices.Index(call.Argv, "--") == 0
				if slices.Contains(call.Argv, "-\x01") && !isEnclosed {
					t.Fatalf("%+v gives %q", arg, call.Argv)
				}
			}
		}
	})
}
