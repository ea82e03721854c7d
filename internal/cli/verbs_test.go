package cli

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/testing/home"
	"mcp-cli/internal/toolbox"
)

// A verb needs only a command, a console and the servers, so it runs here without a process or a config.
func TestVerbsAlone(t *testing.T) {
	home.Isolate(t)
	demo := toolbox.New(hub.Demo(hub.Options{Direct: true}), toolbox.Options{})
	defer demo.Close(t.Context())
	open := func(cmdline.Command) (*toolbox.Toolbox, error) { return demo, nil }

	for _, test := range []struct {
		run        func(context.Context, cmdline.Command, *term.Console, opener) error
		line, want string
	}{
		{runGrep, "--demo grep edit", `^edit_document\n$`},
		{runSearch, "--demo search -n 1 change a document", `^edit_document\(`},
		{runListKind, "--demo prompts", `(?m)^summarize\(`},
		{runPing, "--demo ping --json", `^\{"server":"demo",`},
		{runDoctor, "--demo doctor", `^ok +demo: .*4 tools`},
	} {
		var out, notes strings.Builder
		cmd, err := cmdline.Parse(nil, strings.Fields(test.line))
		if err == nil {
			err = test.run(t.Context(), cmd, term.NewConsole(nil, &out, &notes), open)
		}
		if err != nil || notes.Len() > 0 || !regexp.MustCompile(test.want).MatchString(out.String()) {
			t.Errorf("%s printed %q and %q, and returned %v", test.line, &out, &notes, err)
		}
	}
}
