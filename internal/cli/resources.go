package cli

import (
	"context"
	"encoding/json"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// runListKind is the verbs resources and prompts.
func runListKind(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	box, server, err := openChosenServer(ctx, cmd, open)
	if err != nil {
		return err
	}
	var views []json.RawMessage
	show := func(listing hub.Listing) {
		for _, entry := range listing.Tools {
			views = append(views, hitView(listing.Entry.Name, entry))
			switch address := cmd.AddressOf(listing.Entry.Name, entry); {
			case cmd.JSON:
			case entry.Kind == schema.Prompts:
				console.Out.Signature(address, entry, schema.DefaultDetail, summaryOf(cmd, entry))
			default:
				console.Out.Entry(address, summaryOf(cmd, entry))
			}
		}
	}
	if server == nil {
		err = survey(ctx, console, box, cmd.Verb.Kind, onlyListed(show))
	} else {
		var listing hub.Listing
		listing, err = server.List(ctx, cmd.Verb.Kind)
		defer console.Out.Buffer()()
		show(listing)
	}
	if err != nil {
		return err
	}
	if cmd.JSON {
		console.Answer(rawjson.Array(views))
	} else if len(views) == 0 {
		console.Notef("There are no %v.", cmd.Verb.Kind)
	}
	return nil
}
