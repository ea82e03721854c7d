package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"mcp-cli/internal/adapter/clitool"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/render"
	"mcp-cli/internal/text"
)

const usualScanTime = 2 * time.Minute

func (c *command) scan(ctx context.Context) error {
	if at := len(c.words) - 2; at > 0 && c.output == "" && c.words[at] == "-o" && filepath.Ext(c.words[at+1]) == ".json" { // It is ours, even after --.
		c.words, c.output = c.words[:at], c.words[at+1]
	}
	if len(c.words) == 0 {
		return fault.New(fault.Usage, "scan needs a program").Suggest("mcp-cli scan wc -o wc.tools.json")
	}
	target, err := openOutput(c.output)
	if err != nil {
		return err
	}
	defer target.discard()
	file, err := c.scanInTime(ctx)
	if err != nil {
		return err
	}
	content := file.JSON()
	if c.json {
		c.answer(rawjson.Marshal(file))
	} else if target.Writer == nil {
		c.out.Bytes(content)
	}
	if target.Writer == nil {
		return nil
	}
	if _, err := target.Write(content); err != nil {
		return err
	}
	if err := target.commit(); err != nil {
		return err
	}
	path, _ := filepath.Abs(c.output)
	c.notef("Tools in %s: %d. Review them, then give a server the entry {\"cli\": %s}", text.Quote(c.output), len(file.Tools), rawjson.Marshal(path))
	return nil
}

func (c *command) scanInTime(ctx context.Context) (clitool.File, error) {
	if limit := *cmp.Or(c.timeout, new(usualScanTime)); limit > 0 {
		var release func()
		ctx, release = context.WithTimeoutCause(ctx, limit, fault.New(fault.Timeout, "the scan did not end within %v", limit).Suggest("raise --timeout, or scan one subcommand"))
		defer release()
	}
	defer c.note((*render.Stream).ClearStatus)
	scanner := clitool.Scanner{Warn: c.warn, Progress: func(asked string) {
		c.note(func(s *render.Stream) { s.Progress("scan", 0, 0, asked) })
	}}
	return scanner.Scan(ctx, c.words)
}
