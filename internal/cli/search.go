package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/search"
)

func (c *command) search(ctx context.Context) error {
	task := strings.Join(c.words, " ")
	if strings.TrimSpace(task) == "" {
		return fault.New(fault.Usage, "search needs a task, in plain words").Suggest("%s", c.suggest("search", "read", "a", "file"))
	}
	if err := c.openHub(); err != nil {
		return err
	}
	var servers []search.Server
	err := c.surveyChosen(ctx, func(report *hub.Report) {
		if report.Err == nil {
			servers = append(servers, search.Server{Name: report.Name, Description: report.Entry.Description, Tools: report.Tools})
		}
	})
	if err != nil {
		return err
	}
	hits := search.Rank(task, servers, cmp.Or(c.limit, search.DefaultLimit))
	c.printHits(hits)
	if len(hits) == 0 {
		c.notef("No tool matches %q. Try other words, or see them all: %s", task, c.suggest())
	}
	return nil
}

func (c *command) printHits(hits []search.Hit) {
	if c.json {
		entries := make([]json.RawMessage, len(hits))
		for i, found := range hits {
			entries[i] = hit(found.Server, found.Tool)
		}
		c.answer(rawjson.Array(entries))
		return
	}
	defer c.out.Buffer()()
	for _, found := range hits {
		c.out.Hit(c.addressOf(found.Server, found.Tool), found.Tool)
	}
}
