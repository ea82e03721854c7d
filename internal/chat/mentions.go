package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"mcp-cli/internal/address"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// offer is a prompt or a resource, with the words that name it, the shortest first.
type offer struct {
	server string
	schema.Tool
	words []string
}

func (o offer) address() address.Address { return address.Address{Server: o.server, Tool: o.Name} }

func (c *Conversation) servers() []string {
	if len(c.Tools.Servers) > 0 {
		return c.Tools.Servers
	}
	return c.Tools.Box.Names()
}

func (c *Conversation) offers(ctx context.Context, kind schema.Kind) (all []offer) {
	listed, _ := c.Tools.Survey(ctx, c.servers(), kind)
	taken := map[string]bool{}
	for _, report := range listed {
		for _, tool := range report.Tools {
			name := rawjson.Get(tool.Listed(), "name").Str
			words := slices.DeleteFunc([]string{name, report.Entry.Name + "/" + name, tool.Name, report.Entry.Name + "/" + tool.Name}, func(word string) bool {
				wasTaken := taken[word]
				taken[word] = true
				return wasTaken || name == "" || strings.ContainsAny(word, " \t")
			})
			if len(words) > 0 && (kind != schema.Resources || !tool.IsTemplate()) {
				all = append(all, offer{report.Entry.Name, tool, words})
			}
		}
	}
	return all
}

func named(offers []offer, word string) (offer, bool) {
	if at := slices.IndexFunc(offers, func(o offer) bool { return slices.Contains(o.words, word) }); at >= 0 {
		return offers[at], true
	}
	return offer{}, false
}

// Completions returns the words that start like an unfinished @resource or /prompt.
func (c *Conversation) Completions(ctx context.Context, word string) (found []string) {
	kind, isOurs := map[string]schema.Kind{"@": schema.Resources, "/": schema.Prompts}[word[:min(1, len(word))]]
	if !isOurs {
		return nil
	}
	for _, offer := range c.offers(ctx, kind) {
		if at := slices.IndexFunc(offer.words, func(name string) bool { return strings.HasPrefix(name, word[1:]) }); at >= 0 {
			found = append(found, word[:1]+offer.words[at])
		}
	}
	return found
}

// expand returns the messages that a typed line stands for. Attached text is
// taken as it is.
func (c *Conversation) expand(ctx context.Context, typed, attached string) (messages []json.RawMessage, err error) {
	if strings.HasPrefix(typed, "/") {
		if messages, err = c.runPrompt(ctx, typed[1:]); err != nil {
			return nil, err
		} else if messages != nil {
			typed = ""
		}
	}
	included, err := c.include(ctx, typed)
	if content := strings.Trim(typed+included+"\n\n"+attached, "\n"); content != "" {
		messages = withText(messages, "user", content)
	}
	return messages, err
}

// include returns the resources that a line mentions. Any other @ is only text.
func (c *Conversation) include(ctx context.Context, typed string) (included string, _ error) {
	var offers []offer
	seen := map[string]bool{}
	for word := range strings.FieldsSeq(typed) {
		word, isMention := strings.CutPrefix(strings.TrimLeft(word, `("'`), "@")
		word = strings.TrimRight(word, `.,;:!?)"'`)
		if !isMention || word == "" || seen[word] {
			continue
		}
		seen[word] = true
		if len(seen) == 1 {
			offers = c.offers(ctx, schema.Resources)
		}
		resource, found := named(offers, word)
		if server, uri, _ := strings.Cut(word, "/"); !found && slices.Contains(c.servers(), server) && strings.Contains(uri, ":") {
			resource.server, resource.Name = server, uri
		} else if !found && len(c.servers()) == 1 && strings.Contains(word, "://") {
			resource.server, resource.Name = c.servers()[0], word
		} else if !found {
			c.Model.Warn("@" + word + " is no resource, and is sent as text")
			continue
		}
		result, err := c.Tools.Box.Call(ctx, schema.Resources, resource.address(), json.RawMessage("{}"))
		if err != nil {
			return "", err
		}
		included += fmt.Sprintf("\n\n<resource mention=%q uri=%q>\n%s\n</resource>", word, resource.Name, c.Printer.Text(result))
	}
	return included, nil
}

// runPrompt takes a prompt's name and its arguments, as name=value or in order.
// It returns nothing for a line that only starts with a path.
func (c *Conversation) runPrompt(ctx context.Context, line string) (messages []json.RawMessage, _ error) {
	offers := c.offers(ctx, schema.Prompts)
	name, rest, _ := strings.Cut(line, " ")
	if _, found := named(offers, name); !found && name == "prompt" {
		name, rest, _ = strings.Cut(strings.TrimSpace(rest), " ")
	}
	prompt, found := named(offers, name)
	if !found && strings.Contains(name, "/") {
		return nil, nil
	} else if !found {
		return nil, fault.New(fault.ToolNotFound, "there is no prompt %q", name).Detail("prompts: %s", cmp.Or(text.JoinFirst(c.Completions(ctx, "/")), "none"))
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(rest)
	if err != nil || parser.Position >= 0 { // It is prose.
		words = strings.Fields(rest)
	}
	result, err := c.Tools.Box.Call(ctx, schema.Prompts, prompt.address(), promptArguments(prompt.Tool, words))
	for turn := range rawjson.Get(result, "messages").Values() {
		content := rawjson.Object{}.With("content", rawjson.Bytes(turn.Get("content")))
		messages = withText(messages, roleOf(turn), c.Printer.Text(content.JSON()))
	}
	return messages, err
}

// promptArguments gives the last parameter all the words that are left.
func promptArguments(prompt schema.Tool, words []string) json.RawMessage {
	var arguments rawjson.Object
	words = slices.DeleteFunc(words, func(word string) bool {
		name, value, isSetting := strings.Cut(word, "=")
		target, _ := prompt.Parameters().Resolve(name)
		isSetting = isSetting && target.Declared
		if isSetting {
			arguments = arguments.With(target.Path[0].Key, value)
		}
		return isSetting
	})
	unset := slices.DeleteFunc(prompt.Parameters().Properties(), func(parameter schema.Property) bool { return arguments.Get(parameter.Name) != nil })
	for i, parameter := range unset[:min(len(unset), len(words))] {
		value := words[i]
		if i == len(unset)-1 {
			value = strings.Join(words[i:], " ")
		}
		arguments = arguments.With(parameter.Name, value)
	}
	return arguments.JSON()
}
