package cli

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/toolbox"
)

// FuzzCommandLine plans a call and finds a suggestion as a command would, but opens no file or server.
func FuzzCommandLine(f *testing.F) {
	for _, line := range []string{
		"call|s/t|path=a|--head|5|--no-deep", `s/t|{"path":"a"}|tags=x,y|-jr`, "s.t|--|--path", "s|t|path|a|head:|5",
		"--demo|t|-path|a|--timeout", "s/t|edits.0.old=@@x|edits[1].old=y|--tags|a|b", `s/t|{path:'a',}`, "-c",
		"-H|a:b|--url=http://h/?k=secret|t|--config", "read|s|u://{a}|a=1|--answer|=", `s/t|old=x|pth=a|mode=fats`,
		`s/t|{path=a,=}`, `s/t|edits=[{"olt":"x"}]|path=a`, "--params|@a.json|s/t|path", "add|-s|user|x|npx|-y",
	} {
		f.Add(line)
	}
	tool := schema.NewTool(json.RawMessage(`{"name":"t","inputSchema":{"type":"object","required":["path"],
		"properties":{
		"path":{"type":"string"},"head":{"type":"integer"},"deep":{"type":"boolean"},"mode":{"enum":["fast","slow"]},
		"tags":{"type":"array","items":{"type":"string"}},
		"edits":{"type":"array","items":{"type":"object","properties":{"old":{"type":"string"}}}}}}}`))
	server, _ := toolbox.New(hub.Demo(hub.Options{}), toolbox.Options{}).Server("demo")
	check := func(cmd cmdline.Command) error {
		if !cmd.HasAddress {
			return nil
		}
		match := toolbox.Match{Tool: tool, Words: 1}
		p, err := planFor(context.Background(), cmd, server, match, newInput(nil).replay())
		if p.call != nil && !json.Valid(p.call.Arguments()) {
			panic("would send " + string(p.call.Arguments()))
		}
		return p.suggestions().For(err)
	}
	f.Fuzz(func(t *testing.T, line string) {
		cmd, err := cmdline.Parse(nil, strings.Split(line, "|"))
		if err == nil {
			err = check(cmd)
		}
		if err != nil && exitCode(suggest.Finish(cmd, err, check).Code) != 1 {
			t.Fatalf("%v is not blamed on the caller", err)
		}
	})
}
