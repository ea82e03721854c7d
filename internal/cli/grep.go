package cli

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/gobwas/glob"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

func runGrep(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	if len(cmd.Operands) != 1 {
		return fault.New(fault.Usage, "grep takes one pattern, but got %d", len(cmd.Operands)).
			Suggest("quote it, so that the shell leaves it alone: %s", cmd.Related("grep", "*file*"))
	}
	typed := cmd.Operands[0]
	pattern, err := compilePattern(typed)
	if err != nil {
		return err
	}

	box, err := open(cmd)
	if err != nil {
		return err
	}

	var views []json.RawMessage
	matches := 0
	err = surveyChosen(ctx, cmd, console, box, func(listing hub.Listing) {
		server := listing.Entry.Name
		for _, tool := range listing.Tools {
			if !pattern.matches(server, tool, cmd.Descriptions) {
				continue
			}
			matches++
			switch {
			case cmd.JSON:
				views = append(views, hitView(server, tool))
			case cmd.Descriptions:
				console.Out.Entry(cmd.AddressOf(server, tool), text.FirstSentence(tool.Description()))
			default:
				console.Out.Entry(cmd.AddressOf(server, tool), "")
			}
		}
	})
	if err != nil {
		return err
	}
	if cmd.JSON {
		console.Answer(rawjson.Array(views))
	}
	if matches == 0 && cmd.Descriptions {
		console.Notef("No tool matches %q. To see them all: %s", typed, cmd.Related())
	} else if matches == 0 {
		console.Notef("No tool matches %q. To look in descriptions too: %s", typed, cmd.Related("grep", "-d", typed))
	}
	return nil
}

// pattern matches lower-case text: a name as a whole, and a description anywhere.
type pattern struct {
	matchName, matchDescription func(string) bool
	// seesAddress is false for plain text without a slash, which would otherwise match every tool of a server
	// by the server's name.
	seesAddress bool
}

func compilePattern(typed string) (pattern, error) {
	lower := strings.ToLower(typed)
	if !strings.ContainsAny(lower, "*?[{") {
		contains := func(s string) bool { return strings.Contains(s, lower) }
		return pattern{contains, contains, strings.Contains(lower, "/")}, nil
	}
	whole, err := glob.Compile(lower)
	if err != nil {
		return pattern{}, fault.New(fault.Usage, "%q is no valid glob: %v", typed, err).
			Suggest(`close its brackets, or put \ before them`)
	}
	anywhere := whole
	if padded, err := glob.Compile("*" + strings.Trim(lower, "*") + "*"); err == nil {
		anywhere = padded
	}
	return pattern{whole.Match, anywhere.Match, true}, nil
}

func (p pattern) matches(server string, tool schema.Tool, inDescription bool) bool {
	if p.matchName(strings.ToLower(tool.Name)) {
		return true
	}
	if p.seesAddress && p.matchName(strings.ToLower(server+"/"+tool.Name)) {
		return true
	}
	return inDescription && p.matchDescription(strings.ToLower(tool.Description()))
}
