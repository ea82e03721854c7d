package cmdline

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mcp-cli/internal/schema"
)

// testTool has parameters that share their names with our flags.
var testTool = schema.NewTool(json.RawMessage(`{"name":"t","inputSchema":{"type":"object","properties":{
	"path":{"type":"string"},"deep":{"type":"boolean"},"timeout":{"type":"integer"},"answer":{"type":"string"}}}}`))

func bound(t *testing.T, line string) Command {
	t.Helper()
	cmd, err := Parse(nil, strings.Fields(line))
	if err == nil {
		cmd, err = cmd.Bind(testTool, 1)
	}
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return cmd
}

func TestTheSchemaDecidesWhoseAFlagIs(t *testing.T) {
	for line, isOurs := range map[string]bool{
		"--timeout 5 s/t":    true,
		"s/t --timeout 5":    false,
		"s/t {} --timeout 5": true,
		"s t --timeout=5":    false,
	} {
		cmd := bound(t, line)
		if (cmd.Servers.Timeout != nil) != isOurs || (len(cmd.Settings()) == 0) != isOurs {
			t.Errorf("%s: our timeout is %v, and the tool gets %v", line, cmd.Servers.Timeout, cmd.Settings())
		}
	}
}

func TestBindAndEditsLeaveTheCommandAsItWas(t *testing.T) {
	const line = "--root a s/t --root b --timeout 5 path=x"
	cmd, _ := Parse(nil, strings.Fields(line))
	before, _ := Parse(nil, strings.Fields(line))
	other, _ := cmd.Bind(testTool, 1)
	other.WithFlag("--each").WithOperand(0, "u/v")
	other.WithArguments(nil)
	if !reflect.DeepEqual(cmd, before) || other.String() != "mcp-cli "+line {
		t.Errorf("%s became %s and %s", line, cmd, other)
	}
	if !slices.Equal(cmd.Servers.Roots, []string{"a"}) || !slices.Equal(other.Servers.Roots, []string{"a", "b"}) {
		t.Errorf("the roots are %v before Bind, and %v after", cmd.Servers.Roots, other.Servers.Roots)
	}
}

func TestEditsChangeThePartThatIsMeant(t *testing.T) {
	rename := func(c Command) Command {
		argument := c.Arguments()[0]
		return c.WithArgument(argument.Replace("path", "b c"))
	}
	for _, test := range []struct {
		line string
		edit func(Command) Command
		want string
	}{
		// Most lines repeat the word that is changed, in another role.
		{"s/t --path s/t", func(c Command) Command { return c.WithOperand(0, "s/u") }, "s/u --path s/t"},
		{"-o call call s/t", func(c Command) Command { return c.WithVerb("info") }, "-o call info s/t"},
		{"s/t --path a --raw deep=true", rename, "s/t 'path=b c' --raw deep=true"},
		{"--params=@a s/t path=@a", func(c Command) Command { return c.WithJSON("@f") }, "--params=@f s/t path=@a"},
		{"s/t path=a", func(c Command) Command { return c.WithFlag("--answer", "a=1") }, "--answer a=1 s/t path=a"},
		{"s/t -- path=a", func(c Command) Command { return c.WithFlag("--each") }, "s/t --each -- path=a"},
		{"s/t --path --each --each", func(c Command) Command { return c.WithoutFlag("each") }, "s/t --path --each"},
	} {
		want := "mcp-cli " + test.want
		if got := test.edit(bound(t, test.line)).String(); got != want {
			t.Errorf("%s\n became %s\n   want %s", test.line, got, want)
		}
	}
}

func TestPrintingMasksSecrets(t *testing.T) {
	cmd, _ := Parse(nil, []string{"--url=http://h/?key=s3cret-key", "-H", "X-Key: s3cret-header", "t"})
	for _, line := range []string{cmd.String(), cmd.Related("list")} {
		if strings.Contains(line, "s3cret") || !strings.Contains(line, "X-Key: ***") {
			t.Errorf("it prints %s", line)
		}
	}
}

// FuzzWords wants every line to be printed as it was typed, before and after Bind.
func FuzzWords(f *testing.F) {
	seeds := []string{"call|s/t|path=a|--deep|--no-deep|-jc|x", "s.t|--|--path", "s|t|--url|u|--timeout", "-c"}
	for _, line := range seeds {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split(line, "|")
		cmd, _ := Parse(nil, words)
		if !slices.Equal(cmd.Words(), words) {
			t.Fatalf("parsed as %q", cmd.Words())
		}
		if cmd, _ = cmd.Bind(testTool, 1); !slices.Equal(cmd.Words(), words) {
			t.Fatalf("bound as %q", cmd.Words())
		}
	})
}
