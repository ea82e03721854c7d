package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/text"
)

// listKind is resources and prompts.
func (c *command) listKind(ctx context.Context) error {
	server, err := c.oneServer()
	if err != nil {
		return err
	}
	var entries []json.RawMessage
	show := func(server string, listing hub.Listing) {
		for _, entry := range listing.Tools {
			entries = append(entries, hit(server, entry))
			switch {
			case c.json:
			case entry.Kind == schema.Prompts:
				c.out.Signature(c.addressOf(server, entry), entry, schema.DefaultDetail, c.summary(entry))
			default:
				c.out.Entry(c.addressOf(server, entry), c.summary(entry))
			}
		}
	}
	if server == nil {
		err = c.survey(ctx, c.verb.kind, func(report *hub.Report) { show(report.Name, report.Listing) })
	} else {
		var listing hub.Listing
		listing, err = server.List(ctx, c.verb.kind)
		defer c.out.Buffer()()
		show(server.Entry.Name, listing)
	}
	switch {
	case err != nil:
	case c.json:
		c.answer(rawjson.Array(entries))
	case len(entries) == 0:
		c.notef("There are no %v.", c.verb.kind)
	}
	return err
}

func (c *command) summary(entry schema.Tool) string {
	if c.descriptions {
		return text.OneLine(entry.Description())
	}
	return text.FirstSentence(entry.Description())
}

// watchResource has no time limit but that of --timeout.
func (c *command) watchResource(ctx context.Context, server *hub.Server, planned plan) error {
	uri, err := planned.tool.URI(planned.arguments)
	if err != nil || c.dryRun { // A single read says why.
		return c.callOnce(ctx, server, planned)
	}
	watching := session.WithCaller(ctx, session.Caller{Listener: &c.audience.Listener})
	if c.timeout != nil && *c.timeout > 0 {
		var cancel context.CancelFunc
		watching, cancel = context.WithTimeout(watching, *c.timeout)
		defer cancel()
	}
	err = server.Watch(watching, uri, func() error { return cmp.Or(c.callOnce(ctx, server, planned), c.out.Err) })
	if errors.Is(watching.Err(), context.DeadlineExceeded) {
		return fault.New(fault.Timeout, "stopped watching %s after %v", uri, *c.timeout)
	} else if err == nil {
		c.notef("%s ended the subscription.", server.Entry.Name)
	}
	return err
}
