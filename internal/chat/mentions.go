package chat

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/address"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// target is a resource that @name stands for, or a prompt that /name does.
type target struct {
	server string
	tool   schema.Tool
	// names are the names that lead to it, the shortest first.
	names []string
}

func (t target) address() address.Address {
	return address.Address{Server: t.server, Tool: t.tool.Name}
}

// targets lists the prompts or the resources. A name that fits several goes to the first.
func (c *Conversation) targets(ctx context.Context, kind schema.Kind) (all []target) {
	reports, _ := c.Tools.Survey(ctx, c.Tools.Names(), kind)
	taken := map[string]bool{}
	for _, report := range reports {
		for _, tool := range report.Tools {
			names := claimNames(report.Entry.Name, tool, taken)
			isTemplate := kind == schema.Resources && tool.IsTemplate()
			if len(names) > 0 && !isTemplate {
				all = append(all, target{report.Entry.Name, tool, names})
			}
		}
	}
	return all
}

// claimNames returns those names of a prompt or a resource that are one word and
// not taken yet. It marks all of its names as taken.
func claimNames(server string, tool schema.Tool, taken map[string]bool) (names []string) {
	listedName := rawjson.Get(tool.Listed(), "name").Str
	for _, name := range []string{listedName, server + "/" + listedName, tool.Name, server + "/" + tool.Name} {
		isUsable := listedName != "" && !strings.ContainsAny(name, " \t")
		if isUsable && !taken[name] {
			names = append(names, name)
		}
		taken[name] = true
	}
	return names
}

func findTarget(targets []target, name string) (_ target, found bool) {
	for _, candidate := range targets {
		if slices.Contains(candidate.names, name) {
			return candidate, true
		}
	}
	return target{}, false
}

// expand returns the messages that a typed line stands for. Attached text is
// added as it is.
func (c *Conversation) expand(ctx context.Context, typed, attached string) (messages []json.RawMessage, err error) {
	if line, mayBePrompt := strings.CutPrefix(typed, "/"); mayBePrompt {
		messages, err = c.getPrompt(ctx, line)
		if err != nil {
			return nil, err
		}
		if messages != nil {
			typed = ""
		}
	}
	resources, err := c.readMentioned(ctx, typed)
	if err != nil {
		return nil, err
	}
	if content := strings.Trim(typed+resources+"\n\n"+attached, "\n"); content != "" {
		messages = appendText(messages, "user", content)
	}
	return messages, nil
}

// readMentioned returns the text of the resources that a line mentions. It warns
// of an @word that is no resource.
func (c *Conversation) readMentioned(ctx context.Context, typed string) (string, error) {
	mentions := mentionsIn(typed)
	if len(mentions) == 0 {
		return "", nil
	}
	listed := c.targets(ctx, schema.Resources)
	var all strings.Builder
	for _, mention := range mentions {
		resource, found := c.resolveMention(listed, mention)
		if !found {
			c.Model.Warn("@" + mention + " is no resource, and is sent as text")
			continue
		}
		result, err := c.Tools.Box.Call(ctx, schema.Resources, resource, json.RawMessage("{}"))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&all, "\n\n<resource mention=%q uri=%q>\n%s\n</resource>",
			mention, resource.Tool, c.Printer.Text(result))
	}
	return all.String(), nil
}

// mentionsIn returns each @word of a line once, without the @ and the punctuation around it.
func mentionsIn(line string) (mentions []string) {
	seen := map[string]bool{}
	for word := range strings.FieldsSeq(line) {
		word, isMention := strings.CutPrefix(strings.TrimLeft(word, `("'`), "@")
		word = strings.TrimRight(word, `.,;:!?)"'`)
		if isMention && word != "" && !seen[word] {
			seen[word] = true
			mentions = append(mentions, word)
		}
	}
	return mentions
}

// resolveMention returns the address of a listed resource, of SERVER/URI, or of
// a bare URI if there is only one server.
func (c *Conversation) resolveMention(listed []target, mention string) (_ address.Address, found bool) {
	if resource, found := findTarget(listed, mention); found {
		return resource.address(), true
	}
	servers := c.Tools.Names()
	server, uri, _ := strings.Cut(mention, "/")
	if slices.Contains(servers, server) && strings.Contains(uri, ":") {
		return address.Address{Server: server, Tool: uri}, true
	}
	if len(servers) == 1 && strings.Contains(mention, "://") {
		return address.Address{Server: servers[0], Tool: mention}, true
	}
	return address.Address{}, false
}
